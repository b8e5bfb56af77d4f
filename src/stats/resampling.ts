import { groupBy, sortedGroups } from '../platform/collections.js';
import {
  drawGamma,
  seededRandom,
  shuffle,
  withResamplingDefaults,
  type Resampling,
} from './random.js';
import { sum } from './summary.js';

/** For each cluster, a byte for each resample: how often that resample holds it. */
function drawCounts(clusters: number, { seed, resamples }: Required<Resampling>): Int32Array[] {
  const random = seededRandom(seed);
  const words = Math.ceil(resamples / 4);
  const counts = new Uint8Array(4 * words * clusters);
  for (let round = 0; round < resamples; round++)
    for (let draw = 0; draw < clusters; draw++)
      (counts[Math.floor(random() * clusters) * 4 * words + round] as number)++;
  return Array.from(
    { length: clusters },
    (_, at) => new Int32Array(counts.buffer, 4 * words * at, words),
  );
}

/** A table of scores asks for the same draws again and again. */
const drawn = new Map<string, Int32Array[]>();
const mostBytes = 2 ** 27;
let bytes = 0;

function countsFor(clusters: number, resampling: Required<Resampling>): Int32Array[] {
  const key = `${clusters} ${resampling.seed} ${resampling.resamples}`;
  const known = drawn.get(key);
  if (known) return known;
  if (bytes > mostBytes || drawn.size > 256) {
    drawn.clear();
    bytes = 0;
  }
  bytes += clusters * resampling.resamples;
  const counts = drawCounts(clusters, resampling);
  drawn.set(key, counts);
  return counts;
}

/** A resample holds 100 given clusters over 255 times with a chance below 1e-37. */
const clustersInByte = 100;

function addWords(sums: Int32Array, a: Int32Array, b: Int32Array, c: Int32Array, d: Int32Array) {
  for (let at = 0; at < sums.length; at++) {
    const first = ((a[at] as number) + (b[at] as number)) | 0;
    const second = ((c[at] as number) + (d[at] as number)) | 0;
    sums[at] = ((sums[at] as number) + first + second) | 0;
  }
}

function addWeighted(totals: Float64Array, counts: Uint8Array, weight: number): void {
  for (let at = 0; at < totals.length; at++)
    (totals[at] as number) += weight * (counts[at] as number);
}

/**
 * A column has few distinct values, so the clusters that share one are counted together, four
 * resamples to a word.
 */
function drawTotals(column: readonly number[], resampling: Required<Resampling>): Float64Array {
  const totals = new Float64Array(resampling.resamples);
  const byValue = groupBy(column.keys(), (at) => column[at] as number);
  if (byValue.size < 2) return totals.fill((column[0] ?? 0) * column.length);
  byValue.delete(0);
  const counts = countsFor(column.length, resampling);
  const sums = new Int32Array(Math.ceil(totals.length / 4));
  const none = sums.slice();
  for (const [value, clusters] of byValue) {
    for (let start = 0; start < clusters.length; start += clustersInByte) {
      sums.fill(0);
      const rows = clusters.slice(start, start + clustersInByte).map((at) => counts[at]);
      for (let at = 0; at < rows.length; at += 4) {
        const [a = none, b = none, c = none, d = none] = rows.slice(at, at + 4);
        addWords(sums, a, b, c, d);
      }
      addWeighted(totals, new Uint8Array(sums.buffer), value);
    }
  }
  return totals;
}

/** The rates of one row of a table share several columns. */
const recentTotals = new Map<string, Float64Array>();

/** A column's total in each resample of the clusters. The caller must not change the array. */
export function resampledTotals(column: readonly number[], options?: Resampling): Float64Array {
  const resampling = withResamplingDefaults(options);
  const key = `${resampling.seed} ${resampling.resamples} ${column.join()}`;
  if (recentTotals.size > 64) recentTotals.clear();
  const totals = recentTotals.get(key) ?? drawTotals(column, resampling);
  recentTotals.set(key, totals);
  return totals;
}

/** A tally, and the number of clusters that have it. */
interface CountedTally {
  tally: readonly number[];
  count: number;
}

/** The distinct tallies that are not all zero, in an order that does not depend on the input's. */
const distinctTallies = (tallies: readonly (readonly number[])[]): CountedTally[] =>
  sortedGroups(
    tallies.filter((tally) => tally.some(Boolean)),
    (tally) => tally.map((value) => Math.round(value * 1e6)).join(),
  ).map((same) => ({ tally: same[0] as number[], count: same.length }));

/** A table of scores asks for the same weights again and again. */
const drawnWeights = new Map<string, Float64Array>();
const mostNumbers = 2 ** 23;

/**
 * The joint weight of `count` clusters in each resample. One cluster's weight is exponential, so
 * their sum has a gamma distribution. Each `stream` gives independent draws.
 */
function drawWeights(count: number, stream: number, { seed, resamples }: Required<Resampling>) {
  const key = `${count} ${stream} ${seed} ${resamples}`;
  const known = drawnWeights.get(key);
  if (known) return known;
  if (drawnWeights.size * resamples > mostNumbers) drawnWeights.clear();
  const start = [seed, count, stream].reduce(
    (state, part) => seededRandom(state ^ part)() * 2 ** 32,
    0,
  );
  const random = seededRandom(start);
  const weights = new Float64Array(resamples);
  // One cluster's weights are evenly spaced quantiles in a random order, which leaves less noise.
  for (let round = 0; round < resamples; round++)
    weights[round] = count === 1 ? -Math.log((round + 0.5) / resamples) : drawGamma(count, random);
  if (count === 1) shuffle(weights, random, 0, resamples);
  drawnWeights.set(key, weights);
  return weights;
}

function addMultiple(totals: Float64Array, weights: Float64Array, value: number): void {
  for (let round = 0; round < totals.length; round++)
    (totals[round] as number) += value * (weights[round] as number);
}

/**
 * Weighs the clusters at random, as the Bayesian bootstrap does. The function that it returns adds
 * one more cluster, and gives each column's total in each resample. The weights average 1.
 */
export function weightedTotals(
  tallies: readonly (readonly number[])[],
  resampling: Required<Resampling>,
) {
  const groups = distinctTallies(tallies);
  const { resamples } = resampling;
  const totals = (groups[0] as CountedTally).tally.map(() => new Float64Array(resamples));
  const extraWeights = drawWeights(1, 0, resampling);
  const allWeights = extraWeights.slice();
  const streams = new Map<number, number>();
  for (const { tally, count } of groups) {
    const stream = (streams.get(count) ?? 0) + 1;
    streams.set(count, stream);
    const weights = drawWeights(count, stream, resampling);
    addMultiple(allWeights, weights, 1);
    for (const [column, value] of tally.entries())
      if (value) addMultiple(totals[column] as Float64Array, weights, value);
  }
  const clusters = 1 + sum(groups.map(({ count }) => count));
  return (extra: readonly number[]): Float64Array[] =>
    totals.map((own, column) => {
      const [result, value] = [new Float64Array(resamples), extra[column] as number];
      for (let round = 0; round < resamples; round++) {
        const total = (own[round] as number) + value * (extraWeights[round] as number);
        result[round] = (total * clusters) / (allWeights[round] as number);
      }
      return result;
    });
}
