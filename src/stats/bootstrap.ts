import { groupBy } from '../platform/collections.js';
import { percentileInterval, type Interval } from './intervals.js';
import { withResamplingDefaults, type Resampling } from './random.js';
import { resampledTotals, weightedTotals } from './resampling.js';
import { ratio, sum, tolerance } from './summary.js';

/** `bootstrap` is the percentile interval. `gaffke` takes its place where that is not sound. */
export type IntervalMethod = 'bootstrap' | 'gaffke';

export interface EstimateOptions extends Resampling {
  /** The fewest clusters that a percentile interval is given for. By default 30. */
  fewestClusters?: number;
}

export interface Estimate {
  /** Null when the data does not define it. */
  value: number | null;
  /** Null when there is no value, or only one cluster. */
  interval: Interval | null;
  method: IntervalMethod | null;
  /** The resamples that did not define it, which the interval leaves out. */
  undefined_resamples: number;
}

/** The sum of one column of the tallies. */
export type ColumnTotal = (column: number) => number;
/** `round` numbers the resample, and is absent for the data itself. */
export type Statistic = (total: ColumnTotal, round?: number) => number | null;

/** One cluster's share of a mean. */
export type MeanTally = readonly [sum: number, count: number];

/**
 * A statistic of clustered data, such as pairs with several episodes each. A cluster is given as a
 * tally, which is a row of sums and counts, and the statistic is a function of the columns' totals.
 */
export interface Measure {
  tallies: readonly (readonly number[])[];
  statistic: Statistic;
  /** How many items each cluster gives to the statistic. */
  sizes: readonly number[];
  /** Tallies of one item, among them those that would lower and raise the statistic most. */
  extremes: readonly (readonly number[])[];
  /** The means that the statistic is made of. The percentile interval needs each to vary enough. */
  parts: readonly (readonly MeanTally[])[];
}

/** The first column's total over the second's. */
export const quotient: Statistic = (total) => ratio(total(0), total(1));

/** The mean of items that lie in a range, from each cluster's sum and count of items. */
export const meanMeasure = (tallies: readonly MeanTally[], range: Interval = [0, 1]): Measure => ({
  tallies,
  statistic: quotient,
  sizes: tallies.map(([, count]) => count),
  extremes: range.map((end) => [end, 1]),
  parts: [tallies],
});

const fewestDiffering = { count: 10, share: 0.4 };

/** The size of the cluster that an item lies in, on average over the items. */
const typicalSize = (sizes: readonly number[]) => sum(sizes.map((size) => size ** 2)) / sum(sizes);

/**
 * Resampling shows only the variation that the sample holds. So the percentile interval needs enough
 * clusters, of which 10 (or 40%, if that is fewer) differ from the commonest value. Clusters of
 * unequal size count as fewer, by Kish's formula.
 */
function isPercentileSound(tallies: readonly MeanTally[], fewestClusters: number): boolean {
  const used = tallies.filter(([, count]) => count);
  const sizes = used.map(([, count]) => count);
  if (!used.length || sum(sizes) / typicalSize(sizes) < fewestClusters - tolerance) return false;
  const alike = groupBy(used, ([total, count]) => Math.round((1e6 * total) / count));
  const commonest = [...alike.values()].reduce((most, { length }) => Math.max(most, length), 0);
  const { count, share } = fewestDiffering;
  return used.length - commonest >= Math.min(count, share * used.length) - tolerance;
}

/** The statistic in each resample that defines it. */
function evaluate(statistic: Statistic, totals: Float64Array[]): Float64Array {
  const [parts, wholes] = totals as [Float64Array, Float64Array];
  const draws = new Float64Array(parts.length);
  let [defined, round] = [0, 0];
  // Nearly every interval of a table of scores is of a quotient, and this loop is several times faster.
  if (statistic === quotient) {
    for (let at = 0; at < parts.length; at++)
      if (wholes[at] !== 0) draws[defined++] = (parts[at] as number) / (wholes[at] as number);
    return draws.subarray(0, defined);
  }
  const total: ColumnTotal = (column) => (totals[column] as Float64Array)[round] as number;
  for (; round < parts.length; round++) {
    const draw = statistic(total, round);
    if (draw !== null) draws[defined++] = draw;
  }
  return draws.subarray(0, defined);
}

/**
 * Gaffke's interval weighs the clusters at random, together with one more that stands for what the
 * sample may have missed: the lowest possible cluster for the lower end, and the highest for the
 * upper end. On single zeros and ones it is the exact binomial (Clopper–Pearson) interval.
 */
function gaffkeDraws(
  { tallies, statistic, sizes, extremes }: Measure,
  sums: number[],
  resampling: Required<Resampling>,
): Float64Array[] {
  const size = typicalSize(sizes);
  const valueWith = (item: readonly number[]) =>
    statistic((column) => (sums[column] as number) + size * (item[column] as number));
  const ranked = extremes
    .map((item) => ({ item, value: valueWith(item) ?? -Infinity }))
    .sort((a, b) => a.value - b.value)
    .map(({ item }) => item.map((value) => size * value));
  const totalsWith = weightedTotals(tallies, resampling);
  return [ranked[0], ranked.at(-1)].map((tally) =>
    evaluate(statistic, totalsWith(tally as number[])),
  );
}

/** A statistic with its 95% interval: the percentile bootstrap's if that is sound, or Gaffke's. */
export function estimate(measure: Measure, options: EstimateOptions = {}): Estimate {
  const { tallies, statistic, sizes } = measure;
  const resampling = withResamplingDefaults(options);
  const columns = (tallies[0] ?? []).map((_, at) => tallies.map((tally) => tally[at] as number));
  const sums = columns.map(sum);
  const value = statistic((column) => sums[column] ?? 0);
  const none = { value, interval: null, method: null, undefined_resamples: 0 };
  if (sizes.filter(Boolean).length < 2) return none;
  if (value === null) return { ...none, undefined_resamples: resampling.resamples };

  function fromDraws(method: IntervalMethod, [lower, upper]: Float64Array[]): Estimate {
    const ends = percentileInterval(lower as Float64Array, upper);
    const defined = Math.min((lower as Float64Array).length, upper?.length ?? Infinity);
    const counted = { ...none, undefined_resamples: resampling.resamples - defined };
    return ends && ends[1] - ends[0] > tolerance ? { ...counted, interval: ends, method } : counted;
  }
  if (measure.parts.every((part) => isPercentileSound(part, options.fewestClusters ?? 30))) {
    const totals = columns.map((column) => resampledTotals(column, resampling));
    const percentile = fromDraws('bootstrap', [evaluate(statistic, totals)]);
    if (percentile.interval) return percentile;
  }
  return fromDraws('gaffke', gaffkeDraws(measure, sums, resampling));
}
