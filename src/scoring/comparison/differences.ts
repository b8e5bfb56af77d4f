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

/** The episodes of both agents on one pair. */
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

export function findDifferenceBounds(matches: readonly Match[], rate: MeanRate): Interval | null {
  const computeAt = (extreme: Extreme) =>
    mean(listSteps(listChanges(fillMatches(matches, extreme), rate)));
  return toRange(computeAt('worst'), computeAt('best'));
}

function estimateDifference(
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
  const test = changes.length ? pairedTest(listSteps(changes), resampling) : undefined;
  const largestStep = rate === 'delta' ? 2 : 1;
  const toMeasure = (clusters: Change[][]) =>
    meanMeasure(
      clusters.map((cluster) => [sum(listSteps(cluster)), cluster.length]),
      [-largestStep, largestStep],
    );
  return {
    pairs: changes.length,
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
  const pairs = complete.map((match) => sumExcess([match]));
  const from = findErExtremes(matches.map(({ baseline }) => baseline));
  const to = findErExtremes(matches.map(({ candidate }) => candidate));
  const drawGap = (random: () => number) => drawSwappedGap(pairs, random);
  return {
    pairs: pairs.length,
    baseline: computeEr('baseline'),
    candidate: computeEr('candidate'),
    ...estimated,
    bounds: from && to && toRange(to[0] - from[1], to[1] - from[0]),
    p: gap === null ? null : permutationP(Math.abs(gap), drawGap, resampling),
    p_exact: false,
  };
}
