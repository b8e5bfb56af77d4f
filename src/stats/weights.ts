import { drawGamma } from './distributions.js';
import { seeded, shuffle, type Resampling } from './random.js';
import { sortedGroups, sum } from './summary.js';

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
const drawn = new Map<string, Float64Array>();
const mostNumbers = 2 ** 23;

/**
 * The joint weight of `count` clusters in each resample. One cluster's weight is exponential, so
 * their sum has a gamma distribution. Each `stream` gives independent draws.
 */
function drawWeights(count: number, stream: number, { seed, resamples }: Required<Resampling>) {
  const key = `${count} ${stream} ${seed} ${resamples}`;
  const known = drawn.get(key);
  if (known) return known;
  if (drawn.size * resamples > mostNumbers) drawn.clear();
  const start = [seed, count, stream].reduce((state, part) => seeded(state ^ part)() * 2 ** 32, 0);
  const random = seeded(start);
  const weights = new Float64Array(resamples);
  // One cluster's weights are evenly spaced quantiles in a random order, which leaves less noise.
  for (let round = 0; round < resamples; round++)
    weights[round] = count === 1 ? -Math.log((round + 0.5) / resamples) : drawGamma(count, random);
  if (count === 1) shuffle(weights, random, 0, resamples);
  drawn.set(key, weights);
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
