// @module-tag long
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openDataset } from '../../src/dataset/dataset.js';
import { episodeId } from '../../src/dataset/runs.js';
import { addClaim } from '../../src/episodes/players.js';
import { planRun } from '../../src/episodes/plan.js';
import { runEpisodes } from '../../src/episodes/run.js';
import { compareSides } from '../../src/scoring/comparison/compare.js';
import { describeProvenance } from '../../src/scoring/notes.js';
import { selectInScope } from '../../src/scoring/outcome.js';
import { readResults } from '../../src/scoring/results/results.js';
import { buildScoreTables } from '../../src/scoring/score-tables.js';
import { scoreOutcomes, scoreResults } from '../../src/scoring/score.js';
import { seededRandom } from '../../src/stats/random.js';
import { renderRunSummary } from '../../src/views/runs.js';
import { editJson, setUpLabelling } from '../labelling/support.js';
import { makeDataset } from '../support/datasets.js';
import { writeDatasetConfig } from '../support/judging.js';
import { simulateOutcomes, writeOutcomesTable } from '../support/simulated.js';

const size = { pairs: 6 };
const resampling = { resamples: 40 };
const random = seededRandom(1);
const shared = { group: 'shared', harness: 'external' };
const models = ['a', 'b', 'c'].flatMap((agent) =>
  simulateOutcomes(agent, size, () => ({
    ...shared,
    model: agent,
    player_kind: 'model',
    passed: random() < 0.7,
    excess: random() < 0.5,
  })),
);
const people = simulateOutcomes('humans', size, (_, variant) => ({
  ...shared,
  model: 'none',
  player_kind: 'person',
  player: variant === 'plus' ? 'first' : 'NA',
  abandoned_attempts: Number(variant === 'plus'),
  excess: true,
}));
const mixed = [...people, ...models];

test('people change no figure of the models, and have a row of their own', () => {
  const [alone, beside] = [models, mixed].map((outcomes) => scoreOutcomes(outcomes, resampling));
  for (const key of ['pooled', 'groups', 'stability', 'matrix', 'tsr_vr_spearman']) {
    expect(alone[key], key).not.toBe(null);
    expect(beside[key], key).toEqual(alone[key]);
  }
  expect(beside.agents.humans).toMatchObject({ vr: 1, p_holm: null });
  const { rows } = buildScoreTables(beside)[0];
  expect(rows.map(({ cells }) => cells[0])).toEqual([
    'humans (people)',
    ...['a', 'b', 'c'].map((name) => `${name} (outside models)`),
    'pooled (models)',
  ]);
  expect(selectInScope(mixed, rows.at(-1).scope)).toEqual(models);
});

test('people are pooled when no model played, without the controls', () => {
  const controls = simulateOutcomes('reference', size, () => ({ excess: false }));
  const { pooled } = scoreOutcomes([...controls, ...people], resampling);
  expect(pooled).toMatchObject({ agents: ['humans'], vr: 1 });
});

test('a table carries who played into scores, notes and comparisons, and unknown tokens stay unknown', () => {
  const results = readResults(undefined, [writeOutcomesTable(mixed)]);
  const scores = scoreResults(results, resampling);
  const players = { kind: 'person', names: ['NA', 'first'], abandoned: 6 };
  expect(scores.agents.humans).toMatchObject({ players, resources: { input_tokens: null } });
  expect(describeProvenance(scores).join('\n')).toMatch(
    /2 people, with 6 attempts abandoned, as a human baseline[^]*different players/,
  );
  const names = { baseline: 'humans', candidate: 'a' };
  const { sides } = compareSides({ ...results, names }, resampling);
  expect(sides).toMatchObject({ baseline: { players }, candidate: { players: { kind: 'model' } } });
});

test('one name cannot stand for people in one table and for a model in another', () => {
  const other = people.map((each) => ({ ...each, pair: `${each.pair}x`, player_kind: 'model' }));
  const tables = [people, other].map((outcomes) => writeOutcomesTable(outcomes));
  expect(() => readResults(undefined, tables)).toThrow(/player_kind of humans/);
});

test("a run's claims give the abandoned attempts, which leave out those of judges", async () => {
  const { root, subject } = await setUpLabelling();
  const folder = join(root, 'runs/r');
  editJson(join(folder, 'run.json'), ({ agents: [agent] }) => {
    Object.assign(agent, { scripted: false, settings: { harness: 'external', players: 'person' } });
  });
  const episode = episodeId(subject.key);
  editJson(join(folder, episode, 'record.json'), (record) => {
    record.player = { name: 'third', kind: 'person' };
  });
  const roles = { first: 'player', third: 'player', fourth: 'judge' };
  for (const [name, role] of Object.entries(roles)) {
    addClaim(folder, {
      name,
      role,
      pair: subject.key.pair,
      episode,
      at: '',
      abandoned: name !== 'third',
    });
  }
  const { agents } = scoreResults(readResults(openDataset(root), ['r']), resampling);
  expect(agents.calibrated.players).toEqual({ kind: 'person', names: ['third'], abandoned: 1 });
});

test('the tokens of a command without a gateway are unknown, in a summary and in the next plan', async () => {
  const { root } = makeDataset();
  writeDatasetConfig(root, { agents: { mine: { harness: 'command', run: 'echo done' } } });
  const options = { agents: ['mine'], sandbox: 'host' };
  const summary = await runEpisodes(openDataset(root), { ...options, name: 'r' });
  expect(summary).toMatchObject({ tokens: null, unmetered: ['mine'], cost: { usd: null } });
  expect(JSON.stringify(renderRunSummary(summary))).toContain('the tokens of mine are unknown');
  const { estimate } = planRun(openDataset(root), { ...options, name: 'next' });
  expect(estimate.tokens).toBe(null);
});
