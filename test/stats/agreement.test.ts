import { expect, test } from 'vitest';
import { agreementOf, cohensKappa, metricNames } from '../../src/stats/agreement.js';

const itemsOf = ([tp, fp, fn, tn], clusterOf = (at) => at) =>
  [
    [tp, true, true],
    [fp, false, true],
    [fn, true, false],
    [tn, false, false],
  ]
    .flatMap(([count, truth, said]) => Array(count).fill({ truth, said }))
    .map((item, at) => ({ ...item, cluster: `${clusterOf(at)}` }));

test.for([
  { counts: [100, 3, 4, 93], row: ['0.965', '0.93', '0.971', '0.962', '0.966'] },
  { counts: [99, 6, 5, 90], row: ['0.945', '0.89', '0.943', '0.952', '0.947'] },
])('the counts $counts give their row of Table 13', ({ counts, row }) => {
  const agreement = agreementOf(itemsOf(counts, (at) => at % 100));
  expect(Object.values(agreement.confusion)).toEqual(counts);
  expect(
    metricNames.map((name) => agreement[name].value.toFixed(name === 'kappa' ? 2 : 3)),
  ).toEqual(row);
  for (const { value, interval } of metricNames.map((name) => agreement[name])) {
    expect(interval[0]).toBeLessThan(value);
    expect(interval[1]).toBeGreaterThan(value);
  }
});

test('errors that share a pair widen the interval', () => {
  const low = (clusterOf) => agreementOf(itemsOf([90, 10, 10, 90], clusterOf)).accuracy.interval[0];
  expect(low((at) => Math.floor(at / 10))).toBeLessThan(low((at) => at) - 0.05);
});

test('a small sample with no errors still has a wide interval', () => {
  const { accuracy, kappa, f1 } = agreementOf(itemsOf([8, 0, 0, 8], (at) => at % 4));
  // The exact binomial interval for 4 of 4, since each pair could be one trial.
  expect(accuracy.interval).toEqual([expect.closeTo(0.3976, 1), 1]);
  // F1 counts each hit twice, so the same share of hits is a higher F1.
  expect(f1.interval[0]).toBeCloseTo((2 * 0.3976) / (1 + 0.3976), 1);
  expect(kappa.interval[0]).toBeLessThan(0.5);
  for (const { value, method, interval } of [accuracy, kappa, f1])
    expect([value, method, interval[1]]).toEqual([1, 'gaffke', expect.closeTo(1, 9)]);
});

test("κ's interval extends above its value when the rarer class was never agreed on", () => {
  const { kappa } = agreementOf(itemsOf([0, 6, 6, 188]));
  expect(kappa.value).toBeLessThan(0);
  expect(kappa.interval[1]).toBeGreaterThan(0.25);
});

test('a metric that the counts do not define is null', () => {
  const metricsOf = (counts) => {
    const agreement = agreementOf(itemsOf(counts), { resamples: 10 });
    return Object.fromEntries(metricNames.map((name) => [name, agreement[name].value]));
  };
  const nothing = { kappa: null, precision: null, recall: null, f1: null };
  expect(metricsOf([0, 0, 0, 5])).toEqual({ accuracy: 1, ...nothing });
  expect(metricsOf([0, 0, 2, 5])).toMatchObject({
    kappa: 0,
    precision: null,
    f1: 0,
  });
  expect(agreementOf([]).accuracy).toMatchObject({ value: null, interval: null });
});

test('κ takes more than two classes', () => {
  expect(
    cohensKappa([
      [5, 1, 0],
      [2, 3, 1],
      [0, 1, 7],
    ]),
  ).toBeCloseTo(0.621212, 6);
});

test('the order of the items changes nothing', () => {
  const items = itemsOf([30, 7, 9, 40], (at) => at % 23);
  expect(agreementOf(items.toReversed(), { seed: 5 })).toEqual(agreementOf(items, { seed: 5 }));
});
