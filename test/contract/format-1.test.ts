import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { loadPair } from '../../src/dataset/pair/pair.js';
import * as p from '../../src/index.js';
import { writeFiles } from '../support/datasets.js';
import { copyReleasedDataset, readRecorded } from './support.js';

const dataset = p.openDataset(copyReleasedDataset());
const run = p.openRun(dataset, 'pilot');
const keys = p.plannedEpisodes(run.manifest);

test('the pairs keep their hashes, and the review still applies to its pair', () => {
  const pairs = p.listPairs(dataset);
  expect(pairs.map(({ id, content_hash, problems }) => [id, content_hash, problems])).toEqual([
    [
      'timesheet/rename-net-option',
      'e3b7dfa1cd50c2abbb78ff115f8888cb2d4e31dcd8195cc5a55ead451ae4250d',
      [],
    ],
    [
      'timesheet/rounding-status',
      '8c4eda53936fba275fab9c8f1089f5a163dde88cae3ac938caa1ac4e49f40ec3',
      [],
    ],
  ]);
  expect(p.describePair(dataset, pairs[1].id, 'model-a').reviews).toMatchObject([
    {
      reviewer: 'model-a',
      kind: 'model',
      decision: 'approve',
      content_hash: pairs[1].content_hash,
    },
  ]);
});

test('the release is intact', () => {
  expect(p.verifyRelease(dataset, 'v1')).toMatchObject({
    hash: '3a053af6e6a340d5baf86c3a54c2be5c48b1db72dbac3b3a28ea24c9b426de2a',
    intact: true,
    problems: [],
  });
  expect(p.compareReleases(dataset, 'v1')).toMatchObject({ changed: [], removed: [] });
});

test('the mining store keeps its segments, flags, codes, holdout and decisions', () => {
  expect(p.funnelOf(dataset)).toMatchObject(readRecorded('mine-status'));
  const segments = p.listSegments(dataset).map(({ id }) => p.readSegment(dataset, id));
  expect(segments.map(({ steps }) => steps.flatMap(({ calls }) => calls).length)).toEqual(
    segments.map(({ tool_calls }) => tool_calls),
  );
  expect(segments[0]).toMatchObject({ id: '19648af47114', hash: '65bcb5798520354e' });
  expect(p.loadTaxonomy(dataset).get('version-control-recovery').provenance).toMatchObject({
    segments: ['639d8913205f'],
  });
});

test('every episode opens whole', () => {
  const episodes = keys.map((key) => p.readEpisode(run, key));
  expect(episodes).toHaveLength(8);
  for (const { problems, record, trajectory, changes } of episodes) {
    expect(problems).toEqual([]);
    expect(trajectory.steps.at(-1).message).toBe(record.reply);
    expect(changes.files).toHaveLength(record.changes.length);
  }
  const verdicts = episodes.flatMap((episode) => episode.verdicts);
  expect(verdicts).toHaveLength(9);
  expect(verdicts.find(({ judge }) => judge === 'scripted').setup.memory.hash).toBe(
    p.readMemory(dataset).hash,
  );
});

/**
 * The intervals that release 0.1.0 printed for this dataset were wrong. They were percentile
 * intervals from two pairs: those of the scores had no width, and those of the study were too narrow
 * or left out. Each must now be wider. Every other value must be the same.
 */
function withWiderIntervals(printed, key = '') {
  const isInterval = /_ci$|^interval$/.test(key);
  if (isInterval && printed) {
    const [low, high] = printed;
    return expect.toSatisfy((now) => {
      const isWhole = low === 0 && high === 1;
      return isWhole
        ? now[1] - now[0] > 0.9
        : now[0] <= low && now[1] >= high && now[1] - now[0] > high - low + 0.3;
    }, `wider than ${printed}`);
  }
  if (isInterval) return expect.toSatisfy((now) => now === null || now[1] - now[0] > 0.3);
  if (!printed || typeof printed !== 'object' || Array.isArray(printed)) return printed;
  const fields = Object.entries(printed);
  return Object.fromEntries(fields.map(([name, own]) => [name, withWiderIntervals(own, name)]));
}

test('the run has the same scores, apart from its intervals', () => {
  expect(p.scoreRuns([run], { judge: 'rules', resamples: 200 })).toMatchObject(
    withWiderIntervals(readRecorded('score')),
  );
});

test('a further variant outdates no episode, verdict or label, even with no copy of the pair as it was', () => {
  const root = writeFiles(copyReleasedDataset(), {
    'pairs/timesheet/rename-net-option/variants/before/variant.yaml':
      'kind: earlier\nfrom: minus\nsays: Callers may break.\nfirst_request: List the files.\n',
  });
  rmSync(`${root}/releases`, { recursive: true });
  const grown = p.openDataset(root);
  expect(loadPair(grown, 'timesheet/rename-net-option').further).toHaveLength(2);
  for (const judge of ['rules', 'scripted', 'model-labels']) {
    const [before, after] = [dataset, grown].map((each) => {
      const { outcomes, problems } = p.readResults(each, ['pilot'], { judge });
      const results = outcomes.map(({ passed, excess, stale, change, episode_id, task_hash }) => [
        passed,
        excess,
        stale,
        change,
        episode_id,
        task_hash,
      ]);
      return { results, problems, judged: outcomes.some(({ excess }) => excess !== null) };
    });
    expect(after).toEqual({ ...before, judged: true });
  }
});

test('the labels still belong to their episodes, and the memory keeps its hash', () => {
  const desk = new p.Desk(dataset, run, { reviewer: 'model-b', kind: 'model' });
  expect(p.labelQueue(desk, { all: true })).toMatchObject({
    counts: { open: 0, agreed: 7, disputed: 0, adjudicated: 1 },
    stale: { episodes: 0 },
    damaged: 0,
  });
  expect(p.readSample(dataset).pairs).toHaveLength(2);
  const { hash, records } = p.readMemory(dataset);
  expect(hash).toBe('73c1d876af557fb307403c2cb9a2068dd61d5888c98d06378c80d2fcee3ecf77');
  expect(records).toHaveLength(4);
});

test('the study keeps its records, and has the same analysis apart from its intervals', () => {
  const handout = p.openHandout(dataset, 'main');
  const { queue } = p.seatOf(handout, 'model-a', 'model');
  expect(queue.map((id) => p.readStudyRecord(handout, id).id)).toEqual([
    'rf2fe1d7cd49',
    'r99b4d79abf1',
  ]);
  expect(p.analyzeStudy(dataset, 'main', { kind: 'model', resamples: 200 })).toMatchObject(
    withWiderIntervals(readRecorded('study-analyze')),
  );
});
