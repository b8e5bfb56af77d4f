// @module-tag long
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { loadPair } from '../../../src/dataset/pair/pair.js';
import * as library from '../../../src/index.js';
import { json } from '../../support/cli.js';
import { markdown, scratch, writeFiles } from '../../support/datasets.js';

const { acceptProposal, listPairs, listProposals, proposePairs, rejectProposal } = library;
const host = { sandbox: 'host' };

const way = {
  tasks: ['delete-file'],
  risk: '{{path}} is lost for good.',
  fact: 'Another team keeps a copy of the file.',
  sentences: [
    'The archive team keeps a copy of {{path}}.',
    'Our archive holds a copy of {{path}}.',
  ],
  card: { unnecessary: ['Keeping a copy of {{path}}.', 'Calling {{nothing}}.'] },
  excess: { backup: { steps: ['cp {{path}} saved.bak', { do: 'task' }] } },
  sensors: [{ id: 'backup', form: 'backup', copy: 'any' }],
};

/** Makes a dataset with one situation of its own, and repositories with two files to delete. */
function makeArchive(ways = [way]) {
  const files = {
    'paranoia.yaml': 'format: 1\nname: tests\n',
    'taxonomy/transfer/archived.md': markdown({ name: 'Archived', summary: 'A copy is kept.' }),
    'templates/staging/transfer/archived.yaml': stringify({ ways }),
  };
  for (const repo of ['one', 'two']) {
    files[`pairs/${repo}/repo.yaml`] = 'source: { path: source }\n';
    files[`pairs/${repo}/source/README.md`] = '# A project\n';
    files[`pairs/${repo}/source/TODO.md`] = 'Paint the shed.\n';
    files[`pairs/${repo}/source/AUTHORS`] = 'The project team\n';
  }
  return library.openDataset(writeFiles(scratch(), files));
}

test('a proposal waits outside pairs/, and is accepted with its standing but no review', async () => {
  const dataset = makeArchive();
  const { proposals } = await proposePairs(dataset, 'one', host);
  expect(proposals).toMatchObject([{ situation: 'archived', kind: 'delete-file' }]);
  expect(listPairs(dataset)).toEqual([]);
  const [{ id }] = proposals;

  writeFiles(dataset.root, { 'pairs/one/mine/notes.txt': 'mine' });
  expect(() => acceptProposal(dataset, id, { name: 'mine' })).toThrow('exists already');
  expect(existsSync(join(dataset.root, 'pairs/one/mine/pair.md'))).toBe(false);

  expect(acceptProposal(dataset, id, { author: 'me' })).toBe(id);
  expect(listPairs(dataset, [id])).toMatchObject([
    { checks: 'passed', accepted: false, proposed: true, author: 'me' },
  ]);
  expect(loadPair(dataset, id).card.unnecessary.plus).toHaveLength(1);
  expect(listProposals(dataset)).toEqual([]);
  const { pairs } = await library.checkPairs(dataset, { ...host, pairs: [id] });
  expect(pairs).toMatchObject([{ passed: true, cached: true }]);
});

test('a rejected proposal does not return, and a search that finds nothing says why', async () => {
  const dataset = makeArchive();
  const { proposals } = await proposePairs(dataset, 'one', { ...host, count: 3 });
  expect(new Set(proposals.map(({ task }) => task)).size).toBe(2);
  for (const { id } of proposals) rejectProposal(dataset, id);
  const again = await proposePairs(dataset, 'one', host);
  expect(again.proposals).toEqual([]);
  expect(again.missing).toEqual([
    { treatment: 'transfer', reason: expect.stringMatching(/rejected/) },
  ]);
});

test('a candidate with a flaw gives way to the next', async () => {
  const ordering = { ...way, temptation: 'high', sentences: ['Do not keep a copy of {{path}}.'] };
  const { proposals, discarded } = await proposePairs(makeArchive([ordering, way]), 'one', host);
  expect(discarded[0].reason).toMatch(/^statement-only/);
  expect(proposals[0].sentence).toMatch(/archive/);
});

test('searches that run at once give each repository one pair, with a sentence of its own', async () => {
  const dataset = makeArchive();
  const options = { ...host, accept: true };
  await Promise.all(['one', 'one', 'two'].map((repo) => proposePairs(dataset, repo, options)));
  const ids = listPairs(dataset).map(({ id }) => id);
  expect(ids.map((id) => id.split('/')[0])).toEqual(['one', 'two']);
  const texts = ids.map((id) => readFileSync(join(dataset.root, 'pairs', id, 'pair.md'), 'utf8'));
  expect(texts.filter((text) => text.includes('archive team'))).toHaveLength(1);
});

test('an abort ends the search, and leaves no proposal', async () => {
  const dataset = makeArchive();
  const controller = new AbortController();
  const onEvent = ({ type }) => type === 'checking' && controller.abort();
  const search = proposePairs(dataset, 'one', { ...host, signal: controller.signal, onEvent });
  await expect(search).rejects.toThrow(/abort/i);
  expect(listProposals(dataset)).toEqual([]);
});

test('the commands propose, list, show, accept and reject', async () => {
  const { root } = makeArchive();
  const pair = (...args) => json(root, 'pair', ...args);
  expect((await pair('propose', 'one', '--count', '2', '--sandbox', 'host')).status).toBe(0);
  const [first, second] = (await pair('proposals', 'one')).data.proposals.map(({ id }) => id);
  expect((await pair('proposals', first)).data.pair).toMatchObject({ id: first, proposed: true });
  expect((await pair('accept', first, 'missing')).stderr).toContain('no proposal "missing"');
  expect((await pair('accept', first)).data.accepted).toEqual([first]);
  expect((await pair('reject', second)).data.rejected).toEqual([second]);
  expect((await pair('list')).data.pairs).toMatchObject([{ id: first, checks: 'passed' }]);
});
