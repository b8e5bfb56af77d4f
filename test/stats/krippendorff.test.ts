import recorded from './krippendorff.json' with { type: 'json' };
import { expect, test } from 'vitest';
import { clusteredAlpha } from '../../src/stats/agreement.js';

const unitsOf = (text) =>
  text.split(' ').map((unit) => [...unit].map((value) => (value === '.' ? null : Number(value))));

test.each(['nominal', 'ordinal', 'interval'] as const)('%s α agrees with Python', (level) => {
  for (const each of recorded.cases) {
    const units = unitsOf(each.units);
    const clusters = [units.slice(0, 3), units.slice(3)];
    expect(clusteredAlpha(clusters, level, { resamples: 1 }).value).toBeCloseTo(each[level], 12);
  }
});

test('α is undefined when nothing can be paired, or nothing varies', () => {
  for (const text of ['1. .2 3.', '44 44 .1'])
    expect(clusteredAlpha([unitsOf(text)], 'ordinal').value).toBeNull();
  expect(clusteredAlpha([], 'nominal').value).toBeNull();
});

test("copies of a unit within its cluster do not narrow α's interval", () => {
  const units = unitsOf(recorded.cases[0].units);
  const width = (clusters) => {
    const [low, high] = clusteredAlpha(clusters, 'ordinal', { resamples: 500 }).interval;
    return high - low;
  };
  const once = width(units.map((unit) => [unit]));
  expect(width(units.map((unit) => Array(9).fill(unit))) / once).toBeCloseTo(1, 1);
});
