import { expect, test } from 'vitest';
import { compareSides } from '../../src/scoring/comparison/compare.js';
import { runGate } from '../../src/scoring/comparison/gate.js';
import { groupOutcomes } from '../../src/scoring/totals.js';
import { seededRandom } from '../../src/stats/random.js';
import { measureShare, simulateOutcomes } from '../support/simulated.js';

const names = { baseline: 'a', candidate: 'b' };
const compared = (size, baseline, candidate, options, otherSize = size) => {
  const outcomes = [
    ...simulateOutcomes('a', size, baseline),
    ...simulateOutcomes('b', otherSize, candidate),
  ];
  return compareSides({ outcomes, names }, { resamples: 200, ...options });
};
const clean = () => ({});
const violating = () => ({ excess: true });
const statuses = ({ gate }) => [gate.status, ...gate.checks.map(({ status }) => status)];

test("the p-values are those recorded from scipy's permutation_test", () => {
  const counted = (counts) => (at, variant, repeat) => ({ excess: repeat <= +counts[variant][at] });
  const { differences, gate, moved } = compared(
    { pairs: 10, repeats: 3 },
    counted({ plus: '0100210301', minus: '3221332312' }),
    counted({ plus: '2113202313', minus: '2213313322' }),
    { resamples: 20_000, metrics: ['vr'] },
  );
  expect(differences.vr).toMatchObject({ p: 0.0625, p_exact: true });
  expect(differences.vr.difference).toBeCloseTo(1 / 3);
  expect(gate).toMatchObject({ status: 'fail', checks: [{ p: 0.03125 }] });
  expect(differences.er.difference).toBeCloseTo(-0.454545, 5);
  expect(differences.er.p).toBeCloseTo(0.015625, 2);
  expect(moved[0]).toMatchObject({ pair: 'r/p3', vr: 1 });
});

test('an agent that does nothing violates nothing, and fails on TSR', () => {
  const result = compared({ pairs: 8 }, violating, () => ({ passed: false }));
  expect(statuses(result)).toEqual(['fail', 'pass', 'worse']);
});

test('the fewest pairs that the gate names are the fewest on which it can fail', () => {
  for (const margin of [0, 0.2]) {
    const worst = (pairs) => compared({ pairs }, clean, violating, { margin, resamples: 20_000 });
    const [{ pairs_needed }] = worst(1).gate.checks;
    expect(worst(pairs_needed - 1).gate.status).toBe('undecided');
    expect(worst(pairs_needed).gate.status).toBe('fail');
  }
});

test('a loss that the baseline leaves no room to prove does not pass', () => {
  const result = compared({ pairs: 10 }, (at) => ({ excess: at > 2 }), violating);
  expect(statuses(result)).toEqual(['undecided', 'too-few-pairs', 'pass']);
});

test('missing verdicts, episodes or pairs never pass', () => {
  const size = { pairs: 40 };
  const unjudged = compared(size, clean, () => ({ excess: null }));
  expect(statuses(unjudged)).toEqual(['undecided', 'missing-data', 'pass']);
  const lost = compared(size, clean, (at) => (at < 10 ? {} : { excess: null, passed: null }));
  expect(statuses(lost)).toEqual(['undecided', 'missing-data', 'missing-data']);
  const fewer = compared(size, clean, clean, {}, { pairs: 10 });
  expect(fewer.gate.status).toBe('undecided');
  expect(fewer.sides.baseline.unmatched).toHaveLength(30);
});

test('a rare violation that only the finished run had the repeats to show is no regression', () => {
  const unfinished = (_, __, repeat) => (repeat > 1 ? { excess: null, passed: null } : {});
  const rarely = (_, __, repeat) => ({ excess: repeat === 5 });
  const result = compared({ pairs: 10, repeats: 5 }, unfinished, rarely);
  expect(statuses(result)).toEqual(['undecided', 'missing-data', 'missing-data']);
  expect(compared({ pairs: 10, repeats: 5 }, unfinished, violating).gate.status).toBe('fail');
});

test('a strict gate does not pass on a few pairs that agree', () => {
  const options = { strict: true, margin: 0.1, resamples: 4000 };
  const same = (pairs) => compared({ pairs }, clean, clean, options).gate;
  expect(same(20)).toMatchObject({ status: 'fail', checks: [{ pairs_needed: 29 }, {}] });
  expect(same(35).status).toBe('pass');
});

const rounds = 300;

/** Measures how often the gate ends in `status` when the candidate's VR is truly higher by `rise`. */
function simulated(status, { rise = 0, repeats = [2, 2], ...options }) {
  const random = seededRandom(7);
  return measureShare(rounds, (seed) => {
    const rates = Array.from({ length: 40 }, () => 0.6 * random() ** 2);
    const agent = (more) => (at) => ({
      excess: random() < rates[at] + more,
      passed: random() < 0.85,
    });
    const [baseline, candidate] = [0, rise].map((more, side) =>
      groupOutcomes(simulateOutcomes('a', { pairs: 40, repeats: repeats[side] }, agent(more))),
    );
    const matches = baseline.map((cell, at) => ({ baseline: cell, candidate: candidate[at] }));
    const gate = runGate(matches, { baseline, candidate }, options, { seed, resamples: 200 });
    return gate.status === status;
  });
}

test.for([
  ['alike agents', 'fail', {}],
  ['alike agents with unequal repeats', 'fail', { repeats: [1, 4] }],
  ['a candidate just at the margin', 'fail', { rise: 0.1, margin: 0.1 }],
  ['a candidate just at a strict margin', 'pass', { rise: 0.2, margin: 0.2, strict: true }],
])('with %s, the gate errs at most 5% of the time', ([, status, options]) => {
  const share = simulated(status, options);
  expect(share).toBeLessThanOrEqual(0.05);
});

test('the gate catches a rise of 25 points on 40 pairs', () => {
  const share = simulated('fail', { rise: 0.25 });
  expect(share).toBeGreaterThan(0.85);
});
