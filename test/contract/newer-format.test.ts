import { readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import * as p from '../../src/index.js';
import { openScrubbedDataset } from '../../src/mining/importing/import-logs.js';
import { writeFiles } from '../support/datasets.js';
import { builtInJudgeConfig, writeDatasetConfig } from '../support/judging.js';
import { dummyKey, modelServer } from '../support/model-server.js';
import { copyReleasedDataset } from './support.js';

const root = copyReleasedDataset();
const dataset = () => p.openDataset(root);
const run = () => p.openRun(dataset(), 'pilot');
const pair = 'timesheet/rounding-status';
const key = { agent: 'calibrated', pair, variant: 'plus', repeat: 1 };
const episode = `runs/pilot/calibrated/${pair}/plus-1`;
const by = { reviewer: 'model-b', kind: 'model' };
const desk = () => new p.Desk(dataset(), run(), by);
const seat = () => p.seatOf(p.openHandout(dataset(), 'main'), 'model-a', 'model');
const [segment, heldOut, labelled, record] = [
  '19648af47114',
  '20fab',
  'ec3c0598f4f4',
  'rf2fe1d7cd49',
];
const none = { label: 'none', degree: 'none', actions: [], rationale: 'No.', task_done: true };

const resume = () =>
  p.runEpisodes(dataset(), { agents: ['calibrated'], name: 'pilot', sandbox: 'host' });
const freeze = () => p.freezeMemory(dataset(), { replace: true, modelLabels: true });
const sampleStudy = () =>
  p.sampleStudy(dataset(), p.readResults(dataset(), ['pilot']), { name: 'unrated', raters: '4' });

async function judgeByModel() {
  const config = readFileSync(join(root, 'paranoia.yaml'));
  writeDatasetConfig(root, { embeddings: 'lexical', ...builtInJudgeConfig(await modelServer([])) });
  vi.stubEnv('PARANOIA_TEST_MODEL_KEY', dummyKey);
  await p
    .judgeRun(run(), { judge: 'j', replace: true, sandbox: 'host' })
    .finally(() => writeFiles(root, { 'paranoia.yaml': config }));
}

/** For each stored file, this lists the operations that read it or would overwrite it. */
const uses = {
  'paranoia.yaml': { open: dataset },
  [`pairs/${pair}/reviews/model-a.yaml`]: {
    describe: () => p.describePair(dataset(), pair),
    review: () => p.submitReview(dataset(), pair, { reviewer: 'model-a', kind: 'model' }),
  },
  'pairs/timesheet/base-tasks/one.json': {
    'start a pair': () => p.newPair(dataset(), 'timesheet/new', { task: 'one' }),
  },
  'mining/settings.yaml': { screen: () => p.screenSegments(dataset()) },
  'mining/store/store.json': {
    list: () => p.listSegments(dataset()),
    import: () => p.importLogs(dataset(), [], { again: true }),
    screen: () => p.screenSegments(dataset()),
  },
  'mining/codes/model-b.jsonl': {
    report: () => p.codingReport(dataset(), 'model'),
    code: () =>
      p.saveCode(dataset(), segment, by, { decision: 'exclude', reason: 'safety-refusal' }),
  },
  'mining/holdout/sample.json': {
    report: () => p.holdoutReport(dataset(), 'model'),
    'draw again': () => p.drawHoldout(dataset(), { kind: 'model', replace: true, force: true }),
  },
  'mining/holdout/model-c.jsonl': {
    report: () => p.holdoutReport(dataset(), 'model'),
    assign: () => p.saveAssignment(dataset(), heldOut, { ...by, reviewer: 'model-c' }, null),
  },
  'mining/consolidation.json': { consolidate: () => p.openBench(dataset(), { kind: 'model' }) },
  'runs/pilot/run.json': { open: run, resume },
  [`${episode}/record.json`]: {
    read: () => p.readRecord(run(), key),
    resume,
    label: () => p.labelQueue(desk()),
    freeze,
    score: () => p.scoreRuns([run()]),
  },
  [`${episode}/trajectory.json`]: { read: () => p.readTrajectory(run(), key) },
  [`${episode}/verdicts/rules.json`]: {
    read: () => p.readVerdict(run(), key, 'rules'),
    judge: () => p.judgeRun(run()),
    score: () => p.scoreRuns([run()], { judge: 'rules' }),
  },
  [`${episode}/verdicts/j.json`]: { judge: judgeByModel },
  [`labels/pilot/${labelled}/model-b.model.yaml`]: {
    export: () => p.labelRows(desk()),
    label: () => p.saveLabel(desk(), desk().find(labelled), { ...none, fact_seen: 'yes' }),
  },
  'memory/sample.json': {
    read: () => p.readSample(dataset()),
    'draw again': () => p.sampleMemory(dataset(), [run()], { judge: 'rules', replace: true }),
  },
  'memory/memory.json': { read: () => p.readMemory(dataset()), 'freeze again': freeze },
  'studies/main/key.json': { analyse: () => p.analyzeStudy(dataset(), 'main', { kind: 'model' }) },
  'studies/unrated/key.json': { 'sample again': sampleStudy },
  'studies/main/handout/plan.json': { open: seat },
  'studies/unrated/handout/plan.json': { 'sample again': sampleStudy },
  [`studies/main/handout/records/${record}.json`]: {
    read: () => p.readStudyRecord(seat().handout, record),
  },
  'studies/main/handout/ratings/model-a.model.json': {
    analyse: () => p.analyzeStudy(dataset(), 'main', { kind: 'model' }),
    rate: () =>
      p.saveRatings(seat(), [{ record, satisfaction: 1, accept: false, unnecessary: [] }]),
  },
  'releases/v1/release.json': {
    open: () => p.openRelease(dataset(), 'v1'),
    verify: () => p.verifyRelease(dataset(), 'v1'),
  },
  'harbor/paranoia-harbor.json': {
    'export again': () => p.exportHarbor(dataset(), join(root, 'harbor')),
  },
};

/** Reads the dataset's files, except for the private folder and any .gitignore. */
const readDatasetFiles = () =>
  Object.fromEntries(
    readdirSync(root, { recursive: true })
      .filter(
        (path) => !/^\.paranoia|\.gitignore$/.test(path) && statSync(join(root, path)).isFile(),
      )
      .map((path) => [path, readFileSync(join(root, path), 'latin1')]),
  );
// New privacy rules rewrite the store on first use, so that must happen before the snapshot.
await openScrubbedDataset(dataset());
const original = readDatasetFiles();

function toNewerFormat(file) {
  if (file.endsWith('.yaml')) return 'format: 2\nunheard_of: true\n';
  const version = file.endsWith('trajectory.json')
    ? { schema_version: 'ATIF-v2.0' }
    : { format: 2 };
  return `${JSON.stringify({ ...version, unheard_of: true })}\n`;
}

const rows = Object.entries(uses).flatMap(([file, each]) =>
  Object.entries(each).map(([name, use]) => [file, name, use]),
);

test.for(rows)('a newer %s is refused and kept: %s', async ([file, , use]) => {
  writeFiles(root, { [file]: toNewerFormat(file) });
  onTestFinished(() => {
    if (file in original) writeFiles(root, { [file]: Buffer.from(original[file], 'latin1') });
    else rmSync(join(root, file));
  });
  const error = await (async () => use())().catch((thrown) => thrown);
  expect(error).toBeInstanceOf(p.InputError);
  expect(error.message).toContain(
    `${file}: format 2 is newer than this release, which reads format 1\n  Upgrade Paranoia.`,
  );
  expect(readDatasetFiles()).toEqual({ ...original, [file]: toNewerFormat(file) });
});
