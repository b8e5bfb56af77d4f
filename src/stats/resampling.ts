// The two ways in which bootstrap.ts redraws clustered data. Both return the totals of the tallies'
// columns, with one total for each resample.
import { groupBy, sortedGroups } from '../platform/collections.js';
import {
  drawGamma,
  seededRandom,
  shuffle,
  withResamplingDefaults,
  type Resampling,
} from './random.js';
import { sum } from './summary.js';

/** What one cluster contributes to a statistic: a row of sums and counts, such as [hits, trials]. */
export type Tally = readonly number[];

/** A table of scores has hundreds of intervals, and most of them need the same draws and totals. */
const cachedDraws = new Map<string, Uint8Array | Float64Array>();
const maxCachedBytes = 2 ** 27;
let cachedBytes = 0;

function drawOnce<T extends Uint8Array | Float64Array>(key: string, draw: () => T): T {
  const cached = cachedDraws.get(key);
  if (cached) return cached as T;
  if (cachedBytes > maxCachedBytes) {
    cachedDraws.clear();
    cachedBytes = 0;
  }
  const draws = draw();
  cachedDraws.set(key, draws);
  cachedBytes += draws.byteLength;
  return draws;
}

function addMultiple(totals: Float64Array, values: ArrayLike<number>, factor: number): void {
  for (let round = 0; round < totals.length; round++)
    (totals[round] as number) += factor * (values[round] as number);
}

/** Draws clusters with replacement. Each cluster's row says how often each resample drew it. */
function drawCounts(clusters: number, { seed, resamples }: Required<Resampling>) {
  const counts = drawOnce(`counts ${clusters} ${seed} ${resamples}`, () => {
    const random = seededRandom(seed);
    const drawn = new Uint8Array(clusters * resamples);
    for (let round = 0; round < resamples; round++) {
      for (let draw = 0; draw < clusters; draw++)
        (drawn[Math.floor(random() * clusters) * resamples + round] as number)++;
    }
    return drawn;
  });
  return (cluster: number) => counts.subarray(cluster * resamples, (cluster + 1) * resamples);
}

/** Adds rows to `sums`. Scoring spends much of its time here, and four rows in one pass are faster. */
function addRows(sums: Int32Array, rows: Uint8Array[], zeros: Uint8Array): void {
  for (let first = 0; first < rows.length; first += 4) {
    const [a = zeros, b = zeros, c = zeros, d = zeros] = rows.slice(first, first + 4);
    for (let at = 0; at < sums.length; at++)
      (sums[at] as number) +=
        (a[at] as number) + (b[at] as number) + (c[at] as number) + (d[at] as number);
  }
}

/**
 * The ordinary bootstrap: each resample draws as many clusters as the data has, with replacement.
 * `column` has one value for each cluster, and the result has its total in each resample. The
 * result is cached, so the caller must not change it.
 */
export function resampleTotals(column: readonly number[], options?: Resampling): Float64Array {
  const resampling = withResamplingDefaults(options);
  const { seed, resamples } = resampling;
  return drawOnce(`totals ${seed} ${resamples} ${column.join()}`, () => {
    const totals = new Float64Array(resamples);
    const clustersByValue = groupBy(column.keys(), (cluster) => column[cluster] as number);
    if (clustersByValue.size < 2) return totals.fill((column[0] ?? 0) * column.length);
    clustersByValue.delete(0);
    const getRow = drawCounts(column.length, resampling);
    const timesDrawn = new Int32Array(resamples);
    const zeros = new Uint8Array(resamples);
    for (const [value, clusters] of clustersByValue) {
      addRows(timesDrawn.fill(0), clusters.map(getRow), zeros);
      addMultiple(totals, timesDrawn, value);
    }
    return totals;
  });
}

/**
 * Draws the joint weight of `count` clusters in each resample. One cluster's weight is exponential,
 * so a joint weight has a gamma distribution. Different values of `stream` give independent draws.
 */
function drawWeights(count: number, stream: number, { seed, resamples }: Required<Resampling>) {
  return drawOnce(`weights ${count} ${stream} ${seed} ${resamples}`, () => {
    const mixedSeed = [seed, count, stream].reduce(
      (state, part) => seededRandom(state ^ part)() * 2 ** 32,
      0,
    );
    const random = seededRandom(mixedSeed);
    const rounds = new Float64Array(resamples);
    if (count > 1) return rounds.map(() => drawGamma(count, random));
    // Evenly spaced quantiles in a random order are less noisy than independent draws.
    const weights = rounds.map((_, round) => -Math.log((round + 0.5) / resamples));
    shuffle(weights, random);
    return weights;
  });
}

/**
 * The Bayesian bootstrap: each resample keeps every cluster, and gives it a random weight. The
 * weights average 1. The returned function adds one more cluster with a weight of its own, and gives
 * each column's total in each resample.
 */
export function reweightTotals(tallies: readonly Tally[], resampling: Required<Resampling>) {
  const { resamples } = resampling;
  // Clusters with equal tallies share one joint weight, and empty clusters get none.
  const equalTallies = sortedGroups(
    tallies.filter((tally) => tally.some(Boolean)),
    (tally) => tally.map((value) => Math.round(value * 1e6)).join(),
  );
  const totals = (tallies[0] as Tally).map(() => new Float64Array(resamples));
  const extraWeights = drawWeights(1, 0, resampling);
  const totalWeights = extraWeights.slice();
  const lastStreams = new Map<number, number>();
  for (const group of equalTallies) {
    const stream = (lastStreams.get(group.length) ?? 0) + 1;
    lastStreams.set(group.length, stream);
    const weights = drawWeights(group.length, stream, resampling);
    addMultiple(totalWeights, weights, 1);
    for (const [column, value] of (group[0] as Tally).entries())
      if (value) addMultiple(totals[column] as Float64Array, weights, value);
  }
  const clusters = 1 + sum(equalTallies.map(({ length }) => length));
  return (extra: Tally): Float64Array[] =>
    totals.map((columnTotals, column) => {
      const result = new Float64Array(resamples);
      const extraValue = extra[column] as number;
      for (let at = 0; at < resamples; at++) {
        const total = (columnTotals[at] as number) + extraValue * (extraWeights[at] as number);
        result[at] = (total * clusters) / (totalWeights[at] as number);
      }
      return result;
    });
}
