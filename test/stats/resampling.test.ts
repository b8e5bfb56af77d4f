import { expect, test } from 'vitest';
import { groupBy } from '../../src/platform/collections.js';
import { percentileInterval, wilsonInterval } from '../../src/stats/intervals.js';
import { seededRandom, shuffled } from '../../src/stats/random.js';
import { interactionTest, permutationP } from '../../src/stats/significance.js';

const times = (length, make) => Array.from({ length }, (_, at) => make(at));
const near = (values, digits) => values.map((value) => expect.closeTo(value, digits));

test('a seed fixes the draws, and a shuffle favours no order', () => {
  expect(times(5, seededRandom(0))).toEqual(times(5, seededRandom(0)));
  expect(times(5, seededRandom(0))).not.toEqual(times(5, seededRandom(1)));
  const [items, random] = [Object.freeze([1, 2, 3]), seededRandom(1)];
  const orders = groupBy(
    times(6000, () => shuffled(items, random).join('')),
    String,
  );
  expect(orders.size).toBe(6);
  for (const { length } of orders.values()) expect(Math.abs(length - 1000)).toBeLessThan(100);
});

test("intervals are those of scipy's binomtest and numpy's percentile", () => {
  expect(wilsonInterval(193 / 200, 200)).toEqual(near([0.929529, 0.982944], 5));
  expect(wilsonInterval(0, 10)).toEqual([0, expect.closeTo(0.277533, 5)]);
  expect(percentileInterval(Float64Array.of(10, 1, 2, 4))).toEqual(near([1.075, 9.55], 9));
});

test('a permutation p is never 0, and counts ties that rounding broke', () => {
  expect(permutationP(1, () => 0, { resamples: 99 })).toBe(0.01);
  expect(permutationP(0.1 + 0.2, () => 0.3, { resamples: 99 })).toBe(1);
});

const effect = (cluster, group, value) => ({ cluster: `${cluster}`, group: `${group}`, value });

test('two groups that differ alike in five clusters have the exact p of 2 in 32', () => {
  const effects = times(5, (at) => [effect(at, 'a', at + 1), effect(at, 'b', at)]).flat();
  const { statistic, p } = interactionTest(effects);
  expect([statistic, p]).toEqual(near([10, 2 / 32], 2));
});

test('an unusual cluster is not mistaken for an effect of the only group that has it', () => {
  const shared = times(10, (at) => [effect(at, 'a', 0), effect(at, 'b', 0)]).flat();
  const alone = times(30, (at) => effect(at + 10, 'b', 1));
  expect(interactionTest([...shared, ...alone])).toEqual({ statistic: 0, p: 1, clusters: 10 });
  expect(interactionTest(alone)).toEqual({ statistic: null, p: null, clusters: 0 });
});

test('with gaps and unequal noise, the interaction test keeps its false-positive rate and detects real effects', () => {
  const random = seededRandom(3);
  const rejections = (shift) =>
    times(200, (seed) => {
      const effects = times(50, (cluster) =>
        [0.3, 0.1, 0.1].flatMap((noise, group) => {
          const up = random() < noise + (group ? 0 : shift);
          return random() < 0.2 ? [] : effect(cluster, group, up - (random() < noise));
        }),
      );
      return interactionTest(effects.flat(), { seed, resamples: 99 }).p;
    }).filter((p) => p <= 0.05).length / 200;
  expect(rejections(0)).toBeLessThan(0.09);
  expect(rejections(0.5)).toBeGreaterThan(0.9);
});
