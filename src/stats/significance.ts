// Significance tests. Each gives a p-value: the chance of a result at least as extreme as the observed
// one if there were no real effect. Most are permutation tests, which find that chance by rearranging
// the data in the ways that would make no difference if there were no effect.
import { sortedGroups } from '../platform/collections.js';
import {
  seededRandom,
  shuffled,
  withResamplingDefaults,
  type Random,
  type Resampling,
} from './random.js';
import { dotProduct, sum, tolerance } from './summary.js';

interface TestResult {
  p: number;
  /** True if every rearrangement was counted, rather than a random sample of them. */
  exact: boolean;
}

/** Results often tie with the observed one, and a tie must count even if it was rounded differently. */
const allowForRounding = (observed: number): number =>
  observed - tolerance * Math.max(1, Math.abs(observed));

/**
 * The share of random rearrangements whose statistic is at least the observed one. The real data
 * counts as one rearrangement, so p is never 0. For a two-sided test, pass absolute values.
 */
export function permutationP(
  observed: number,
  drawStatistic: (random: Random) => number,
  options?: Resampling,
): number {
  const { seed, resamples } = withResamplingDefaults(options);
  const random = seededRandom(seed);
  const threshold = allowForRounding(observed);
  let extreme = 0;
  for (let round = 0; round < resamples; round++) if (drawStatistic(random) >= threshold) extreme++;
  return (extreme + 1) / (resamples + 1);
}

/** Lists the sum of the values under every choice of their signs: [a, b] gives ±a ±b. */
function listSignedSums(values: readonly number[]): Float64Array {
  const sums = new Float64Array(2 ** values.length);
  for (const [at, value] of values.entries()) {
    const filled = 2 ** at;
    for (let choice = 0; choice < filled; choice++) {
      sums[filled + choice] = (sums[choice] as number) - value;
      (sums[choice] as number) += value;
    }
  }
  return sums;
}

/** Counts all 2ⁿ choices of signs without listing them, by combining the sorted sums of two halves. */
function computeExactPairedP(values: number[], observed: number): number {
  const threshold = allowForRounding(observed);
  if (threshold <= 0) return 1;
  const half = Math.floor(values.length / 2);
  const leftSums = listSignedSums(values.slice(0, half)).sort();
  const rightSums = listSignedSums(values.slice(half)).sort();
  let extreme = 0;
  let firstExtreme = rightSums.length;
  for (const left of leftSums) {
    while (firstExtreme > 0 && left + (rightSums[firstExtreme - 1] as number) >= threshold)
      firstExtreme--;
    extreme += rightSums.length - firstExtreme;
  }
  return (2 * extreme) / 2 ** values.length;
}

const maxExactDifferences = 24;

/**
 * Tests whether two sides differ, given each unit's difference between them. If the sides were alike,
 * each difference could just as well have had the opposite sign, so the test flips signs. It is two-sided.
 */
export function pairedTest(differences: readonly number[], options?: Resampling): TestResult {
  const values = differences.filter((difference) => Math.abs(difference) > tolerance);
  const observed = Math.abs(sum(values));
  if (values.length <= maxExactDifferences)
    return { p: computeExactPairedP(values, observed), exact: true };
  // One random number chooses the signs of eight differences, from a table of their 256 sums.
  const tables: Float64Array[] = [];
  for (let start = 0; start < values.length; start += 8)
    tables.push(listSignedSums(Array.from({ length: 8 }, (_, at) => values[start + at] ?? 0)));
  function drawSum(random: Random): number {
    let total = 0;
    for (const table of tables) total += table[Math.floor(random() * table.length)] as number;
    return Math.abs(total);
  }
  return { p: permutationP(observed, drawSum, options), exact: false };
}

/** The chance of at least this many heads from a fair coin. Logarithms avoid underflow in long runs. */
export function signTest(heads: number, tosses: number): number {
  let p = 0;
  let logChance = -tosses * Math.LN2;
  for (let count = tosses; count >= heads; count--) {
    p += Math.exp(logChance);
    logChance += Math.log(count / (tosses - count + 1));
  }
  return p;
}

/**
 * Gaffke's one-sided test of the claim "the mean is below `limit`", for values that cannot exceed
 * `most`. It weights the values at random, together with an imaginary value at `most` that stands for
 * what the sample may have missed. A few values that happen to agree therefore prove little. On zeros
 * and ones, this is the exact binomial test.
 */
export function meanBelowP(
  values: readonly number[],
  { limit, most }: { limit: number; most: number },
  options?: Resampling,
): number {
  const gaps = Float64Array.from([...values, most], (value) => value - limit);
  function drawWeightedGap(random: Random): number {
    let total = 0;
    for (const gap of gaps) total += gap * -Math.log(1 - random());
    return total;
  }
  return permutationP(0, drawWeightedGap, options);
}

/**
 * Holm's adjustment for making several tests at once. Among many tests, some p is small by luck, so
 * the smallest of n is multiplied by n, the next by n − 1, and so on. A null p is not counted.
 */
export function adjustByHolm(pValues: readonly (number | null)[]): (number | null)[] {
  const smallestFirst = pValues
    .flatMap((p, at) => (p === null ? [] : [{ p, at }]))
    .sort((a, b) => a.p - b.p);
  const adjusted = [...pValues];
  let highest = 0;
  for (const [rank, { p, at }] of smallestFirst.entries()) {
    highest = Math.min(1, Math.max(highest, p * (smallestFirst.length - rank)));
    adjusted[at] = highest;
  }
  return adjusted;
}

/** Replaces each value by its rank minus the mean rank. Values that tie share a rank. */
function toCentredRanks(values: readonly number[]): number[] {
  const compare = (a: number, b: number) => (Math.abs(a - b) > tolerance ? Math.sign(a - b) : 0);
  return values.map((value) => sum(values.map((other) => compare(value, other))) / 2);
}

/** The share of all orders of `y` whose dot product with `x` is at least `threshold` in size. */
function computeExactSpearmanP(x: number[], y: number[], threshold: number): number {
  const unused = [...y];
  let all = 0;
  let extreme = 0;
  function tryOrders(at: number, product: number): void {
    if (at === unused.length) {
      all++;
      if (Math.abs(product) >= threshold) extreme++;
      return;
    }
    // The values from `at` onwards are still unused, and each takes its turn at position `at`.
    for (let other = at; other < unused.length; other++) {
      const chosen = unused[other] as number;
      unused[other] = unused[at] as number;
      tryOrders(at + 1, product + (x[at] as number) * chosen);
      unused[other] = chosen;
    }
  }
  tryOrders(0, 0);
  return extreme / all;
}

const maxExactPoints = 10;

/**
 * Spearman's ρ says how alike two rankings are, from −1 (reversed) to 1 (the same). Its p is two-sided.
 * The result is null for fewer than three points, or if either coordinate is constant.
 */
export function spearman(
  points: readonly (readonly [number, number])[],
  options?: Resampling,
): (TestResult & { rho: number; n: number }) | null {
  const x = toCentredRanks(points.map((point) => point[0]));
  const y = toCentredRanks(points.map((point) => point[1]));
  const spread = Math.sqrt(dotProduct(x, x) * dotProduct(y, y));
  if (points.length < 3 || !spread) return null;
  const observed = Math.abs(dotProduct(x, y));
  const exact = points.length <= maxExactPoints;
  const p = exact
    ? computeExactSpearmanP(x, y, observed - tolerance)
    : permutationP(observed, (random) => Math.abs(dotProduct(x, shuffled(y, random))), options);
  return { rho: dotProduct(x, y) / spread, p, exact, n: points.length };
}

/** An effect, such as the difference between two rates. A cluster has at most one for each group. */
interface Effect {
  cluster: string;
  group: string;
  value: number;
}

export interface Interaction {
  /** The statistic and p are null when no cluster has two groups. */
  statistic: number | null;
  p: number | null;
  /** The number of clusters with at least two groups. Other clusters cannot tell groups apart. */
  clusters: number;
}

/**
 * Tests whether an effect is larger in some groups than in others, by shuffling the group labels
 * within each cluster. A cluster that is unusual as a whole is thus never mistaken for an unusual group.
 */
export function interactionTest(effects: readonly Effect[], options?: Resampling): Interaction {
  const groupNames = [...new Set(effects.map(({ group }) => group))].sort();
  const clusters = sortedGroups(effects, ({ cluster }) => cluster)
    .filter(({ length }) => length > 1)
    .map((unsorted) => {
      const sorted = sortedGroups(unsorted, ({ group }) => group).flat();
      const centre = sum(sorted.map(({ value }) => value)) / sorted.length;
      return {
        groups: sorted.map(({ group }) => groupNames.indexOf(group)),
        residuals: sorted.map(({ value }) => value - centre),
      };
    });
  if (!clusters.length) return { statistic: null, p: null, clusters: 0 };
  const varied = clusters.filter(({ residuals }) =>
    residuals.some((residual) => Math.abs(residual) > tolerance),
  );

  function computeStatistic(arrange: (groups: number[]) => number[]): number {
    const totals = groupNames.map(() => ({ sum: 0, squares: 0 }));
    for (const { groups, residuals } of varied) {
      arrange(groups).forEach((group, at) => {
        const total = totals[group] as (typeof totals)[number];
        const residual = residuals[at] as number;
        total.sum += residual;
        total.squares += residual * residual;
      });
    }
    // Dividing by the squares keeps a group that is merely noisier than the rest from looking different.
    return sum(totals.map(({ sum, squares }) => (squares > tolerance ? sum ** 2 / squares : 0)));
  }

  const statistic = computeStatistic((groups) => groups);
  const drawStatistic = (random: Random) => computeStatistic((groups) => shuffled(groups, random));
  const p = permutationP(statistic, drawStatistic, options);
  return { statistic, p, clusters: clusters.length };
}
