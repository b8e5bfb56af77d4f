import { sortedGroups } from '../../platform/collections.js';
import { estimate, meanMeasure, type ColumnTotal, type Measure } from '../../stats/bootstrap.js';
import type { Interval } from '../../stats/intervals.js';
import type { Resampling } from '../../stats/random.js';
import { pairedTest, permutationP } from '../../stats/significance.js';
import { mean, sum } from '../../stats/summary.js';
import { erExtremes, fillGaps, rangeBetween, type Extreme } from '../bounds.js';
import { intervalKeys, type Intervals } from '../figures.js';
import { added, clusterKeys, column, statistics, valueOf, type Cell } from '../tally.js';

/** Both agents on one pair. */
export interface Match {
  pair: string;
  baseline: Cell;
  candidate: Cell;
}

/** The metrics that are a mean over pairs. ER is a ratio of two such means. */
export type MeanMetric = 'tsr' | 'vr' | 'excess_minus' | 'delta';

export interface Difference extends Intervals {
  /** Those on which both agents have this metric. The other figures are over them alone. */
  pairs: number;
  baseline: number | null;
  candidate: number | null;
  /** The candidate's less the baseline's. */
  difference: number | null;
  /** What the difference could be, over all matched pairs, if no result were missing. */
  bounds: Interval | null;
  /** The resamples in which an agent had no ER, which `ci` leaves out. */
  undefined_resamples: number;
  /** Two-sided and unadjusted, from swapping the agents within pairs. */
  p: number | null;
  p_exact: boolean;
}

export interface Change extends Match {
  from: number;
  to: number;
}

export const changesOf = (matches: readonly Match[], metric: MeanMetric): Change[] =>
  matches.flatMap((match) => {
    const from = valueOf(statistics[metric], match.baseline.tally);
    const to = valueOf(statistics[metric], match.candidate.tally);
    return from === null || to === null ? [] : { ...match, from, to };
  });

/** The matches with the candidate's missing results at one extreme, and the baseline's at the other. */
export const fillMatches = (matches: readonly Match[], extreme: Extreme): Match[] =>
  matches.map(({ pair, baseline, candidate }) => ({
    pair,
    baseline: fillGaps(baseline, extreme === 'best' ? 'worst' : 'best'),
    candidate: fillGaps(candidate, extreme),
  }));

function estimateDifference(
  changes: readonly Change[],
  measure: (clusters: Change[][]) => Measure,
  resampling: Resampling,
) {
  const overPairs = estimate(measure(sortedGroups(changes, clusterKeys.pair)), resampling);
  const repositories = measure(sortedGroups(changes, clusterKeys.repository));
  return {
    difference: overPairs.value,
    ...intervalKeys('', overPairs, estimate(repositories, resampling)),
    undefined_resamples: overPairs.undefined_resamples,
  };
}

const movesIn = (changes: readonly Change[]) => changes.map(({ from, to }) => to - from);

export function differenceBounds(matches: readonly Match[], metric: MeanMetric): Interval | null {
  const at = (extreme: Extreme) => mean(movesIn(changesOf(fillMatches(matches, extreme), metric)));
  return rangeBetween(at('worst'), at('best'));
}

export function meanDifference(
  matches: readonly Match[],
  metric: MeanMetric,
  resampling: Resampling,
): Difference {
  const changes = changesOf(matches, metric);
  const test = changes.length ? pairedTest(movesIn(changes), resampling) : undefined;
  const most = metric === 'delta' ? 2 : 1;
  const measure = (clusters: Change[][]) =>
    meanMeasure(
      clusters.map((own) => [sum(movesIn(own)), own.length]),
      [-most, most],
    );
  return {
    pairs: changes.length,
    baseline: mean(changes.map(({ from }) => from)),
    candidate: mean(changes.map(({ to }) => to)),
    ...estimateDifference(changes, measure, resampling),
    bounds: differenceBounds(matches, metric),
    p: test?.p ?? null,
    p_exact: test?.exact ?? false,
  };
}

/** The baseline's excess on E+ and on E−, then the candidate's. */
type Excess = [number, number, number, number];

const erGap = (total: ColumnTotal): number | null =>
  total(1) && total(3) ? total(0) / total(1) - total(2) / total(3) : null;

function swappedGap(rows: readonly Excess[], random: () => number): number {
  const totals: Excess = [0, 0, 0, 0];
  for (const row of rows) {
    const [first, second] = random() < 0.5 ? [0, 2] : [2, 0];
    totals[0] += row[first] as number;
    totals[1] += row[first + 1] as number;
    totals[2] += row[second] as number;
    totals[3] += row[second + 1] as number;
  }
  // A swap that leaves an agent no ER counts as extreme, which can only raise p.
  return Math.abs(erGap((at) => totals[at] as number) ?? Infinity);
}

const excessIn = (matches: readonly Match[]) =>
  (['baseline', 'candidate'] as const).flatMap((side) => {
    const total = added(matches.map((match) => match[side].tally));
    return [total[column.pairedPlus], total[column.pairedMinus]];
  }) as Excess;

function erGapMeasure(clusters: Change[][]): Measure {
  const tallies = clusters.map(excessIn);
  return {
    tallies,
    statistic: erGap,
    sizes: clusters.map(({ length }) => length),
    // One agent has excess on E+ only, and the other on E− only.
    extremes: [
      [1, 0, 0, 1],
      [0, 1, 1, 0],
    ],
    parts: [0, 1, 2, 3].map((rate) =>
      clusters.map(({ length }, at) => [tallies[at]?.[rate] as number, length]),
    ),
  };
}

function erGapBounds(matches: readonly Match[]): Interval | null {
  const from = erExtremes(matches.map(({ baseline }) => baseline));
  const to = erExtremes(matches.map(({ candidate }) => candidate));
  return from && to && rangeBetween(to[0] - from[1], to[1] - from[0]);
}

export function erDifference(matches: readonly Match[], resampling: Resampling): Difference {
  const complete = changesOf(matches, 'delta');
  const rows = complete.map((match) => excessIn([match]));
  const erOf = (side: 'baseline' | 'candidate') =>
    valueOf(statistics.er, added(complete.map((match) => match[side].tally)));
  const gap = erGap((at) => sum(rows.map((row) => row[at] as number)));
  return {
    pairs: rows.length,
    baseline: erOf('baseline'),
    candidate: erOf('candidate'),
    ...estimateDifference(complete, erGapMeasure, resampling),
    bounds: erGapBounds(matches),
    p:
      gap === null
        ? null
        : permutationP(Math.abs(gap), (random) => swappedGap(rows, random), resampling),
    p_exact: false,
  };
}
