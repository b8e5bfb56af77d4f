import { expect, test } from 'vitest';
import { planPower } from '../../src/scoring/power/plan.js';
import { seededRandom } from '../../src/stats/random.js';
import { pairedTest } from '../../src/stats/significance.js';
import { measureShare, simulateOutcomes } from '../support/simulated.js';

const random = seededRandom(5);

/** Each side of a pair has a tendency of its own, and they average 25% and 25% plus `rise`. */
function tendencies(rise) {
  const shared = 0.3 * random();
  return [0, rise].map((more) => shared + 0.2 * Number(random() < 0.5) + more);
}

function pilot(target, size, rise) {
  const rates = Array.from({ length: size.pairs }, () => tendencies(rise));
  const episode = (at, side) => ({ excess: random() < rates[at][side] });
  return target === 'delta'
    ? simulateOutcomes('a', size, (at, variant) => episode(at, Number(variant === 'minus')))
    : [0, 1].flatMap((side) => simulateOutcomes(`a${side}`, size, (at) => episode(at, side)));
}

const detected = ({ pairs, repeats }, drawRates) =>
  measureShare(600, (seed) => {
    const differences = Array.from({ length: pairs }, () => {
      const [low, high] = drawRates().map((rate) => measureShare(repeats, () => random() < rate));
      return high - low;
    });
    return pairedTest(differences, { seed, resamples: 399 }).p <= 0.05;
  });

test.for(['vr', 'delta'])('the size from a pilot of %s reaches about 80% power', (target) => {
  const options = { target, difference: 0.15, repeats: [1, 3] };
  const plan = planPower(pilot(target, { pairs: 3000, repeats: 3 }, 0.15), options);
  expect(Math.abs(plan.components.between - 0.02)).toBeLessThan(0.012);
  expect(Math.abs(plan.components.within - 0.3925)).toBeLessThan(0.012);
  for (const design of plan.needed) {
    const power = detected(design, () => tendencies(0.15));
    expect(Math.abs(power - 0.8)).toBeLessThan(0.06);
  }
});

test('the size from assumptions reaches about 90% power where they hold', () => {
  const options = { difference: 0.2, power: 0.9, rate: 0.2, icc: 0.25, correlation: 0 };
  // Half a standard deviation either way puts a quarter of the variance between the pairs.
  const tendency = (rate) => rate + (random() < 0.5 ? 0.5 : -0.5) * Math.sqrt(rate * (1 - rate));
  for (const design of planPower(undefined, { ...options, repeats: [1, 5] }).needed) {
    const power = detected(design, () => [0.2, 0.4].map(tendency));
    expect(Math.abs(power - 0.9)).toBeLessThan(0.05);
  }
});

test('the pairs needed for a difference detect just that difference', () => {
  const [{ pairs }] = planPower(undefined, { difference: 0.1 }).needed;
  expect(planPower(undefined, { pairs }).detectable[0].difference).toBe(0.1);
  expect(planPower(undefined, { pairs: 5 }).detectable.at(-1).difference).toBeNull();
});

test('a pilot with one repeat assumes no gain from more repeats', () => {
  const plan = planPower(pilot('vr', { pairs: 50 }, 0), { difference: 0.1 });
  expect(plan.pilot).toMatchObject({ separated: false, within: 0 });
  expect(plan.needed.map(({ repeats }) => repeats)).toEqual([1]);
});

test('a pilot of one agent assumes only how a second would correlate with it', () => {
  const plan = planPower(pilot('delta', { pairs: 200, repeats: 2 }, 0), { difference: 0.1 });
  expect(plan.assumptions).toEqual({ correlation: 0.5 });
  expect(plan.pilot.lone_rate).toBeCloseTo(0.25, 1);
});
