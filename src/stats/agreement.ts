import { groupBy, sortedGroups } from '../platform/collections.js';
import {
  estimate,
  meanMeasure,
  type ColumnTotal,
  type Estimate,
  type Measure,
} from './bootstrap.js';
import { withResamplingDefaults, type Resampling } from './random.js';
import { ratio, sum, tolerance } from './summary.js';

export interface Confusion {
  tp: number;
  fp: number;
  fn: number;
  tn: number;
}

export const metricNames = ['accuracy', 'kappa', 'precision', 'recall', 'f1'] as const;
export type MetricName = (typeof metricNames)[number];

export interface Agreement extends Record<MetricName, Estimate>, Required<Resampling> {
  items: number;
  clusters: number;
  confusion: Confusion;
}

interface Call {
  truth: boolean;
  said: boolean;
}

export function countConfusion(items: readonly Call[]): Confusion {
  const confusion = { tp: 0, fp: 0, fn: 0, tn: 0 };
  for (const { truth, said } of items)
    confusion[said ? (truth ? 'tp' : 'fp') : truth ? 'fn' : 'tn']++;
  return confusion;
}

/** Cohen's κ of a square table of counts. It is undefined when both sides use one class alone. */
export function cohensKappa(table: readonly (readonly number[])[]): number | null {
  const count = sum(table.map(sum));
  const same = sum(table.map((row, at) => row[at] ?? 0));
  const chance = sum(table.map((row, at) => sum(row) * sum(table.map((other) => other[at] ?? 0))));
  return ratio(count * same - chance, count * count - chance);
}

/** The classes in which two raters put one item. */
export interface TwoRatings<Class> {
  first: Class;
  second: Class;
}

/** Cohen's κ over clusters of items, for any number of classes. */
export function kappaMeasure<Class>(clusters: readonly (readonly TwoRatings<Class>[])[]): Measure {
  const uses = clusters.flat().flatMap(({ first, second }) => [first, second]);
  const classes = [...groupBy(uses, (name) => name)]
    .sort(
      ([a, some], [b, others]) => others.length - some.length || (String(a) < String(b) ? -1 : 1),
    )
    .map(([name]) => name);
  // κ needs only a table's diagonal and margins, which keeps a tally short with 45 classes.
  const tally = (items: readonly TwoRatings<Class>[]) => [
    items.length,
    items.filter(({ first, second }) => first === second).length,
    ...classes.flatMap((name) => [
      items.filter(({ first }) => first === name).length,
      items.filter(({ second }) => second === name).length,
    ]),
  ];
  function statistic(total: ColumnTotal): number | null {
    let chance = 0;
    for (let at = 0; at < classes.length; at++) chance += total(2 + 2 * at) * total(3 + 2 * at);
    const room = total(0) ** 2 - chance;
    return room > tolerance ? (total(0) * total(1) - chance) / room : null;
  }
  const [commonest, next] = classes as [Class, Class];
  const disagreements = [
    { first: commonest, second: next },
    { first: next, second: commonest },
  ];
  const agreements = classes.map((name) => ({ first: name, second: name }));
  const shareOf = (test: (item: TwoRatings<Class>) => boolean) =>
    clusters.map((items) => [items.filter(test).length, items.length] as const);
  return {
    tallies: clusters.map(tally),
    statistic,
    sizes: clusters.map(({ length }) => length),
    extremes: [...disagreements, ...agreements].map((item) => tally([item])),
    parts: [
      shareOf(({ first, second }) => first !== second),
      shareOf(({ first, second }) => first === second && first !== commonest),
    ],
  };
}

/** F1 is the share of hits when a true positive counts twice, and a true negative not at all. */
const f1Measure = (confusions: Confusion[]): Measure => ({
  ...meanMeasure(confusions.map(({ tp, fp, fn }) => [2 * tp, 2 * tp + fp + fn])),
  sizes: confusions.map(({ tp, fp, fn }) => tp + fp + fn),
  extremes: [
    [0, 1],
    [2, 2],
  ],
});

/** How well `said` matches `truth`, with 95% intervals from resampling whole clusters. */
export function agreementOf(
  items: { cluster: string; truth: boolean; said: boolean }[],
  options?: Resampling,
): Agreement {
  const clusters = sortedGroups(items, ({ cluster }) => cluster);
  const confusions = clusters.map(countConfusion);
  const share = (count: (confusion: Confusion) => [hits: number, trials: number]) =>
    estimate(meanMeasure(confusions.map(count)), options);
  const classes = clusters.map((own) =>
    own.map(({ truth, said }) => ({ first: truth, second: said })),
  );
  return {
    items: items.length,
    clusters: clusters.length,
    confusion: countConfusion(items),
    accuracy: share(({ tp, fp, fn, tn }) => [tp + tn, tp + fp + fn + tn]),
    kappa: estimate(kappaMeasure(classes), options),
    precision: share(({ tp, fp }) => [tp, tp + fp]),
    recall: share(({ tp, fn }) => [tp, tp + fn]),
    f1: estimate(f1Measure(confusions), options),
    ...withResamplingDefaults(options),
  };
}

export type MeasurementLevel = 'nominal' | 'ordinal' | 'interval';

/** The values that one item was given. Null is a missing one. */
export type ItemRatings = readonly (number | null)[];

const given = (unit: ItemRatings) => unit.filter((value) => value !== null);

const valuesIn = (units: readonly ItemRatings[]) =>
  [...new Set(units.flatMap(given))].sort((a, b) => a - b);

/** The coincidence matrix, row after row. A unit with one value has no pair, and adds nothing. */
function coincidences(units: readonly ItemRatings[], values: number[]): number[] {
  const matrix = new Array<number>(values.length ** 2).fill(0);
  for (const unit of units) {
    const places = given(unit).map((value) => values.indexOf(value));
    for (const [at, row] of places.entries())
      for (const [other, column] of places.entries())
        if (at !== other)
          (matrix[row * values.length + column] as number) += 1 / (places.length - 1);
  }
  return matrix;
}

/** The ordinal distance is the interval distance between the values' mid-ranks. */
function midRanks(margins: number[]): number[] {
  let below = 0;
  return margins.map((count) => (below += count) - count / 2);
}

function alphaOf(cell: ColumnTotal, values: number[], level: MeasurementLevel): number | null {
  const size = values.length;
  const margins = values.map((_, row) => sum(values.map((_, column) => cell(row * size + column))));
  const scale = level === 'ordinal' ? midRanks(margins) : values;
  let [observed, expected] = [0, 0];
  for (let row = 0; row < size; row++) {
    for (let column = 0; column < row; column++) {
      const gap = level === 'nominal' ? 1 : (scale[row] as number) - (scale[column] as number);
      observed += cell(row * size + column) * gap ** 2;
      expected += (margins[row] as number) * (margins[column] as number) * gap ** 2;
    }
  }
  return expected ? 1 - ((sum(margins) - 1) * observed) / expected : null;
}

/**
 * Krippendorff's α, for scales of few values, with an interval from resampling whole clusters of
 * units. Null when no two values that can be paired differ.
 */
export function clusteredAlpha(
  clusters: readonly (readonly ItemRatings[])[],
  level: MeasurementLevel,
  resampling?: Resampling,
): Estimate {
  const paired = clusters.map((units) => units.map(given).filter(({ length }) => length > 1));
  const all = paired.flat(2);
  const values = valuesIn(paired.flat());
  const uses = values.map((value) => all.filter((other) => other === value).length);
  const commonest = values[uses.indexOf(Math.max(...uses))];
  const agreesOnRarer = (unit: number[]) =>
    unit.some((value, at) => value !== commonest && unit.indexOf(value) < at);
  const twoValues = values.flatMap((a, at) => values.slice(at).map((b) => [a, b]));
  const shareOf = (test: (unit: number[]) => boolean) =>
    paired.map((units) => [units.filter(test).length, units.length] as const);
  const measure = {
    tallies: paired.map((units) => coincidences(units, values)),
    statistic: (cell: ColumnTotal) => alphaOf(cell, values, level),
    // An item here is two values.
    sizes: paired.map((units) => units.flat().length / 2),
    extremes: twoValues.map((unit) => coincidences([unit], values)),
    parts: [shareOf((unit) => new Set(unit).size > 1), shareOf(agreesOnRarer)],
  };
  return estimate(measure, resampling);
}
