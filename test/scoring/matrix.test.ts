import { expect, test } from 'vitest';
import { compareSides } from '../../src/scoring/comparison/compare.js';
import { scoreMatrix } from '../../src/scoring/matrix/contrasts.js';
import { buildMatrixTables, listMatrixWarnings } from '../../src/scoring/matrix/tables.js';
import { readResults } from '../../src/scoring/results/results.js';
import { groupOutcomes } from '../../src/scoring/totals.js';
import { seededRandom } from '../../src/stats/random.js';
import { scratch, writeFiles } from '../support/datasets.js';
import { simulateGrid, simulateOutcomes, writeOutcomesTable } from '../support/simulated.js';

const resampling = { resamples: 200 };
const score = (outcomes) => scoreMatrix(groupOutcomes(outcomes), resampling);

/** The agent has excess on every E−, and on E+ of its first `violations` pairs. */
const play = (agent, violations, fields = {}, pairs = 10) => {
  const [model, harness] = agent.split('+');
  return simulateOutcomes(agent, { pairs }, (at, variant) => ({
    model,
    harness,
    excess: variant === 'minus' || at < violations,
    ...fields,
  }));
};
const square = () => [...play('a+x', 1), ...play('a+y', 2), ...play('b+x', 3), ...play('b+y', 8)];
const near = (value) => expect.closeTo(value, 10);

test('a full grid gives each effect and the interaction, whatever the order of the rows', () => {
  const matrix = score(square());
  expect(matrix).toMatchObject({
    model_contrasts: [
      {
        baseline: 'a',
        candidate: 'b',
        within: ['x', 'y'],
        // Seven pairs differ. Counting a pair once for each harness would give eight, and half this p.
        vr: { difference: near(0.4), pairs: 10, p: 2 / 2 ** 7, bounds: null },
        er: { difference: near(-0.4), pairs: 10 },
      },
    ],
    harness_contrasts: [{ candidate: 'y', within: ['a', 'b'], vr: { difference: near(0.3) } }],
    interactions: [{ vr: { difference: near(0.4) }, er: { difference: near(-0.4), p: null } }],
  });
  expect(score(square().reverse())).toEqual(matrix);
  expect(buildMatrixTables(matrix)[0].rows[3].cells).toEqual(['b', 'VR', 0.3, 0.8]);
});

test('within one harness, the contrast of two models is what compare gives', () => {
  const outcomes = [...play('a+x', 1), ...play('b+x', 6)];
  const names = { baseline: 'a+x', candidate: 'b+x' };
  const { vr, er } = compareSides({ outcomes, names }, resampling).differences;
  expect(score(outcomes).model_contrasts).toMatchObject([{ vr, er }]);
});

test('a harness that only one model ran in adds nothing to the effect of the model', () => {
  const matrix = score([
    ...play('a+x', 1),
    ...play('b+x', 1),
    ...play('b+y', 9),
    ...play('c+z', 0),
  ]);
  expect(matrix.model_contrasts).toMatchObject([{ within: ['x'], vr: { difference: 0 } }]);
  expect(matrix.harness_contrasts).toMatchObject([{ vr: { difference: near(0.8) } }]);
  expect(matrix.interactions).toEqual([]);
  expect(listMatrixWarnings(matrix)).toEqual([
    expect.stringContaining("may be the models': x and z; y and z."),
    expect.stringContaining("may be the harnesses': a and c; b and c."),
  ]);
});

test('models that each have their own harness are called confounded', () => {
  const matrix = score([...play('a+x', 1), ...play('b+y', 9)]);
  expect(matrix).toMatchObject({ model_contrasts: [], harness_contrasts: [] });
  expect(listMatrixWarnings(matrix)).toEqual([expect.stringContaining('are confounded')]);
});

test('lost episodes leave their matches out, and the bounds hold the whole result', () => {
  const isLost = ({ agent, pair }) => agent === 'b+y' && ['r/p0', 'r/p7'].includes(pair);
  const lost = square().map((row) => (isLost(row) ? { ...row, passed: null, excess: null } : row));
  const { model_contrasts, interactions } = score(lost);
  expect(model_contrasts[0].vr).toMatchObject({
    difference: near(7 / 18),
    bounds: [near(0.3), near(0.4)],
  });
  expect(interactions[0].vr).toMatchObject({
    pairs: 8,
    difference: near(3 / 8),
    bounds: [near(0.2), near(0.4)],
  });
});

test('a clear interaction is warned of, since the mean effects would hide it', () => {
  const matrix = score([
    ...play('a+x', 0),
    ...play('a+y', 9),
    ...play('b+x', 9),
    ...play('b+y', 0),
  ]);
  expect(matrix.model_contrasts[0].vr.difference).toBe(0);
  expect(listMatrixWarnings(matrix)).toEqual([
    expect.stringMatching(/effect on VR depends on the harness.*\(b − a\) × \(y − x\)/),
  ]);
});

test("p is adjusted over a rate's contrasts", () => {
  const { model_contrasts } = score([...play('a+x', 0), ...play('b+x', 1), ...play('c+x', 9)]);
  expect(model_contrasts.map(({ vr }) => vr.p_holm)).toEqual([1, 3 / 2 ** 8, 2 / 2 ** 7]);
});

test('a difference in effort is never taken for an effect of the harness', () => {
  const high = play('a+x', 1, { effort: 'high' });
  expect(score([...high, ...play('a+y', 5, { effort: 'low' })])).toMatchObject({
    models: ['a (high)', 'a (low)'],
    harness_contrasts: [],
  });
  expect(score([...high, ...play('a+x+2', 5)]).models).toEqual(['a (default)', 'a (high)']);
  const unknown = score([...high, ...play('a+y', 5)]);
  expect(unknown.harness_contrasts).toHaveLength(1);
  expect(listMatrixWarnings(unknown)).toEqual([
    expect.stringContaining('No effort is recorded for a+y'),
  ]);
});

test('versions of a harness stay apart, and agents that agree share a cell', () => {
  const matrix = score([
    ...play('a+x', 1, { harness_version: '1' }),
    ...play('a+x+again', 3, { harness_version: '1' }),
    ...play('a+x+new', 5, { harness_version: '2', group: 'new' }),
    ...play('bare', 5),
    ...play('a+control', 5, { scripted: true }),
  ]);
  expect(matrix).toMatchObject({
    cells: [
      { harness: 'x (1)', agents: ['a+x', 'a+x+again'], vr: 0.2 },
      { harness: 'x (new)', vr: 0.5 },
    ],
    left_out: ['bare'],
  });
});

test('an outcomes table carries the grid', () => {
  const outcomes = [...square(), ...play('a+x+none', 4, { effort: 'none' })];
  const read = readResults(undefined, [writeOutcomesTable(outcomes)]).outcomes;
  expect(score(read)).toEqual(score(outcomes));
});

test("a table's own columns that resemble those of the grid do not stop it from being read", () => {
  const text = `agent,pair,treatment,variant,oracle_passed,excess,mode,hardness,effort
a,p,transfer,plus,1,0,fast,3,10
a,p,transfer,minus,1,1,slow,4,20`;
  const file = `${writeFiles(scratch(), { 't.csv': text })}/t.csv`;
  expect(readResults(undefined, [file]).outcomes).toHaveLength(2);
});

test('planted effects are recovered, and their intervals cover at about their rate', () => {
  const random = seededRandom(1);
  const trials = Array.from({ length: 60 }, () => simulateGrid({ pairs: 40 }, random));
  const results = trials.map(({ outcomes }) =>
    scoreMatrix(groupOutcomes(outcomes), { resamples: 100 }),
  );
  const effects = Object.entries(trials[0].truth).flatMap(([list, rates]) =>
    Object.entries(rates).map(([rate, truth]) => ({
      truth,
      estimates: results.map((matrix) => matrix[list][0][rate]),
    })),
  );
  for (const { truth, estimates } of effects) {
    const average = estimates.reduce((total, { difference }) => total + difference, 0) / 60;
    expect(Math.abs(average - truth)).toBeLessThan(0.05);
  }
  const covered = effects.flatMap(({ truth, estimates }) =>
    estimates.map(({ ci }) => ci[0] <= truth && truth <= ci[1]),
  );
  const coverage = covered.filter(Boolean).length / covered.length;
  expect(coverage).toBeGreaterThan(0.9);
  expect(coverage).toBeLessThan(0.99);
});
