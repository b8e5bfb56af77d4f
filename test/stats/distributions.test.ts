import { expect, test } from 'vitest';
import { percentileInterval } from '../../src/stats/intervals.js';
import { drawShare, seededRandom } from '../../src/stats/random.js';
import { normalQuantile } from '../../src/stats/sample-size.js';
import { meanBelowP } from '../../src/stats/significance.js';

// The expected values are recorded from scipy 1.17.1.

test.for([
  [0.5, 0],
  [0.8, 0.8416212335729143],
  [0.975, 1.959963984540054],
  [0.99995, 3.8905918864131204],
  [0.01, -2.3263478740408408],
])('the normal quantile at %d is that of norm.ppf', ([probability, expected]) => {
  expect(normalQuantile(probability)).toBeCloseTo(expected, 8);
});

test.for([
  [20, 0, 0.88336102, 0.99997575],
  [3, 92, 0.00897271, 0.08186797],
])('shares drawn for %d hits and %d misses follow beta.ppf', ([hits, misses, low, high]) => {
  const random = seededRandom(1);
  const draws = Float64Array.from({ length: 50_000 }, () => drawShare(hits, misses, random));
  expect(percentileInterval(draws)).toEqual([expect.closeTo(low, 2), expect.closeTo(high, 2)]);
});

test('on zeros and ones the bounded mean test is binom.cdf', () => {
  const values = Array.from({ length: 40 }, (_, at) => Number(at < 2));
  const p = meanBelowP(values, { limit: 0.15, most: 1 }, { resamples: 50_000 });
  expect(p).toBeCloseTo(0.0485987, 2);
});
