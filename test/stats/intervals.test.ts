import fc from 'fast-check';
import { expect, test } from 'vitest';
import { measureCoverage } from '../../scripts/bench/interval-trials.js';
import { estimate, meanMeasure } from '../../src/stats/bootstrap.js';

const trials = (hits, length) => Array.from({ length }, (_, at) => [Number(at < hits), 1]);

// The expected ends are the exact binomial ones: the 2.5% and 97.5% points of beta distributions.
test.for([
  [0, 40, 0, 0.0881],
  [40, 40, 0.9119, 1],
  [1, 10, 0.0025, 0.445],
  [3, 200, 0.0031, 0.0432],
])('%d of %d has the Clopper–Pearson interval', ([hits, length, low, high]) => {
  const { interval, method } = estimate(meanMeasure(trials(hits, length)));
  expect(method).toBe('gaffke');
  expect(Math.abs(interval[0] - low)).toBeLessThan(0.01);
  expect(Math.abs(interval[1] - high)).toBeLessThan(0.01);
});

test('the percentile interval needs enough clusters, of which 10 or 40% differ from the commonest value', () => {
  const method = (tallies) =>
    estimate(meanMeasure(tallies), { resamples: 200, fewestClusters: 12 }).method;
  expect([trials(5, 12), trials(10, 200), trials(190, 200)].map(method)).toEqual(
    Array(3).fill('bootstrap'),
  );
  const oneLarge = [[50, 100], ...trials(10, 20)];
  const allAlike = Array(100).fill([1, 2]);
  expect([trials(5, 11), trials(4, 12), trials(9, 200), oneLarge, allAlike].map(method)).toEqual(
    Array(5).fill('gaffke'),
  );
  expect(
    method([
      [1, 2],
      [0, 0],
    ]),
  ).toBeNull();
});

test('an interval has width, holds its estimate and stays in the range', () => {
  const cluster = fc
    .integer({ min: 1, max: 3 })
    .chain((count) => fc.tuple(fc.oneof(fc.constant(0), fc.nat(count)), fc.constant(count)));
  const property = fc.property(
    fc.array(cluster, { minLength: 2, maxLength: 40, size: 'max' }),
    (tallies) => {
      const { value, interval } = estimate(meanMeasure(tallies), { resamples: 400 });
      const ends = [0, interval[0], value, interval[1], 1];
      expect(ends).toEqual(ends.toSorted((a, b) => a - b));
      expect(interval[1] - interval[0]).toBeGreaterThan(0.01);
    },
  );
  fc.assert(property, { seed: 1 });
});

// A few of the designs of `npm run bench -- intervals`, where a percentile interval falls far short.
test.for([
  ['scores', { rate: 0, pairs: 40, repeats: 1 }],
  ['scores', { rate: 0.02, pairs: 40, repeats: 3 }],
  ['scores', { rate: 0.5, pairs: 5, repeats: 3 }],
  ['scores', { rate: 0.99, pairs: 100, repeats: 1 }],
  ['repositories', { rate: 0.3, pairs: 6, repeats: 1, repositories: 3, repositoryIcc: 0.4 }],
  ['compare', { rate: 0.1, pairs: 12, repeats: 1, scale: 0.5 }],
  ['corrected', { rate: 0.9, pairs: 5, repeats: 1, error: 0.02 }],
  ['agreement', { rate: 0.2, pairs: 12, repeats: 3, error: 0.03 }],
  ['audit', { rate: 0.05, pairs: 12, repeats: 1 }],
  ['study', { rate: 0.9, pairs: 6, repeats: 3, withExcess: 0.4 }],
])('%s intervals keep their coverage at %o', ([kind, design]) => {
  const settings = { rounds: 120, seed: 1, resamples: 200 };
  const counts = measureCoverage(kind, { icc: 0.5, er: 0.5, ...design }, settings);
  const given = Object.entries(counts).filter(([, own]) => own.given > 40);
  expect(given.length).toBeGreaterThan(1);
  for (const [name, own] of given) {
    expect(own.covered / own.given, name).toBeGreaterThan(0.92);
    expect(own.narrowest, name).toBeGreaterThan(0.001);
  }
});
