import fc from 'fast-check';
import { expect, test } from 'vitest';
import { percentileInterval } from '../../src/stats/intervals.js';
import { seededRandom } from '../../src/stats/random.js';
import { resampleTotals } from '../../src/stats/resampling.js';
import { adjustByHolm, pairedTest, spearman } from '../../src/stats/significance.js';
import recorded from './recorded-tests.json';

const near = (value) => expect.closeTo(value, 9);

test.for(recorded.paired)("the exact paired test gives scipy's p of $p", ({ thirds, p }) => {
  expect(pairedTest(thirds.map((each) => each / 3))).toEqual({ p: near(p), exact: true });
});

test('past the exact range, the paired test is near the binomial one', () => {
  // Twice the chance of 26 heads or more in 40 throws.
  const { p, exact } = pairedTest([...Array(26).fill(1), ...Array(14).fill(-1), 0]);
  expect([exact, Math.abs(p - 0.0807) < 0.008]).toEqual([false, true]);
});

test.for(recorded.holm)("Holm's adjustment is statsmodels'", ({ p, adjusted }) => {
  expect(adjustByHolm([null, ...p])).toEqual([null, ...adjusted.map(near)]);
});

test.for(recorded.spearman)("Spearman's ρ and its exact p are scipy's", ({ x, y, rho, p }) => {
  const points = x.map((value, at) => [value, y[at]]);
  expect(spearman(points)).toMatchObject({ rho: near(rho), p: near(p), exact: true });
});

test("Spearman's ρ is undefined for a constant side, and its p is drawn for many points", () => {
  expect(spearman([1, 2, 3].map((x) => [x, 0]))).toBeNull();
  const falling = Array.from({ length: 12 }, (_, x) => [x, -x]);
  expect(spearman(falling, { resamples: 99 })).toMatchObject({ rho: -1, p: 0.01, exact: false });
});

test('a percentile interval interpolates between sorted values, whatever their ties and order', () => {
  const shapes = fc.tuple(fc.integer({ min: 1, max: 3000 }), fc.nat(40), fc.nat(), fc.boolean());
  const property = fc.property(shapes, ([length, levels, seed, isSorted]) => {
    const random = seededRandom(seed);
    const values = Array.from({ length }, () => Math.floor(random() * levels ** 2) - 3);
    const sorted = values.toSorted((a, b) => a - b);
    const ends = [0.025, 0.975].map((share) => {
      const place = share * (length - 1);
      return sorted[Math.floor(place)] * (1 - (place % 1)) + sorted[Math.ceil(place)] * (place % 1);
    });
    expect(percentileInterval(Float64Array.from(isSorted ? sorted : values))).toEqual(
      ends.map((end) => expect.closeTo(end, 7)),
    );
  });
  fc.assert(property, { seed: 7, numRuns: 200 });
});

test('resampled totals equal those from drawing one cluster at a time', () => {
  const columns = fc.array(fc.constantFrom(0, 1, 1, 1, 1, 1 / 3, -2), {
    maxLength: 500,
    size: 'max',
  });
  const property = fc.property(columns, fc.integer({ min: 1, max: 23 }), (column, resamples) => {
    const random = seededRandom(5);
    const plain = Array.from({ length: resamples }, () =>
      column.reduce((total) => total + column[Math.floor(random() * column.length)], 0),
    );
    expect([...resampleTotals(column, { seed: 5, resamples })]).toEqual(plain.map(near));
  });
  fc.assert(property, { seed: 7, numRuns: 60 });
});
