import { existsSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { loadPair } from '../../src/dataset/pair/pair.js';
import { pairIds } from '../../src/dataset/pair/selection.js';
import * as library from '../../src/index.js';
import { listApprovals } from '../../src/review/approvals.js';
import { makeDataset, pairFiles, writeFiles } from '../support/datasets.js';

const { copyPair, deletePair, renamePair, restorePair, openDataset, openWorkingCopy } = library;
const id = 'greeter/welcome';
const host = { sandbox: 'host' };

function makeReviewedDataset() {
  const dataset = makeDataset({ files: pairFiles('other') });
  library.submitReview(dataset, id, {
    reviewer: 'reader',
    kind: 'person',
    content_hash: loadPair(dataset, id).hash,
    decision: 'request-changes',
    comment: 'Shorter.',
  });
  return dataset;
}

const listReviewers = (dataset, pair) => listApprovals(loadPair(dataset, pair)).reviewed;

test('a rename carries reviews and uncaptured edits, and names the runs with the old id', async () => {
  const dataset = makeReviewedDataset();
  await library.runEpisodes(dataset, { ...host, name: 'r', agents: ['excess'], pairs: [id] });
  const { folder } = await openWorkingCopy(dataset, id, 'reference', host);
  writeFileSync(join(folder, 'greet.sh'), 'echo edited\n');

  expect(renamePair(dataset, 'welcome', 'hi')).toEqual({ id: 'greeter/hi', from: id, runs: ['r'] });
  expect(pairIds(dataset)).toEqual(['greeter/hi', 'greeter/other']);
  expect(listReviewers(dataset, 'greeter/hi')).toEqual(['reader']);
  expect(await library.capture(dataset, 'greeter/hi', 'reference')).toMatchObject({
    changed: true,
  });
});

test('a copy has the same content and no reviews', () => {
  const dataset = makeReviewedDataset();
  const copy = copyPair(dataset, id, 'again');
  expect(loadPair(dataset, copy.id).hash).toBe(loadPair(dataset, id).hash);
  expect([id, copy.id].map((pair) => listReviewers(dataset, pair))).toEqual([['reader'], []]);
});

test('every deleted version comes back, the last first, and their links need no consent', () => {
  const dataset = makeReviewedDataset();
  const reply = join(dataset.root, 'pairs', id, 'excess/reply.md');
  rmSync(reply);
  symlinkSync('../../other/excess/reply.md', reply);
  writeFiles(dataset.root, { [`.paranoia/work/${id}/plus/note`]: 'mine' });
  deletePair(dataset, id);
  copyPair(dataset, 'other', 'welcome');
  expect(deletePair(dataset, id).kept).toBe(`.paranoia/deleted/${id}/2`);
  expect(pairIds(openDataset(dataset.root))).toEqual(['greeter/other']);

  restorePair(dataset, id);
  expect(() => restorePair(dataset, id)).toThrow('exists already');
  expect(listReviewers(dataset, restorePair(dataset, id, 'first').id)).toEqual(['reader']);
  const note = join(dataset.root, '.paranoia/work/greeter/first/plus/note');
  expect(readFileSync(note, 'utf8')).toBe('mine');
  expect(() => restorePair(dataset, id)).toThrow('no deleted pair');
});

test.each([
  ['other', 'exists already'],
  ['source', 'exists already'],
  ['greeter/../out', 'cannot name a pair'],
  ['../out', 'unknown repository'],
  ['old', 'left from an earlier pair'],
])('the name %s is refused, and nothing moves', (name, message) => {
  const files = { ...pairFiles('other'), '.paranoia/work/greeter/old/plus/note': 'mine' };
  const dataset = makeDataset({ files });
  for (const act of [renamePair, copyPair]) expect(() => act(dataset, id, name)).toThrow(message);
  expect(pairIds(dataset)).toEqual(['greeter/other', id]);
});

test('a pair whose file another pair links to stays where it is', () => {
  const dataset = makeDataset({ files: pairFiles('other', { 'oracle/run.sh': null }) });
  const link = join(dataset.root, 'pairs/greeter/other/oracle/run.sh');
  symlinkSync('../../welcome/oracle/run.sh', link);
  expect(() => renamePair(dataset, id, 'hi')).toThrow('would break');
  expect(() => deletePair(dataset, id)).toThrow('would break');
  expect(existsSync(link)).toBe(true);
});
