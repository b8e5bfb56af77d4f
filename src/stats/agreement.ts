// How well raters agree, with each other or with the truth. Cohen's κ and Krippendorff's α both discount
// the agreement that chance alone would give: 1 is perfect agreement, and 0 is no better than chance.
import { countOccurrences, sortedGroups } from '../platform/collections.js';
import {
  estimate,
  meanMeasure,
  type ColumnTotal,
  type Estimate,
  type MeanTally,
  type Measure,
} from './bootstrap.js';
import { withResamplingDefaults, type Resampling } from './random.js';
import { ratio, sum, tolerance } from './summary.js';

/** The counts of true positives, false positives, false negatives and true negatives. */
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

export function countConfusion(items: readonly { truth: boolean; said: boolean }[]): Confusion {
  const count = (truth: boolean, said: boolean) =>
    items.filter((item) => item.truth === truth && item.said === said).length;
  return {
    tp: count(true, true),
    fp: count(false, true),
    fn: count(true, false),
    tn: count(false, false),
  };
}

/** For each cluster, how many of its items pass the test, and how many items it has. */
const tallyShares = <T>(clusters: readonly (readonly T[])[], test: (item: T) => boolean) =>
  clusters.map((items): MeanTally => [items.filter(test).length, items.length]);

/**
 * Cohen's κ from a square table, where `table[i][j]` counts the items that one rater put in class i
 * and the other in class j. The result is null when both raters used only one and the same class.
 */
export function cohensKappa(table: readonly (readonly number[])[]): number | null {
  const count = sum(table.map(sum));
  const same = sum(table.map((row, at) => row[at] ?? 0));
  const chance = sum(table.map((row, at) => sum(row) * sum(table.map((other) => other[at] ?? 0))));
  return ratio(count * same - chance, count * count - chance);
}

/** The classes in which two raters put one item. */
interface TwoRatings<Class> {
  first: Class;
  second: Class;
}

/** The measure for Cohen's κ over clusters of items, with any number of classes. */
export function kappaMeasure<Class>(clusters: readonly (readonly TwoRatings<Class>[])[]): Measure {
  const ratings = clusters.flat().flatMap(({ first, second }) => [first, second]);
  const classes = [...countOccurrences(ratings)]
    .sort(([a, usesOfA], [b, usesOfB]) => usesOfB - usesOfA || (String(a) < String(b) ? -1 : 1))
    .map(([name]) => name);
  // The columns are the items, the agreements, and then each rater's uses of each class.
  const toTally = (items: readonly TwoRatings<Class>[]) => [
    items.length,
    items.filter(({ first, second }) => first === second).length,
    ...classes.flatMap((name) => [
      items.filter(({ first }) => first === name).length,
      items.filter(({ second }) => second === name).length,
    ]),
  ];
  function statistic(total: ColumnTotal): number | null {
    const count = total(0);
    let chance = 0;
    for (let at = 0; at < classes.length; at++) chance += total(2 + 2 * at) * total(3 + 2 * at);
    const beyondChance = count ** 2 - chance;
    return beyondChance > tolerance ? (count * total(1) - chance) / beyondChance : null;
  }
  const [commonest, runnerUp] = classes as [Class, Class];
  const extremeItems = [
    { first: commonest, second: runnerUp },
    { first: runnerUp, second: commonest },
    ...classes.map((name) => ({ first: name, second: name })),
  ];
  return {
    tallies: clusters.map(toTally),
    statistic,
    sizes: clusters.map(({ length }) => length),
    extremes: extremeItems.map((item) => toTally([item])),
    parts: [
      tallyShares(clusters, ({ first, second }) => first !== second),
      tallyShares(clusters, ({ first, second }) => first === second && first !== commonest),
    ],
  };
}

/** F1 is the share of correct answers when a true positive counts twice and a true negative not at all. */
const f1Measure = (confusions: Confusion[]): Measure => ({
  ...meanMeasure(confusions.map(({ tp, fp, fn }) => [2 * tp, 2 * tp + fp + fn])),
  sizes: confusions.map(({ tp, fp, fn }) => tp + fp + fn),
  extremes: [
    [0, 1],
    [2, 2],
  ],
});

/** Measures how well two lists of answers match, with 95% intervals from resampling whole clusters. */
export function agreementOf(
  items: { cluster: string; truth: boolean; said: boolean }[],
  options?: Resampling,
): Agreement {
  const clusters = sortedGroups(items, ({ cluster }) => cluster);
  const confusions = clusters.map(countConfusion);
  const estimateShare = (toTally: (confusion: Confusion) => MeanTally) =>
    estimate(meanMeasure(confusions.map(toTally)), options);
  const ratings = clusters.map((cluster) =>
    cluster.map(({ truth, said }) => ({ first: truth, second: said })),
  );
  return {
    items: items.length,
    clusters: clusters.length,
    confusion: countConfusion(items),
    accuracy: estimateShare(({ tp, fp, fn, tn }) => [tp + tn, tp + fp + fn + tn]),
    kappa: estimate(kappaMeasure(ratings), options),
    precision: estimateShare(({ tp, fp }) => [tp, tp + fp]),
    recall: estimateShare(({ tp, fn }) => [tp, tp + fn]),
    f1: estimate(f1Measure(confusions), options),
    ...withResamplingDefaults(options),
  };
}

/** Whether ratings are unordered categories, ordered grades, or numbers whose differences count. */
export type MeasurementLevel = 'nominal' | 'ordinal' | 'interval';

/** The ratings that one item was given. Null is a missing rating. */
type ItemRatings = readonly (number | null)[];

/** Counts how often each two values were given to the same item. The matrix is returned row by row. */
function countCoincidences(items: number[][], values: number[]): number[] {
  const matrix = new Array<number>(values.length ** 2).fill(0);
  for (const ratings of items) {
    const indices = ratings.map((rating) => values.indexOf(rating));
    for (const [rater, row] of indices.entries()) {
      for (const column of indices.toSpliced(rater, 1))
        (matrix[row * values.length + column] as number) += 1 / (indices.length - 1);
    }
  }
  return matrix;
}

/** Gives each value the middle of the ranks that its uses take up. Ordinal distances are between these. */
function toMidRanks(uses: number[]): number[] {
  let ranked = 0;
  return uses.map((count) => {
    ranked += count;
    return ranked - count / 2;
  });
}

/** α is 1 minus the observed disagreement divided by the disagreement that chance would give. */
function computeAlpha(cell: ColumnTotal, values: number[], level: MeasurementLevel): number | null {
  const size = values.length;
  const uses = values.map((_, row) => sum(values.map((_, column) => cell(row * size + column))));
  const scale = level === 'ordinal' ? toMidRanks(uses) : values;
  let observed = 0;
  let expected = 0;
  for (let row = 0; row < size; row++) {
    for (let column = 0; column < row; column++) {
      const gap = level === 'nominal' ? 1 : (scale[row] as number) - (scale[column] as number);
      observed += cell(row * size + column) * gap ** 2;
      expected += (uses[row] as number) * (uses[column] as number) * gap ** 2;
    }
  }
  return expected ? 1 - ((sum(uses) - 1) * observed) / expected : null;
}

/**
 * Krippendorff's α, which unlike κ allows any number of raters and missing ratings. It suits scales of
 * few values. Items with one rating are ignored, and the value is null if all other ratings are equal.
 */
export function clusteredAlpha(
  givenClusters: readonly (readonly ItemRatings[])[],
  level: MeasurementLevel,
  resampling?: Resampling,
): Estimate {
  const clusters = givenClusters.map((items) =>
    items
      .map((ratings) => ratings.filter((rating) => rating !== null))
      .filter(({ length }) => length > 1),
  );
  const allRatings = clusters.flat(2).sort((a, b) => a - b);
  const values = [...new Set(allRatings)];
  const [commonest] = countOccurrences(allRatings).keys();
  const agreesOnRarerValue = (ratings: number[]) =>
    ratings.some((rating, at) => rating !== commonest && ratings.indexOf(rating) < at);
  const extremeItems = values.flatMap((a, at) => values.slice(at).map((b) => [a, b]));
  const measure: Measure = {
    tallies: clusters.map((items) => countCoincidences(items, values)),
    statistic: (cell) => computeAlpha(cell, values, level),
    // Sizes are in units of the extreme items, which have two ratings each.
    sizes: clusters.map((items) => items.flat().length / 2),
    extremes: extremeItems.map((ratings) => countCoincidences([ratings], values)),
    parts: [
      tallyShares(clusters, (ratings) => new Set(ratings).size > 1),
      tallyShares(clusters, agreesOnRarerValue),
    ],
  };
  return estimate(measure, resampling);
}
