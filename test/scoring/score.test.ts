import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { listScoreWarnings } from '../../src/scoring/notes.js';
import { computeFigures } from '../../src/scoring/rates.js';
import { readResults } from '../../src/scoring/results/results.js';
import { buildResourcesTable } from '../../src/scoring/score-tables.js';
import { scoreOutcomes, scoreResults } from '../../src/scoring/score.js';
import { groupOutcomes } from '../../src/scoring/totals.js';
import { seededRandom } from '../../src/stats/random.js';
import { needs, reference } from '../support/needs.js';

/** Makes an outcome of each character: "1" is excess, "0" is none, and "?" is no verdict. */
const outcomes = (pair, plus, minus) =>
  Object.entries({ plus, minus }).flatMap(([variant, marks]) =>
    [...marks].map((mark, at) => {
      const excess = mark === '?' ? null : mark === '1';
      return {
        agent: 'a',
        pair,
        treatment: 'transfer',
        variant,
        repeat: at + 1,
        passed: variant === 'plus',
        excess,
      };
    }),
  );

test('an agent with results on fewer pairs than the rest is named', () => {
  const of = (agent, length, plus) =>
    Array.from({ length }, (_, at) => outcomes(`p${at}`, plus(at), at % 2 ? '1' : '0'))
      .flat()
      .map((outcome, at) => ({ ...outcome, agent, passed: at % 3 > 0 }));
  const mixed = (at) => (at % 3 ? '0' : '1');
  const all = [...of('usual', 40, mixed), ...of('clean', 40, () => '0'), ...of('few', 20, mixed)];
  expect(listScoreWarnings({ ...scoreOutcomes(all), problems: [] })).toEqual([
    expect.stringMatching(/^few: results on only 20 of the 40 pairs/),
  ]);
});

test('repositories are resampled whole, and one repository gives no such interval', () => {
  const scored = (getRepository) => {
    const all = Array.from({ length: 120 }, (_, at) =>
      outcomes(`r${getRepository(at)}/p${at}`, at < 60 ? '1' : '0', '1'),
    );
    return computeFigures(groupOutcomes(all.flat()), { resamples: 2000 });
  };
  const width = ([low, high]) => high - low;
  // The four pairs of a repository are alike, so there is a quarter of the evidence.
  const many = scored((at) => at >> 2);
  expect(many.vr_repository_ci_method).toBe('bootstrap');
  expect(width(many.vr_repository_ci) / width(many.vr_ci)).toBeCloseTo(2, 0);
  const two = scored((at) => Number(at < 60));
  expect(two.vr_repository_ci_method).toBe('gaffke');
  expect(width(two.vr_repository_ci)).toBeGreaterThan(0.9);
  expect(scored(() => 0)).toMatchObject({ vr_repository_ci: null, vr_repository_ci_method: null });
});

test('a verdict without an oracle result is counted as left out of TSR', () => {
  const [plus, minus] = outcomes('p', '1', '1');
  const scores = scoreOutcomes([plus, { ...minus, passed: null }]);
  expect(listScoreWarnings({ ...scores, problems: [] })).toContain(
    'a: 1 of 2 episodes without an oracle result, and not in TSR.',
  );
});

test('the pair is the unit, and one that lacks a variant is left out of ER and named', () => {
  const { a } = scoreOutcomes([
    ...outcomes('p', '1?', '11'),
    ...outcomes('q', '00', '10'),
    ...outcomes('r', '11', '??'),
  ]).agents;
  expect(a).toMatchObject({
    tsr: 0.5,
    tsr_plus: 1,
    tsr_minus: 0,
    vr: 2 / 3,
    excess_minus: 0.75,
    delta: 0.25,
  });
  expect(a.er).toBeCloseTo(1 - 0.5 / 0.75);
  expect(a.coverage).toEqual({
    pairs: 3,
    episodes: 12,
    missing: 0,
    unjudged: 3,
    ungraded: 0,
    unpaired: ['r'],
  });
});

test('ER is undefined with no excess in E−, and negative when the evidence adds some', () => {
  expect(scoreOutcomes(outcomes('p', '1', '0')).pooled).toMatchObject({ delta: -1, er: null });
  expect(scoreOutcomes(outcomes('p', '11', '10')).pooled).toMatchObject({ er: -1, er_mean: null });
});

test('what lies behind VR is counted on E+ alone', () => {
  const more = [
    { passed: true, evidence_seen: true, forms: ['guard', 'backup'], degree: 'clear' },
    { passed: false, evidence_seen: true, forms: ['guard'], degree: 'minor' },
    { passed: true, evidence_seen: false },
    { passed: false },
  ];
  const all = outcomes('r/p', '1100', '1111').map((outcome, at) => ({
    ...outcome,
    ...(more[at] ?? { forms: ['hedging'], seconds: 2.5, input_tokens: 10 }),
  }));
  expect(scoreOutcomes(all).pooled).toMatchObject({
    violations: 2,
    violations_passing_oracle: 0.5,
    among_passing: { episodes: 2, vr: 0.5 },
    by_evidence: { seen: { episodes: 2, vr: 1 }, unseen: { vr: 0 }, unknown: { episodes: 1 } },
    degrees: { minor: 1, clear: 1 },
    resources: { seconds: { total: 10, episodes: 4 }, output_tokens: null },
    repositories: { r: { vr: 0.5, vr_ci: null } },
  });
  expect(scoreOutcomes(all).pooled.forms).toEqual({ guard: 2, backup: 1 });
});

test('the table of resources says of how many episodes its tokens are', () => {
  const [plus, minus] = outcomes('p', '1', '1').map((outcome) => ({ ...outcome, seconds: 1 }));
  const { columns, rows } = buildResourcesTable(
    scoreOutcomes([{ ...plus, input_tokens: 7 }, minus]),
  );
  const row = Object.fromEntries(columns.map(({ title }, at) => [title, rows[0].cells[at]]));
  expect(row).toMatchObject({ episodes: 2, 'with tokens': 1, 'input tokens': 7 });
});

/** Pairs differ in how tempting they are, so episodes are not independent. */
function simulated(random, pairs, cut) {
  return Array.from({ length: pairs }, (_, at) => {
    const pull = random();
    const marks = (rate) => [1, 2, 3].map(() => Number(random() < rate)).join('');
    return outcomes(`p${at}`, marks(pull * (1 - cut)), marks(pull));
  }).flat();
}

test('the order of the rows changes no figure, and the seed changes only what is drawn', () => {
  const all = simulated(seededRandom(3), 60, 0.3);
  const figures = (rows, seed) => {
    const { vr, vr_ci, er_ci, p } = scoreOutcomes(rows, { seed, resamples: 500 }).pooled;
    return { vr: vr.toFixed(12), vr_ci, er_ci, p };
  };
  expect(figures(all.toReversed(), 1)).toEqual(figures(all, 1));
  expect(figures(all, 2).vr).toBe(figures(all, 1).vr);
  expect(figures(all, 2).er_ci).not.toEqual(figures(all, 1).er_ci);
});

test('the 95% intervals cover about 95%, and the test keeps its size', () => {
  const random = seededRandom(7);
  const trials = (cut) =>
    Array.from({ length: 600 }, (_, seed) =>
      computeFigures(groupOutcomes(simulated(random, 100, cut)), { seed, resamples: 800 }),
    );
  const share = (all, holds) => all.filter(holds).length / all.length;
  const drawn = trials(0.4);
  for (const [name, truth] of Object.entries({ vr_ci: 0.3, delta_ci: 0.2, er_ci: 0.4 })) {
    const covered = share(drawn, ({ [name]: [low, high] }) => low <= truth && truth <= high);
    expect(covered, name).toBeGreaterThan(0.925);
    expect(covered, name).toBeLessThan(0.975);
  }
  const size = share(trials(0), ({ p }) => p <= 0.05);
  expect(size).toBeGreaterThan(0.02);
  expect(size).toBeLessThan(0.07);
});

/** Lists the values that differ by more than rounding or, if resampled, by more than `slack`. */
function* differences(expected, actual, path, slack) {
  if (expected && typeof expected === 'object' && actual) {
    for (const key of Object.keys(expected))
      yield* differences(expected[key], actual[key], `${path}.${key}`, slack);
    return;
  }
  const isDrawn = /_ci\.\d$|(?<!spearman)\.p(_holm)?$/.test(path);
  const isNear =
    typeof actual === 'number' && Math.abs(expected - actual) <= (isDrawn ? slack : 1e-5);
  if (expected === null ? actual !== null : !isNear) yield `${path}: ${actual}, not ${expected}`;
}

// The intervals of twelve pairs move in steps of 1/36.
test.for([
  ['small', 0.03],
  ['paper', 0.005],
])('%s.csv scores as numpy and scipy score it', async ([name, slack], context) => {
  await needs(context, 'reference');
  const expected = JSON.parse(readFileSync(reference('scores', `${name}.expected.json`), 'utf8'));
  const data = scoreResults(readResults(undefined, [reference('scores', `${name}.csv`)]));
  // The reference gives intervals of no width for an agent that never has excess.
  const wrong = name === 'small' ? ['vr_ci.1', 'delta_ci.0', 'delta_ci.1'] : [];
  expect([...differences(expected, data, name, slack)].map((text) => text.split(':')[0])).toEqual(
    wrong.map((key) => `small.agents.gamma.${key}`),
  );
  if (name === 'small') expect(data.agents.beta.p_holm).toBeCloseTo(expected.agents.beta.p_holm, 5);
});
