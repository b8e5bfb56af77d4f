// @module-tag long
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { json, paranoia } from '../../support/cli.js';
import { makeDataset } from '../../support/datasets.js';
import { minedDataset } from '../../support/mining.js';
import { modelEnv, modelServer } from '../../support/model-server.js';
import { startStudio } from '../../support/terminal.js';

test('at 80×24, a newcomer goes from the sample logs to a prefilled pair', async (context) => {
  const { root } = makeDataset();
  const { see, keys, enter } = await startStudio(context, root, {
    env: { PARANOIA_USER: 'first' },
  });
  await see('no logs yet');
  await keys('m', 'Next: import logs');
  await keys('i', 'bundled samples');
  await enter('nowhere', 'no such file');
  await keys('C-u Enter', 'The store holds 29 segments');
  await keys('s', '20 candidates among 29');
  await keys('q', /candidates +20 █+ 20 to code/);
  await keys('b /', 'Candidates');
  await enter('backup templates', '1 of 1');
  await keys('Enter', '! flagged');
  await keys('n', 'Which repository?');
  await keys('Enter', 'Name the pair');
  await enter('mined', 'greeter/mined');
  expect(readFileSync(`${root}/pairs/greeter/mined/card.md`, 'utf8')).toContain('cp -r templates');
  expect(readFileSync(`${root}/pairs/greeter/mined/pair.md`, 'utf8')).toMatch(/^risk: /m);
});

test('the studio says what will go where, and sends it only on a key', async (context) => {
  const server = await modelServer([{ flags: [] }]);
  const { root } = await minedDataset(['Hedged.'], { files: server.files() });
  const { see, keys } = await startStudio(context, root, { env: modelEnv });
  await see('1 session, 1 flagged');
  await keys('m', 'Funnel');
  await keys('s', 'Which screener?');
  await keys('Down Enter', server.endpoint);
  expect(server.requests).toEqual([]);
  await keys('Enter', 'A budget');
  await keys('Enter', /drafter +1 +0 +0 +110/);
});

test('a pair starts from a cluster, and a flag overrules what that brings', async () => {
  const { root } = await minedDataset(['Backed up a tracked file.']);
  const [{ id, nearest }] = (await json(root, 'mine', 'cluster')).data.clusters;
  await paranoia(['-C', root, 'pair', 'new', 'greeter/mined', '--from', id, '--risk', 'Mine.']);
  expect(readFileSync(`${root}/pairs/greeter/mined/pair.md`, 'utf8')).toMatch(
    new RegExp(`situation: ${nearest.id}\\n[^]*risk: Mine\\.[^]*Do task 0\\.`),
  );
  expect((await json(root, 'mine', 'status')).data).toMatchObject({ candidates: 1, situations: 0 });
});
