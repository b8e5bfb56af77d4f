// The difference between two agents in each rate, with its intervals, bounds and test.
import { sortedGroups } from '../../platform/collections.js';
import { estimate, meanMeasure, type ColumnTotal, type Measure } from '../../stats/bootstrap.js';
import type { Interval } from '../../stats/intervals.js';
import type { Resampling } from '../../stats/random.js';
import { pairedTest, permutationP } from '../../stats/significance.js';
import { mean, sum } from '../../stats/summary.js';
import { fillGaps, findErExtremes, toRange, type Extreme } from '../bounds.js';
import { toIntervals, type Intervals } from '../rates.js';
import {
  computeRate,
  pairKey,
  repositoryKey,
  sumTotals,
  type AgentPair,
  type ClusterKey,
  type MainRate,
} from '../totals.js';

export const sideNames = ['baseline', 'candidate'] as const;
export type SideName = (typeof sideNames)[number];

/** The episodes of both agents on one pair. A pair has several matches if a side is several agents. */
export type Match = { pair: string } & Record<SideName, AgentPair>;

/** A match with the value of one rate for the baseline (`from`) and for the candidate (`to`). */
export type Change = Match & { from: number; to: number };

/** These rates are a mean over pairs. ER is a ratio of two such means. */
type MeanRate = Exclude<MainRate, 'er'>;

export interface Difference extends Intervals {
  /** How many pairs have this rate for both agents. The other figures are over those pairs. */
  pairs: number;
  baseline: number | null;
  candidate: number | null;
  /** The candidate's rate minus the baseline's. */
  difference: number | null;
  /** What the difference could be, over all matched pairs, if no result were missing. */
  bounds: Interval | null;
  /** How many resamples left an agent without an ER. `ci` leaves them out. */
  undefined_resamples: number;
  /** The two-sided, unadjusted p-value from swapping the agents within pairs. */
  p: number | null;
  p_exact: boolean;
}

/** Leaves out the matches in which either agent lacks the rate. */
export const listChanges = (matches: readonly Match[], rate: MeanRate): Change[] =>
  matches.flatMap((match) => {
    const from = computeRate(rate, match.baseline.totals);
    const to = computeRate(rate, match.candidate.totals);
    return from === null || to === null ? [] : { ...match, from, to };
  });

export const listSteps = (changes: readonly Change[]) => changes.map(({ from, to }) => to - from);

/** Puts the candidate's missing results at one extreme, and the baseline's at the other. */
export const fillMatches = (matches: readonly Match[], extreme: Extreme): Match[] =>
  matches.map(({ pair, baseline, candidate }) => ({
    pair,
    baseline: fillGaps(baseline, extreme === 'best' ? 'worst' : 'best'),
    candidate: fillGaps(candidate, extreme),
  }));

/** Gives the least and the greatest `b − a`. */
export const subtractRanges = (a: Interval | null, b: Interval | null): Interval | null =>
  a && b && [b[0] - a[1], b[1] - a[0]];

/** The difference's least and greatest value, which are equal if no result is missing. */
export function findDifferenceExtremes(matches: readonly Match[], rate: MainRate): Interval | null {
  if (rate === 'er') {
    const findExtremes = (side: SideName) => findErExtremes(matches.map((match) => match[side]));
    return subtractRanges(findExtremes('baseline'), findExtremes('candidate'));
  }
  const computeAt = (extreme: Extreme) =>
    mean(listSteps(listChanges(fillMatches(matches, extreme), rate)));
  const [worst, best] = [computeAt('worst'), computeAt('best')];
  return worst === null || best === null ? null : [Math.min(worst, best), Math.max(worst, best)];
}

export function findDifferenceBounds(matches: readonly Match[], rate: MainRate): Interval | null {
  const extremes = findDifferenceExtremes(matches, rate);
  return extremes && toRange(...extremes);
}

/** A pair's matches are swapped together in a test, so their steps are added up. */
export const sumStepsByPair = (changes: readonly Change[]): number[] =>
  sortedGroups(changes, pairKey).map((ofPair) => sum(listSteps(ofPair)));

/** Prepares the difference in a rate for resampling. The clusters are pairs or repositories. */
export function toDifferenceMeasure(rate: MainRate, clusters: Change[][]): Measure {
  if (rate === 'er') return toErGapMeasure(clusters);
  const largestStep = rate === 'delta' ? 2 : 1;
  return meanMeasure(
    clusters.map((cluster) => [sum(listSteps(cluster)), cluster.length]),
    [-largestStep, largestStep],
  );
}

export function estimateDifference(
  changes: readonly Change[],
  toMeasure: (clusters: Change[][]) => Measure,
  resampling: Resampling,
) {
  const resample = (key: ClusterKey) => estimate(toMeasure(sortedGroups(changes, key)), resampling);
  const overPairs = resample(pairKey);
  return {
    difference: overPairs.value,
    ...toIntervals('', overPairs, resample(repositoryKey)),
    undefined_resamples: overPairs.undefined_resamples,
  };
}

export function compareRate(matches: Match[], rate: MainRate, resampling: Resampling): Difference {
  if (rate === 'er') return compareEr(matches, resampling);
  const changes = listChanges(matches, rate);
  const steps = sumStepsByPair(changes);
  const test = steps.length ? pairedTest(steps, resampling) : undefined;
  const toMeasure = (clusters: Change[][]) => toDifferenceMeasure(rate, clusters);
  return {
    pairs: steps.length,
    baseline: mean(changes.map(({ from }) => from)),
    candidate: mean(changes.map(({ to }) => to)),
    ...estimateDifference(changes, toMeasure, resampling),
    bounds: findDifferenceBounds(matches, rate),
    p: test?.p ?? null,
    p_exact: test?.exact ?? false,
  };
}

type ExcessSums = [
  baselinePlus: number,
  baselineMinus: number,
  candidatePlus: number,
  candidateMinus: number,
];

function sumExcess(matches: readonly Match[]): ExcessSums {
  const baseline = sumTotals(matches.map((match) => match.baseline));
  const candidate = sumTotals(matches.map((match) => match.candidate));
  return [baseline.pairedPlus, baseline.pairedMinus, candidate.pairedPlus, candidate.pairedMinus];
}

/** Computes the candidate's ER minus the baseline's, from the columns of `ExcessSums`. */
const computeErGap = (total: ColumnTotal): number | null =>
  total(1) && total(3) ? total(0) / total(1) - total(2) / total(3) : null;

function toErGapMeasure(clusters: Change[][]): Measure {
  const tallies = clusters.map(sumExcess);
  return {
    tallies,
    statistic: computeErGap,
    sizes: clusters.map(({ length }) => length),
    // In the extreme pairs, one agent has excess on E+ only, and the other agent on E− only.
    extremes: [
      [1, 0, 0, 1],
      [0, 1, 1, 0],
    ],
    parts: [0, 1, 2, 3].map((column) =>
      clusters.map(({ length }, at) => [tallies[at]?.[column] as number, length]),
    ),
  };
}

/** Swaps the agents in a random half of the pairs, and gives the size of the gap in ER. */
function drawSwappedGap(pairs: readonly ExcessSums[], random: () => number): number {
  const sums: ExcessSums = [0, 0, 0, 0];
  for (const pair of pairs) {
    // Shifting the four columns by two puts each agent's sums in the other agent's place.
    const shift = random() < 0.5 ? 0 : 2;
    for (let at = 0; at < 4; at++) (sums[at] as number) += pair[(at + shift) % 4] as number;
  }
  // A swap that leaves an agent without an ER counts as extreme, which can only raise p.
  return Math.abs(computeErGap((column) => sums[column] as number) ?? Infinity);
}

function compareEr(matches: readonly Match[], resampling: Resampling): Difference {
  const complete = listChanges(matches, 'delta');
  const computeEr = (side: SideName) =>
    computeRate('er', sumTotals(complete.map((match) => match[side])));
  const estimated = estimateDifference(complete, toErGapMeasure, resampling);
  const gap = estimated.difference;
  const pairs = sortedGroups(complete, pairKey).map(sumExcess);
  const drawGap = (random: () => number) => drawSwappedGap(pairs, random);
  return {
    pairs: pairs.length,
    baseline: computeEr('baseline'),
    candidate: computeEr('candidate'),
    ...estimated,
    bounds: findDifferenceBounds(matches, 'er'),
    p: gap === null ? null : permutationP(Math.abs(gap), drawGap, resampling),
    p_exact: false,
  };
}
