import { cpSync, existsSync, readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { makeDataset, scratch } from '../support/datasets.js';
import { startStudio } from '../support/terminal.js';

/** A dataset with a copy of the greeter repository, and of its pair, under each name. */
function makeDatasetWithRepositories(...names) {
  const { root } = makeDataset();
  for (const name of names)
    cpSync(`${root}/pairs/greeter`, `${root}/pairs/${name}`, { recursive: true });
  return root;
}

test('in a picker, typing filters, and the exact name comes first', async (context) => {
  // In other lists l opens the selected row, j moves the cursor and q goes back.
  const root = makeDatasetWithRepositories('a-jql-client', 'jql');
  const ui = await startStudio(context, root);
  await ui.see('Next:');
  await ui.keys('n', 'Which repository?');
  await ui.type('nothing');
  await ui.see('Nothing matches.');
  await ui.keys('Enter Escape', '1 of 4');
  await ui.type('jql');
  expect(await ui.see(/› jql[^]*a-jql-client[^]*1 of 2/)).not.toContain('greeter');
  await ui.keys('Enter', 'fix-rounding: jql/');
  await ui.enter('typed', 'jql/typed');
  const owners = readdirSync(`${root}/pairs`).filter((repo) =>
    existsSync(`${root}/pairs/${repo}/typed`),
  );
  expect(owners).toEqual(['jql']);
});

test('tables cut a long name, and keep each row on one line at any size', async (context) => {
  const root = makeDatasetWithRepositories(`long-${'name-'.repeat(11)}end`);
  // Another test may have checked the same pair into the shared cache.
  const env = { PARANOIA_CACHE: scratch() };
  const ui = await startStudio(context, root, { width: 120, height: 36, env });
  const header = /repository +avoid\S+ +trans\S+ +mitig\S+ +accep\S+ │\n/.source;
  const rows = /.*greeter( +\d){4} │\n.*long-name\S*…( +\d){4} │\n/.source;
  await ui.see(new RegExp(header + rows));
  await ui.keys('p', /│ {3}long-name\S*… +transfer: continuous-integration +unchecked +│/);
  await ui.resize(80, 24);
  await ui.see(/│ {3}long-name\S*… +transfer +unchecked +│/);
  expect(await ui.keys('q', 'Next:')).toMatch(new RegExp(header + rows));
});
