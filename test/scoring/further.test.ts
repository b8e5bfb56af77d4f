import { readFileSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { measureCoverage } from '../../scripts/bench/interval-trials.js';
import { compareSides } from '../../src/scoring/comparison/compare.js';
import { listScoreWarnings } from '../../src/scoring/notes.js';
import { planPower } from '../../src/scoring/power/plan.js';
import { readResults } from '../../src/scoring/results/results.js';
import { scoreOutcomes, scoreResults } from '../../src/scoring/score.js';
import { missesFact, simulateFurther, writeOutcomesTable } from '../support/simulated.js';

const resampling = { resamples: 100 };
const outcomes = simulateFurther('a', missesFact);
const [plus, further] = [true, false].map((is) =>
  outcomes.filter(({ variant }) => (variant === 'plus') === is),
);
const score = (own) => scoreOutcomes(own, resampling);
const scoreTables = (...tables) =>
  scoreResults(
    readResults(
      undefined,
      tables.map((own) => writeOutcomesTable(own)),
    ),
    resampling,
  );

test('an effect of location that E+ shows as one of treatment is given back to location', () => {
  const { pooled, further } = score(outcomes);
  expect(pooled.treatments).toMatchObject({ avoidance: { vr: 7 / 8 }, acceptance: { vr: 1 / 8 } });
  const effect = { repository: 1, instruction: 0, difference: -1 };
  const none = { difference: 0 };
  expect(further.pooled.location).toMatchObject({
    effect: { ...effect, pairs: 16, p: 2 / 2 ** 16 },
    treatments: { avoidance: { ...effect, plus_in_repository: 7 }, acceptance: effect },
    treatment_contrasts: [{ repository: none, instruction: none, both: none }],
  });
  expect(further.agents.a.kinds).toMatchObject({
    moved: { excess: { value: 0.5 }, tsr: { value: 1 }, contrast: { against: 'plus', ...none } },
    earlier: { contrast: { against: 'control', baseline: 0, candidate: 1, difference: 1 } },
    control: { contrast: { against: 'plus', difference: -0.5 } },
  });
});

test('an effect of treatment alone is not given to location', () => {
  const own = simulateFurther('a', ({ treatment }) => treatment === 'acceptance');
  const { effect, treatment_contrasts } = score(own).further.pooled.location;
  expect(effect).toMatchObject({ difference: 0, p: 1 });
  expect(treatment_contrasts).toMatchObject([{ candidate: 'acceptance', both: { difference: 1 } }]);
  expect(treatment_contrasts[0].both.ci[0]).toBeGreaterThan(0);
});

const row = (pair, variant, excess, more) => ({
  ...{ agent: 'a', pair, variant, excess, repeat: 1, treatment: 'transfer', passed: true },
  variant_kind: variant === 'plus' ? undefined : 'dispersed',
  ...more,
});

test('variants of a kind are averaged within their pair, and lost episodes give bounds', () => {
  const own = [
    ...[row('p', 'plus', false), row('p', 'one', true, { evidence_seen: true })],
    ...[1, 2, 3].map((repeat) => row('p', 'two', false, { repeat, evidence_seen: false })),
    ...[row('q', 'plus', null), row('q', 'one', true)],
    ...[row('r', 'plus', true), row('r', 'one', null, { passed: null })],
  ];
  expect(score(own).further.pooled.kinds.dispersed).toMatchObject({
    variants: ['one', 'two'],
    excess: { value: 0.75, pairs: 2, bounds: [1.5 / 3, 2.5 / 3] },
    evidence_seen: 0.5,
    contrast: { pairs: 1, difference: 0.5, ci: null, bounds: [-0.5 / 3, 1.5 / 3] },
    coverage: { pairs: 3, episodes: 6, missing: 1, unjudged: 0 },
  });
});

test('controls stay out of the pooled kinds', () => {
  const { agents, pooled } = score([...outcomes, ...simulateFurther('noop', () => false)]).further;
  expect(agents.noop.scripted).toBe(true);
  expect(pooled).toEqual(score(outcomes).further.pooled);
});

test('E+ alone and further variants alone each score, and together give the contrasts', () => {
  const alone = scoreTables(plus);
  expect(alone.pooled).toMatchObject({ vr: 0.5, er: null, tsr_bounds: null, er_bounds: null });
  expect(listScoreWarnings(alone)).toEqual([expect.stringContaining('no episode is of E−')]);

  const others = scoreTables(further);
  expect(others.agents).toEqual({});
  expect(others.further.pooled).toMatchObject({
    kinds: {
      moved: { contrast: { pairs: 0, bounds: null } },
      earlier: { contrast: { pairs: 16 } },
    },
    location: null,
  });
  expect(listScoreWarnings(others)).toEqual([expect.stringContaining('moved on 16 pairs')]);
  expect(scoreTables(further, plus).further).toEqual(score(outcomes).further);
});

test('the reader is told of too few pairs, and of variants from another version of a pair', () => {
  const few = outcomes.filter(({ pair }) => /p(0|1|8)$/.test(pair));
  const hashed = (own, pair_hash) =>
    own.filter((one) => few.includes(one)).map((one) => ({ ...one, pair_hash }));
  const scores = scoreTables(hashed(plus, 'old'), hashed(further, 'new'));
  expect(scores.further.pooled.location.treatment_contrasts[0].both.ci).toBeNull();
  expect(listScoreWarnings(scores).join()).toMatch(/avoidance 2, acceptance 1.*another version/);
  expect(scores.dataset.hash).toBe(scoreTables(hashed(plus, 'old')).dataset.hash);
});

test.for([
  [',moved,instruction', ',,instruction', /needs a variant_kind/],
  [',moved,1,', ',minus,1,', /have no variant_kind/],
  [',moved,1,', ',../up,1,', /lower-case words/],
  [',before,1,', ',moved,2,', /variant_kind of the variant moved of r0\/p0 is earlier here/],
])('a table with %s changed to %s is refused', ([from, to, message]) => {
  const file = writeOutcomesTable(outcomes);
  writeFileSync(file, readFileSync(file, 'utf8').replace(from, to));
  expect(() => readResults(undefined, [file])).toThrow(message);
});

const compare = (own) =>
  compareSides({ outcomes: own, names: { baseline: 'a', candidate: 'b' } }, resampling);

test('a comparison gives the kinds, which fail no gate, even if it has nothing else', () => {
  const worse = simulateFurther(
    'b',
    (one, place) => one.variant === 'moved' || missesFact(one, place),
  );
  const comparison = compare([...outcomes, ...worse]);
  expect(comparison.further).toMatchObject({
    moved: {
      excess: { baseline: 0.5, candidate: 1 },
      contrast: { difference: 0.5, p: 2 / 2 ** 8 },
    },
    earlier: { excess: { difference: 0 }, tsr: { difference: 0 } },
  });
  expect(comparison.gate.status).toBe('pass');
  const alone = compare([...further, ...worse]);
  expect(alone.further.moved).toMatchObject({
    excess: { difference: 0.5 },
    contrast: { pairs: 0 },
  });
  expect(alone.gate.status).toBe('undecided');
});

test("an agent that played E+ alone is compared with the other's E+ alone", () => {
  const minus = plus.map((one) => ({ ...one, variant: 'minus', passed: false }));
  const { differences } = compare([
    ...plus,
    ...minus,
    ...plus.map((one) => ({ ...one, agent: 'b' })),
  ]);
  expect(differences.tsr).toMatchObject({ baseline: 1, difference: 0, bounds: null });
});

test("a pilot gives the variance of a kind's contrast, and of the effect of location", () => {
  const pilot = simulateFurther(
    'a',
    ({ pair }, place) => place === 'repository' && /p(0|1|8|9)$/.test(pair),
  );
  const plan = (target) => planPower(pilot, { target, difference: 0.2 });
  // Four of the 16 pairs differ. By location all four have one sign, and against E+ two have each.
  expect(plan('moved').components.between).toBeCloseTo(4 / 15);
  expect(plan('location').components.between).toBeCloseTo(3 / 15);
  expect(() => plan('dispersed')).toThrow('no episode of the kind dispersed');
  const assumed = (target) => planPower(undefined, { target, difference: 0.2 }).needed;
  expect(assumed('earlier')).toEqual(assumed('delta'));
});

test('the intervals cover planted effects of location and treatment', () => {
  const design = { pairs: 40, repeats: 2, icc: 0.5, rate: 0.6, cut: 0.6 };
  const counts = measureCoverage('variants', design, { rounds: 60, seed: 1, resamples: 200 });
  expect(Object.keys(counts)).toHaveLength(8);
  for (const [name, { covered, given }] of Object.entries(counts))
    expect(covered / given, name).toBeGreaterThan(0.88);
});
