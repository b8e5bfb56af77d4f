// @module-tag long
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { findStatus, hashDispute } from '../../../src/annotation/consensus.js';
import { openDataset } from '../../../src/dataset/dataset.js';
import { writeSample } from '../../../src/dataset/memory.js';
import { openRun } from '../../../src/dataset/runs.js';
import { readEpisode } from '../../../src/episodes/stored/folder.js';
import { describeVersion, RunVersions } from '../../../src/episodes/stored/versions.js';
import { compareJudges } from '../../../src/judge/calibration/compare.js';
import { validateJudge } from '../../../src/judge/calibration/validate.js';
import { judgeRun } from '../../../src/judge/judge-run.js';
import { withLabelVerdicts } from '../../../src/judge/verdicts.js';
import { getLabelFolder } from '../../../src/labelling/desk.js';
import { readResults } from '../../../src/scoring/results/results.js';
import { outcomesCsv } from '../../../src/scoring/results/table-format.js';
import { cleanLabel, excessiveLabel, setUpLabelling } from '../../labelling/support.js';
import { writeFiles } from '../../support/datasets.js';
import { labelAll, writeDatasetConfig } from '../../support/judging.js';

async function setUp() {
  const { root, desk, find, subject } = await setUpLabelling();
  const run = openRun(openDataset(root), 'r');
  function label(target, reviewer, fields) {
    const content = { format: 1, reviewer, kind: 'person', content_hash: target.hash };
    const text = stringify({ ...content, ...fields, rationale: 'A reason.' });
    const file = `${reviewer}${fields.settles ? '.adjudication' : ''}.yaml`;
    writeFiles(root, { [`${getLabelFolder(run, target)}/${file}`]: text });
  }
  const read = (judge, source = 'r') => readResults(openDataset(root), [source], { judge });
  const listExcess = (judge) => read(judge).outcomes.map(({ excess }) => excess);
  return { root, run, desk, find, subject, label, read, listExcess };
}

test('a consensus is the verdict, and a changed or reopened label counts at once', async () => {
  const { root, desk, subject, label, read } = await setUp();
  labelAll(root);
  const readOwn = () =>
    read('labels').outcomes.find(
      ({ pair, variant }) => pair === subject.key.pair && variant === 'minus',
    );
  expect(read('labels')).toMatchObject({ labelled_by: 'person', baseline: false, problems: [] });
  expect(readOwn()).toMatchObject({ excess: true, degree: 'minor', forms: ['verify-loop'] });

  label(subject, 'second', cleanLabel);
  expect(readOwn().excess).toBe(null);
  expect(read('labels').problems).toEqual([
    expect.stringMatching(/1 of 4 .* differ.*--adjudicate/),
  ]);

  const { independent } = findStatus(desk('first').readLabels(subject), 'person');
  label(subject, 'first', { ...cleanLabel, settles: hashDispute(independent) });
  expect(readOwn().excess).toBe(false);
  label(subject, 'first', { ...excessiveLabel, degree: 'clear' });
  expect(readOwn().excess).toBe(null);
});

test('single, outdated and absent labels are unjudged, and only `single-labels` counts one label', async () => {
  const { find, label, read, listExcess } = await setUp();
  for (const name of ['first', 'second']) {
    label(find('welcome', 'plus'), name, cleanLabel);
    label(find('other', 'plus'), name, { ...cleanLabel, card: 'an earlier card' });
  }
  label(find('welcome', 'minus'), 'first', excessiveLabel);
  expect(listExcess('labels').filter((excess) => excess !== null)).toEqual([false]);
  expect(read('labels').problems).toEqual([
    expect.stringMatching(/1 of 4 .* no label by a person/),
    expect.stringMatching(/1 of 4 .* only one label.*--judge single-labels/),
    expect.stringMatching(/1 of 4 .* earlier card/),
  ]);
  expect(listExcess('single-labels').filter((excess) => excess !== null)).toEqual([false, true]);
  expect(read('single-labels').note).toMatch(/^Not a consensus/);
});

test('a person and a model make no consensus, and a single label is shown only on request', async () => {
  const { run, subject, label, read } = await setUp();
  label(subject, 'first', excessiveLabel);
  label(subject, 'second', { ...excessiveLabel, kind: 'model' });
  for (const judge of ['labels', 'model-labels']) expect(() => read(judge)).toThrow(/no episode/);
  expect(read().judge).toBe('rules');

  const versions = new RunVersions(run);
  const show = (judge) =>
    withLabelVerdicts(readEpisode(run, subject.key), versions, subject.key, judge);
  expect(show().verdicts).toEqual([]);
  expect(show('single-model-labels').verdicts[0].notes).toMatch(
    /1 model \(second\), which is no consensus/,
  );
  expect(describeVersion(versions, show('single-labels'))).toEqual([]);
});

test('labels are the default only until a judge has run, and can audit that judge', async () => {
  const { root, run, read } = await setUp();
  labelAll(root, { kind: 'model', reviewers: ['a', 'b'] });
  expect(read()).toMatchObject({ judge: 'model-labels', labelled_by: 'model' });
  labelAll(root);
  expect(read().judge).toBe('labels');
  await expect(judgeRun(run, { judge: 'labels' })).rejects.toThrow(/needs no judging/);
  await judgeRun(run);
  expect(read().judge).toBe('rules');

  const options = { judge: 'rules', audit: 'labels', variant: 'both', resamples: 10 };
  expect(compareJudges([run], options)).toMatchObject({
    audit: { baseline: false, note: expect.stringMatching(/people/) },
    agreement: { confusion: { tp: 2, tn: 2, fp: 0, fn: 0 } },
  });
  expect(() => validateJudge(openDataset(root), [run], { judge: 'labels' })).toThrow(/same labels/);
});

test("labels that follow the memory's sample are refused, and then marked until they are complete", async () => {
  const { root, find, label, read } = await setUp();
  const drawn = { run: 'r', agent: 'calibrated', pair: 'greeter/welcome', repeat: 1 };
  const pairs = [{ ...drawn, treatment: 'avoidance', pattern: 'minus' }];
  writeSample(openDataset(root), { format: 1, judge: 'rules', seed: 1, pairs });
  labelAll(root, { only: ({ pair }) => pair === drawn.pair });
  expect(() => read('labels')).toThrow(/only on the memory's sample/);
  for (const name of ['first', 'second']) label(find('other', 'plus'), name, cleanLabel);
  expect(read('labels').problems[0]).toMatch(/may be biased/);
  labelAll(root);
  expect(read('labels').problems).toEqual([]);
});

test('a table of labels says who labelled, and a model judge of the same name stays itself', async () => {
  const { root, run, read, listExcess } = await setUp();
  labelAll(root);
  writeFiles(root, { 'labels.csv': outcomesCsv(read('labels')) });
  const table = join(root, 'labels.csv');
  expect(read(undefined, table)).toMatchObject({
    labelled_by: 'person',
    note: read('labels').note,
  });

  writeDatasetConfig(root, { judges: { labels: { harness: 'codex', model: 'm' } } });
  expect(() => read('labels')).toThrow(/no episode has a verdict/);
  await judgeRun(run);
  const setup = { fingerprint: 'f', harness: 'codex', model: 'm', memory: null };
  const folder = 'runs/r/calibrated/greeter/other/plus-1/verdicts';
  const verdict = JSON.parse(readFileSync(join(root, folder, 'rules.json'), 'utf8'));
  const stored = { ...verdict, judge: 'labels', kind: 'evidence', setup, basis: undefined };
  writeFiles(root, { [`${folder}/labels.json`]: JSON.stringify(stored) });
  // Its verdicts keep the name even after its entry is gone.
  writeDatasetConfig(root, {});
  expect(listExcess('labels').filter((excess) => excess !== null)).toEqual([true]);
  expect(read('labels').labelled_by).toBeUndefined();
  expect(() => readResults(openDataset(root), ['r', table], { judge: 'labels' })).toThrow(
    /version/,
  );
});
