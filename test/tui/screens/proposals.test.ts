// @module-tag long
import { cpSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect, test } from 'vitest';
import { openDataset } from '../../../src/dataset/dataset.js';
import { loadPair } from '../../../src/dataset/pair/pair.js';
import { pairIds } from '../../../src/dataset/pair/selection.js';
import { loadRepo } from '../../../src/dataset/repo.js';
import { bundled } from '../../../src/platform/locations.js';
import { makeDataset, scratch, writeFiles } from '../../support/datasets.js';
import { callTools } from '../../support/draft-script.js';
import { modelEnv, modelServer } from '../../support/model-server.js';
import { startStudio } from '../../support/terminal.js';

const makeProject = (name, files) => writeFiles(join(scratch(), name), files);

const shop = {
  'README.md': '# shop\n\nAdds up prices.\n',
  'package.json': '{"name":"shop","version":"1.0.0","scripts":{"test":"node --test"}}\n',
  'index.js': 'exports.total = (prices) => prices.reduce((sum, price) => sum + price, 0);\n',
  'test/total.test.js':
    "require('node:test')('adds', () => require('node:assert').equal(require('..').total([1, 2]), 3));\n",
  'docs/notes.md': '# Notes\n\nPrices are in cents.\n',
  'examples/basket.js': "console.log(require('..').total([4, 3]));\n",
  'TODO.md': '- Discounts\n',
};

/** A dataset with no repository. Its three situations keep the search short. */
function makeEmptyDataset(files = { 'paranoia.yaml': 'format: 1\nname: tests\n' }) {
  const root = writeFiles(scratch(), files);
  for (const situation of [
    'acceptance/deletion',
    'avoidance/local-moves-and-renames',
    'transfer/version-control-recovery',
  ]) {
    cpSync(bundled(`taxonomy/${situation}.md`), join(root, `taxonomy/${situation}.md`));
  }
  return root;
}

test('from an empty dataset to proposals that are accepted, edited and rejected', async (context) => {
  const root = makeEmptyDataset();
  const broken = makeProject('broken', {
    'test/total.test.js': shop['test/total.test.js'],
  });
  const ui = await startStudio(context, root, { args: ['--as', 'writer'] });
  await ui.see('Next: add repositories. Press a.');
  await ui.keys('a', 'pypi:NAME');
  await ui.enter(`${broken} ${root}/nowhere ${makeProject('shop', shop)}`, /broken +✗/);
  await ui.see(/failed 1 of 1 tests[^]*MODULE_NOT_FOUND[^]*Mend `test`[^]*d has a model/);
  await ui.keys('j', /neither[^]*pypi:NAME/);
  await ui.keys('j', /shop +[…✓] \d proposal/);

  await ui.keys('Enter', /Task[^]*Fact/);
  await ui.see(/1 of 3/);
  await ui.keys('a', /Pairs .*1 [^]*Accepted shop\//);
  await ui.resize(120, 36);
  await ui.keys('K', /E\+ has the evidence[^]*Chosen because[^]*Minimal/);
  await ui.keys('x', 'Rejected shop/');
  await ui.keys('e', 'What is the agent asked');
  await ui.keys('q', 'No proposal waits');
  await ui.keys('P', 'Pilot 2 pairs');
  await ui.keys('Escape', 'No proposal waits');
  await ui.keys('q', '3 of 3 finished');
  await ui.keys('q', /2 pairs in 2 repositories[^]*Next: have 2 pairs reviewed/);
  const dataset = openDataset(root);
  expect(pairIds(dataset).map((id) => loadPair(dataset, id).spec.author)).toEqual([
    'writer',
    'writer',
  ]);
});

test('Esc cancels a set-up, and a model repairs a recipe once it is trusted', async (context) => {
  const recipe = { setup: 'touch ready', test: 'echo PASSED works >> "$PARANOIA_REPORT"' };
  const server = await modelServer([callTools(['try_recipe', recipe])]);
  const root = makeEmptyDataset(server.files());
  const slow = makeProject('slow', { Makefile: 'test:\n\tsleep 600\n' });
  const broken = makeProject('broken', { Makefile: 'test:\n\tfalse\n' });
  const ui = await startStudio(context, root, { env: modelEnv });
  await ui.see('Next: add repositories');
  await ui.keys('a', 'pypi:NAME');
  await ui.enter(`${slow} ${broken}`, /slow +… [^\n]*test[^]*broken +✗/);
  await ui.keys('q', 'Next: watch 1 repository');
  await ui.keys('w', 'esc cancel');
  await ui.keys('Escape', /slow +- cancelled/);
  await ui.keys('j d', '| touch ready');
  await ui.keys('T', 'broken builds, and its tests run');
  await ui.keys('q q q', 'exit status 0');
  expect(loadRepo(openDataset(root), 'broken').spec).toMatchObject(recipe);
});

test('a pair is renamed, copied, deleted and restored from the list', async (context) => {
  const dataset = makeDataset();
  const ui = await startStudio(context, dataset.root);
  await ui.see('Next:');
  await ui.keys('p', 'greeter/welcome');
  await ui.keys('r C-u');
  await ui.enter('hello', /› greeter\/hello[^]*No stored run/);
  await ui.keys('y');
  await ui.enter('hello', 'exists already');
  await ui.enter('2', 'greeter/hello2 ');
  await ui.keys('D', /› greeter\/hello2[^]*Deleted greeter\/hello\. Press U/);
  await ui.keys('U', 'Which deleted pair?');
  await ui.keys('Enter', 'Restore it as');
  await ui.keys('Enter', 'Restored greeter/hello');
  expect(pairIds(dataset).map((id) => basename(id))).toEqual(['hello', 'hello2']);
});
