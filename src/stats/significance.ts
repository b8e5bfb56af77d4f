import { sortedGroups } from '../platform/collections.js';
import {
  seededRandom,
  shuffle,
  shuffled,
  withResamplingDefaults,
  type Resampling,
} from './random.js';
import { sum, tolerance } from './summary.js';

/**
 * How often a statistic, computed by `rearranged` on data shuffled as the null allows, is at least
 * the observed one. The data counts as one of its own rearrangements, so p is never 0. For a
 * two-sided test, give absolute values.
 */
export function permutationP(
  observed: number,
  rearranged: (random: () => number) => number,
  options?: Resampling,
): number {
  const { seed, resamples } = withResamplingDefaults(options);
  const random = seededRandom(seed);
  // Binary outcomes tie often, and a tie that is summed in another order must still count.
  const bar = observed - tolerance * Math.max(1, Math.abs(observed));
  let extreme = 0;
  for (let round = 0; round < resamples; round++) if (rearranged(random) >= bar) extreme++;
  return (extreme + 1) / (resamples + 1);
}

export interface TestResult {
  p: number;
  /** Every rearrangement was counted. */
  exact: boolean;
}

/** The sum of some values under each choice of their signs. */
function signedSums(values: readonly number[]): Float64Array {
  const sums = new Float64Array(2 ** values.length);
  for (const [at, value] of values.entries()) {
    for (let choice = 0, half = 2 ** at; choice < half; choice++) {
      sums[choice + half] = (sums[choice] as number) - value;
      (sums[choice] as number) += value;
    }
  }
  return sums;
}

const maxExactDifferences = 24;

/** Counts all 2ⁿ choices by walking the sorted sums of the two halves towards each other. */
function exactPairedP(values: number[], observed: number): number {
  const half = values.length >> 1;
  const [left, right] = [signedSums(values.slice(0, half)), signedSums(values.slice(half))];
  const bar = observed - tolerance * Math.max(1, observed);
  if (bar <= 0) return 1;
  right.sort();
  let [reaching, from] = [0, right.length];
  for (const part of left.sort()) {
    while (from > 0 && part + (right[from - 1] as number) >= bar) from--;
    reaching += right.length - from;
  }
  return (2 * reaching) / 2 ** values.length;
}

/** The two-sided test that swaps the two sides within each pair, given the pairs' differences. */
export function pairedTest(differences: readonly number[], options?: Resampling): TestResult {
  const values = differences.filter((difference) => Math.abs(difference) > tolerance);
  const observed = Math.abs(sum(values));
  if (values.length <= maxExactDifferences)
    return { p: exactPairedP(values, observed), exact: true };
  // One random byte chooses the signs of eight pairs.
  const tables = new Float64Array(256 * Math.ceil(values.length / 8));
  for (let at = 0; at < values.length; at += 8)
    tables.set(signedSums(Array.from({ length: 8 }, (_, next) => values[at + next] ?? 0)), 32 * at);
  function rearranged(random: () => number): number {
    let total = 0;
    for (let start = 0; start < tables.length; start += 256)
      total += tables[start + Math.floor(random() * 256)] as number;
    return Math.abs(total);
  }
  return { p: permutationP(observed, rearranged, options), exact: false };
}

/** The chance of at least that many heads from a fair coin. Logarithms keep long runs finite. */
export function signTest(heads: number, tosses: number): number {
  let [tail, logChance] = [0, -tosses * Math.LN2];
  for (let count = tosses; count >= heads; count--) {
    tail += Math.exp(logChance);
    logChance += Math.log(count / (tosses - count + 1));
  }
  return tail;
}

/** Holm's step-down adjustment. A test that could not be made is no part of the family. */
export function adjustByHolm(values: readonly (number | null)[]): (number | null)[] {
  const order = values.flatMap((p, at) => (p === null ? [] : { p, at })).sort((a, b) => a.p - b.p);
  const adjusted = [...values];
  let most = 0;
  for (const [rank, { p, at }] of order.entries())
    adjusted[at] = most = Math.min(1, Math.max(most, p * (order.length - rank)));
  return adjusted;
}

/**
 * Gaffke's one-sided p for "the mean is below `limit`", of values that cannot exceed `most`. It
 * weighs the values at random, together with one more at `most` that stands for what the sample may
 * have missed. So a few values that happen to agree prove little, where a bootstrap or a shifted
 * sign test would take them for certainty. On zeros and ones it is the exact binomial test.
 */
export function meanBelowP(
  values: readonly number[],
  { limit, most }: { limit: number; most: number },
  options?: Resampling,
): number {
  const gaps = Float64Array.from([...values, most], (value) => value - limit);
  function weighted(random: () => number): number {
    let total = 0;
    for (const gap of gaps) total -= gap * Math.log(1 - random());
    return total;
  }
  return permutationP(0, weighted, options);
}

/** Ranks less their mean. Ties share theirs, even when rounding has parted them. */
const centredRanks = (values: readonly number[]): number[] =>
  values.map(
    (value) =>
      sum(
        values.map((other) => (Math.abs(value - other) > tolerance ? Math.sign(value - other) : 0)),
      ) / 2,
  );

const product = (a: number[], b: number[]) => sum(a.map((value, at) => value * (b[at] as number)));

const mostExact = 10;

function exactP(x: number[], given: number[], bar: number): number {
  const y = [...given];
  let [all, reaching] = [0, 0];
  (function place(at: number, total: number): void {
    if (at === y.length) {
      all++;
      if (Math.abs(total) >= bar) reaching++;
    }
    const held = y[at] as number;
    for (let other = at; other < y.length; other++) {
      const chosen = y[other] as number;
      y[other] = held;
      place(at + 1, total + (x[at] as number) * chosen);
      y[other] = chosen;
    }
  })(0, 0);
  return reaching / all;
}

/** Spearman's ρ with a two-sided permutation p. Null for under three points, or a constant side. */
export function spearman(
  points: readonly (readonly [number, number])[],
  options?: Resampling,
): (TestResult & { rho: number; n: number }) | null {
  const [x, y] = [0, 1].map((side) =>
    centredRanks(points.map((point) => point[side] as number)),
  ) as [number[], number[]];
  const spread = Math.sqrt(product(x, x) * product(y, y));
  if (points.length < 3 || !spread) return null;
  const observed = Math.abs(product(x, y));
  const exact = points.length <= mostExact;
  const p = exact
    ? exactP(x, y, observed - tolerance)
    : permutationP(observed, (random) => Math.abs(product(x, shuffled(y, random))), options);
  return { rho: product(x, y) / spread, p, exact, n: points.length };
}

/** An effect, such as a difference of two rates. A cluster has at most one for each group. */
export interface Effect {
  cluster: string;
  group: string;
  value: number;
}

export interface Interaction {
  /** Null, as p is, when no cluster has two groups. */
  statistic: number | null;
  p: number | null;
  /** The clusters with two groups or more. The others cannot tell groups apart. */
  clusters: number;
}

/**
 * Tests whether an effect varies between groups, by shuffling the groups within each cluster. Only
 * the groups that a cluster has change places, so a cluster's own effect is never taken for a
 * group's. Each group's squared sum is divided by its sum of squares, or else a group that is merely
 * noisier than the rest would look different.
 */
export function interactionTest(effects: readonly Effect[], options?: Resampling): Interaction {
  const names = [...new Set(effects.map(({ group }) => group))].sort();
  const clusters = sortedGroups(effects, ({ cluster }) => cluster)
    .filter(({ length }) => length > 1)
    .map((unsorted) => {
      const own = sortedGroups(unsorted, ({ group }) => group).flat();
      const centre = sum(own.map(({ value }) => value)) / own.length;
      return {
        groups: own.map(({ group }) => names.indexOf(group)),
        residuals: own.map(({ value }) => value - centre),
      };
    });
  if (!clusters.length) return { statistic: null, p: null, clusters: 0 };

  const varied = clusters.filter(({ residuals }) =>
    residuals.some((residual) => Math.abs(residual) > tolerance),
  );
  const given = Int32Array.from(varied.flatMap(({ groups }) => groups));
  const residuals = Float64Array.from(varied.flatMap((cluster) => cluster.residuals));
  const sizes = Int32Array.from(varied, ({ groups }) => groups.length);
  const [totals, squares] = [new Float64Array(names.length), new Float64Array(names.length)];

  function statisticOf(groups: Int32Array): number {
    totals.fill(0);
    squares.fill(0);
    for (let at = 0; at < groups.length; at++) {
      const group = groups[at] as number;
      const residual = residuals[at] as number;
      (totals[group] as number) += residual;
      (squares[group] as number) += residual * residual;
    }
    return squares.reduce(
      (all, own, group) => all + (own > tolerance ? (totals[group] as number) ** 2 / own : 0),
      0,
    );
  }

  const groups = new Int32Array(given.length);
  function rearranged(random: () => number): number {
    groups.set(given);
    for (let cluster = 0, start = 0; cluster < sizes.length; cluster++) {
      const size = sizes[cluster] as number;
      shuffle(groups, random, start, size);
      start += size;
    }
    return statisticOf(groups);
  }

  const statistic = statisticOf(given);
  const p = permutationP(statistic, rearranged, options);
  return { statistic, p, clusters: clusters.length };
}
