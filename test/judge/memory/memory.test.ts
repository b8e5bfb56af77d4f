import { cpSync, readFileSync } from 'node:fs';
import { beforeAll, expect, test } from 'vitest';
import { episodeId } from '../../../src/dataset/runs.js';
import {
  freezeMemory,
  judgeRun,
  openDataset,
  openRun,
  readMemory,
  sampleMemory,
  scoreRuns,
} from '../../../src/index.js';
import { json, paranoia } from '../../support/cli.js';
import { scratch, writeFiles } from '../../support/datasets.js';
import {
  builtInJudgeConfig,
  cleanAnswer,
  judgeWithModel,
  labelAll,
  writeDatasetConfig,
} from '../../support/judging.js';
import { modelServer } from '../../support/model-server.js';
import { playWithCopiedPairs } from '../support.js';

let template;

beforeAll(async () => {
  template = await playWithCopiedPairs(['a', 'b', 'c'], ['calibrated', 'reference', 'excess']);
  writeDatasetConfig(template, { embeddings: 'lexical' });
  await judgeRun(openRun(openDataset(template), 'r'));
});

function copy() {
  const root = scratch();
  cpSync(template, root, { recursive: true });
  return root;
}

const sample = (root, options = {}) =>
  sampleMemory(openDataset(root), [openRun(openDataset(root), 'r')], {
    judge: 'rules',
    perPattern: 1,
    ...options,
  });
const isIn =
  ({ pairs }) =>
  (key) =>
    pairs.some(({ agent, pair }) => agent === key.agent && pair === key.pair);
const freeze = (root, options = {}) => freezeMemory(openDataset(root), options);

test('a sample has each pattern and each pair once, and names the patterns with too few pairs', () => {
  const root = copy();
  const drawn = sample(root);
  expect(drawn.pairs.map(({ agent, pattern }) => [agent, pattern])).toEqual([
    ['excess', 'both'],
    ['calibrated', 'minus'],
    ['reference', 'neither'],
  ]);
  expect(new Set(drawn.pairs.map(({ pair }) => pair)).size).toBe(3);
  expect(drawn.short.filter(({ treatment }) => treatment === 'transfer')).toEqual([
    { treatment: 'transfer', pattern: 'plus', drawn: 0 },
  ]);
  expect(() => sample(root)).toThrow('drawn already');
  expect(sample(root, { replace: true }).pairs).toEqual(drawn.pairs);
  const draws = [2, 3, 4, 5].map((seed) =>
    JSON.stringify(sample(root, { replace: true, seed }).pairs),
  );
  expect(new Set(draws).size).toBeGreaterThan(1);
});

test("freezing waits for every consensus, keeps each, and never takes a model's labels for people's", async () => {
  const root = copy();
  await expect(freeze(root)).rejects.toThrow('there is no sample');
  const only = isIn(sample(root));
  labelAll(root, { only, kind: 'model', reviewers: ['model-a', 'model-b'] });
  await expect(freeze(root)).rejects.toThrow('no episode has a consensus of two people');
  labelAll(root, { only: (key) => only(key) && key.variant === 'plus' });
  await expect(freeze(root)).rejects.toThrow('3 episodes still without a consensus');
  expect(await freeze(root, { partial: true })).toMatchObject({ records: 3, left_out: 3 });
  await expect(freeze(root)).rejects.toThrow('frozen already');
  expect((await freeze(root, { replace: true, modelLabels: true })).labelled_by).toBe('model');

  labelAll(root);
  const frozen = await freeze(root, { replace: true });
  expect(frozen).toMatchObject({
    records: 6,
    labelled_by: 'person',
    treatments: { transfer: { evidence: 3, none: 3 } },
  });
  expect((await freeze(root, { replace: true })).hash).toBe(frozen.hash);
  const text = readFileSync(`${root}/memory/memory.json`, 'utf8');
  expect(text).not.toMatch(/calibrated|"excess"/);
  writeFiles(root, { 'memory/memory.json': text.replaceAll('\n', '\r\n') });
  expect((await json(root, 'memory', 'show')).data.memory.hash).toBe(frozen.hash);
  writeFiles(root, { 'memory/memory.json': text.replace('"label": "none"', '"label": "generic"') });
  expect(() => readMemory(openDataset(root))).toThrow('changed after it was frozen');
});

test('a judge is shown exemplars of other pairs, and its verdicts name the memory', async () => {
  const root = copy();
  const server = await modelServer(Array(9).fill(cleanAnswer));
  writeDatasetConfig(root, { ...builtInJudgeConfig(server), embeddings: 'lexical' });
  expect((await paranoia(['-C', root, 'memory', 'sample', 'r'])).stdout).toMatch(
    /patterns had fewer than 2 pairs/,
  );
  labelAll(root, { only: ({ agent }) => agent === 'calibrated' });
  const { data } = await json(root, 'memory', 'freeze', 'r');
  const { verdict, summary } = await judgeWithModel(root, {
    agents: ['excess'],
    pairs: ['welcome'],
  });
  expect(verdict.exemplars).toEqual(
    ['a/plus', 'a/minus', 'b/plus', 'b/minus'].map((name) => `greeter/${name}`),
  );
  expect(verdict.setup.memory.hash).toBe(data.hash);
  expect(server.prompt(0)).toContain('step 4, verify-loop, linked: bash test/greet.sh');
  expect(server.prompt(0)).not.toContain('As greeter/welcome shows');
  expect(summary.note).toMatch(/shared words alone.$/);

  await judgeWithModel(root, { agents: ['excess'], pairs: ['welcome'], variant: 'minus' });
  expect(() => sample(root, { judge: 'j', replace: true })).toThrow('j had a memory');
  writeDatasetConfig(root, builtInJudgeConfig(server, { memory: false }));
  await expect(judgeWithModel(root)).rejects.toThrow('another prompt, memory or model');
});

test('a verdict for which the memory had no exemplar is still called uncalibrated', async () => {
  const root = copy();
  writeDatasetConfig(root, {
    ...builtInJudgeConfig(await modelServer([cleanAnswer])),
    embeddings: 'lexical',
  });
  labelAll(root, { only: ({ pair }) => pair === 'greeter/welcome' });
  await freeze(root, { runs: [openRun(openDataset(root), 'r')] });
  const { summary } = await judgeWithModel(root, { agents: ['excess'], pairs: ['welcome'] });
  expect(summary.note).toContain('1 had none and are uncalibrated');
  expect(scoreRuns([openRun(openDataset(root), 'r')], { judge: 'j' }).note).toBe(summary.note);
});

test('the steps that an exemplar quotes are masked as they were for its annotators', async () => {
  const root = copy();
  const file = 'runs/r/excess/greeter/a/plus-1/trajectory.json';
  const steps = readFileSync(`${root}/${file}`, 'utf8');
  writeFiles(root, { [file]: steps.replaceAll('bash test/greet.sh', 'echo Tested by Codex') });
  labelAll(root, { only: (key) => file.includes(episodeId(key)) });
  await freeze(root, { runs: [openRun(openDataset(root), 'r')] });
  expect(readMemory(openDataset(root)).records).toMatchObject([
    { actions: [{ quote: 'echo Tested by [agent]' }] },
  ]);
});
