// Confidence intervals by the bootstrap: redraw the data at random many times, recompute the statistic
// each time, and report the range of the middle 95% of the results.
//
// The data comes in clusters of items that are not independent, such as the repeats of one task. Whole
// clusters are redrawn, because redrawing single items would make the interval too narrow.
import { groupBy } from '../platform/collections.js';
import { percentileInterval, type Interval } from './intervals.js';
import { withResamplingDefaults, type Resampling } from './random.js';
import { resampleTotals, reweightTotals, type Tally } from './resampling.js';
import { ratio, sum, tolerance } from './summary.js';

/** `bootstrap` is the percentile interval. `gaffke` replaces it when the data is too thin for that. */
export type IntervalMethod = 'bootstrap' | 'gaffke';

interface EstimateOptions extends Resampling {
  /** The fewest clusters for which the percentile interval is used. The default is 30. */
  fewestClusters?: number;
}

export interface Estimate {
  /** Null when the data does not define the statistic. */
  value: number | null;
  /** Null when there is no value, or only one cluster. */
  interval: Interval | null;
  method: IntervalMethod | null;
  /** How many resamples did not define the statistic. The interval leaves those out. */
  undefined_resamples: number;
}

/** Gives the sum of one column over all the tallies. */
export type ColumnTotal = (column: number) => number;

/** Computes a statistic. `round` is the number of the resample, and is absent for the real data. */
export type Statistic = (total: ColumnTotal, round?: number) => number | null;

/** What one cluster contributes to a mean. */
export type MeanTally = readonly [sum: number, count: number];

/** A statistic together with its data, which is one tally for each cluster. */
export interface Measure {
  tallies: readonly Tally[];
  statistic: Statistic;
  /** How many items each cluster contributes. */
  sizes: readonly number[];
  /** Tallies of single imaginary items, including those that would lower and raise the statistic most. */
  extremes: readonly Tally[];
  /** The means that the statistic depends on. The percentile interval needs each to vary enough. */
  parts: readonly (readonly MeanTally[])[];
}

/** The first column's total divided by the second column's total. */
export const quotient: Statistic = (total) => ratio(total(0), total(1));

/** The measure for the mean of items whose values lie within `range`. */
export const meanMeasure = (tallies: readonly MeanTally[], range: Interval = [0, 1]): Measure => ({
  tallies,
  statistic: quotient,
  sizes: tallies.map(([, count]) => count),
  extremes: range.map((end) => [end, 1]),
  parts: [tallies],
});

/** The measure for `b`'s statistic minus `a`'s. Both must be over the same clusters, in the same order. */
export function subtractMeasures(a: Measure, b: Measure): Measure {
  const offset = (a.extremes[0] as Tally).length;
  return {
    tallies: a.tallies.map((tally, at) => [...tally, ...(b.tallies[at] as Tally)]),
    statistic(total, round) {
      const from = a.statistic(total, round);
      const to = b.statistic((column) => total(offset + column), round);
      return from === null || to === null ? null : to - from;
    },
    sizes: a.sizes,
    extremes: a.extremes.flatMap((first) => b.extremes.map((second) => [...first, ...second])),
    parts: [...a.parts, ...b.parts],
  };
}

/** The size of an item's cluster, averaged over the items. */
const getTypicalSize = (sizes: readonly number[]) =>
  sum(sizes.map((size) => size ** 2)) / sum(sizes);

/**
 * Resampling can only show the variation that the sample has: if 40 clusters all scored 0, so does
 * every resample. The percentile interval therefore needs enough clusters, of which 10 (or 40%, if
 * that is fewer) differ from the commonest value.
 */
function canUsePercentiles(tallies: readonly MeanTally[], fewestClusters: number): boolean {
  const used = tallies.filter(([, count]) => count);
  const sizes = used.map(([, count]) => count);
  // By Kish's formula, clusters of unequal size are worth fewer clusters of equal size.
  const effectiveClusters = sum(sizes) / getTypicalSize(sizes);
  if (!used.length || effectiveClusters < fewestClusters - tolerance) return false;
  const byMean = groupBy(used, ([total, count]) => Math.round((1e6 * total) / count));
  const commonest = [...byMean.values()].reduce((most, { length }) => Math.max(most, length), 0);
  return used.length - commonest >= Math.min(10, 0.4 * used.length) - tolerance;
}

/** Computes the statistic in each resample, and leaves out the resamples that do not define it. */
function evaluate(statistic: Statistic, totals: Float64Array[]): Float64Array {
  const values = new Float64Array((totals[0] as Float64Array).length);
  let defined = 0;
  let round = 0;
  const total: ColumnTotal = (column) => (totals[column] as Float64Array)[round] as number;
  for (; round < values.length; round++) {
    const value = statistic(total, round);
    if (value !== null) values[defined++] = value;
  }
  return values.subarray(0, defined);
}

/**
 * Gaffke's method stays honest on thin data by adding one imaginary cluster, which stands for what the
 * sample may have missed. That cluster is the lowest possible for the interval's lower end, and the
 * highest possible for its upper end. On single zeros and ones, the result is the exact binomial
 * (Clopper-Pearson) interval.
 */
function drawGaffke(
  { tallies, statistic, sizes, extremes }: Measure,
  sums: number[],
  resampling: Required<Resampling>,
) {
  const size = getTypicalSize(sizes);
  const ranked = extremes
    .map((item) => {
      const tally = item.map((value) => size * value);
      const value = statistic((column) => (sums[column] as number) + (tally[column] as number));
      return { tally, value: value ?? -Infinity };
    })
    .sort((a, b) => a.value - b.value)
    .map(({ tally }) => tally);
  const getTotalsWith = reweightTotals(tallies, resampling);
  return {
    lower: evaluate(statistic, getTotalsWith(ranked[0] as Tally)),
    upper: evaluate(statistic, getTotalsWith(ranked.at(-1) as Tally)),
  };
}

/** Computes a statistic with its 95% interval: the percentile interval if possible, or else Gaffke's. */
export function estimate(measure: Measure, options: EstimateOptions = {}): Estimate {
  const { tallies, statistic, sizes, parts } = measure;
  const { fewestClusters = 30 } = options;
  const resampling = withResamplingDefaults(options);
  const columns = (tallies[0] ?? []).map((_, at) => tallies.map((tally) => tally[at] as number));
  const sums = columns.map(sum);
  const value = statistic((column) => sums[column] ?? 0);
  const noInterval = { value, interval: null, method: null, undefined_resamples: 0 };
  if (sizes.filter(Boolean).length < 2) return noInterval;
  if (value === null) return { ...noInterval, undefined_resamples: resampling.resamples };

  function toEstimate(method: IntervalMethod, lower: Float64Array, upper = lower): Estimate {
    const interval = percentileInterval(lower, upper);
    const defined = Math.min(lower.length, upper.length);
    const counted = { ...noInterval, undefined_resamples: resampling.resamples - defined };
    const hasWidth = interval && interval[1] - interval[0] > tolerance;
    return hasWidth ? { ...counted, interval, method } : counted;
  }

  if (parts.every((part) => canUsePercentiles(part, fewestClusters))) {
    const totals = columns.map((column) => resampleTotals(column, resampling));
    const percentile = toEstimate('bootstrap', evaluate(statistic, totals));
    if (percentile.interval) return percentile;
  }
  const { lower, upper } = drawGaffke(measure, sums, resampling);
  return toEstimate('gaffke', lower, upper);
}
