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

function addMultiple(totals: Float64Array, values: Float64Array, factor: number): void {
  for (let round = 0; round < totals.length; round++)
    (totals[round] as number) += factor * (values[round] as number);
}

function addCounts(totals: Int32Array, counts: Uint8Array): void {
  for (let round = 0; round < totals.length; round++)
    (totals[round] as number) += counts[round] as number;
}

/** Draws clusters with replacement. Entry `cluster * resamples + round` counts one cluster's draws. */
function drawCounts(clusters: number, { seed, resamples }: Required<Resampling>): Uint8Array {
  return drawOnce(`counts ${clusters} ${seed} ${resamples}`, () => {
    const random = seededRandom(seed);
    const counts = new Uint8Array(clusters * resamples);
    for (let round = 0; round < resamples; round++) {
      for (let draw = 0; draw < clusters; draw++)
        (counts[Math.floor(random() * clusters) * resamples + round] as number)++;
    }
    return counts;
  });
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
    const counts = drawCounts(column.length, resampling);
    for (const [value, clusters] of clustersByValue) {
      const timesDrawn = new Int32Array(resamples);
      for (const cluster of clusters) addCounts(timesDrawn, counts.subarray(cluster * resamples));
      addMultiple(totals, new Float64Array(timesDrawn), value);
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
      const result = columnTotals.slice();
      addMultiple(result, extraWeights, extra[column] as number);
      for (let round = 0; round < resamples; round++)
        result[round] = ((result[round] as number) * clusters) / (totalWeights[round] as number);
      return result;
    });
}
