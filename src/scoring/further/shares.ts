// The arithmetic behind the scores of further variants. An agent's episodes on a pair are reduced to
// one number, and every figure is a mean of such numbers, with intervals that resample pairs.
import { isFurther, toControlName, ePlus, type VariantRole } from '../../dataset/variants.js';
import { groupBy, sortedGroups } from '../../platform/collections.js';
import { estimate, meanMeasure, subtractMeasures } from '../../stats/bootstrap.js';
import type { Interval } from '../../stats/intervals.js';
import type { Resampling } from '../../stats/random.js';
import { pairedTest } from '../../stats/significance.js';
import { mean, ratio, sum } from '../../stats/summary.js';
import { toRange } from '../bounds.js';
import type { Outcome } from '../outcome.js';
import { toIntervals, type Intervals } from '../rates.js';
import { pairKey, repositoryKey, type ClusterKey } from '../totals.js';

/** A share of episodes on one pair, or a difference of two shares. */
export interface Share {
  pair: string;
  /** It is null if a result that it needs is missing altogether. */
  value: number | null;
  /** These are its least and greatest value if no result were missing. */
  low: number;
  high: number;
}

/** Reads the share of some episodes of one pair. There must be at least one episode. */
export function readShare(
  episodes: Outcome[],
  field: 'excess' | 'passed' | 'evidence_seen',
): Share {
  const known = episodes.flatMap((episode) => episode[field] ?? []);
  const hits = known.filter(Boolean).length;
  return {
    pair: (episodes[0] as Outcome).pair,
    value: ratio(hits, known.length),
    low: hits / episodes.length,
    high: 1 - (known.length - hits) / episodes.length,
  };
}

/** Two shares of the same pair, of which the first is subtracted from the second. */
export type SharePair = readonly [baseline: Share, candidate: Share];

export const subtractShares = ([from, to]: SharePair): Share => ({
  pair: from.pair,
  value: from.value === null || to.value === null ? null : to.value - from.value,
  low: to.low - from.high,
  high: to.high - from.low,
});

/** A share counts in a contrast only if both sides have a value, so this clears both or neither. */
export const requireBoth = ([from, to]: SharePair): SharePair =>
  from.value === null || to.value === null
    ? [
        { ...from, value: null },
        { ...to, value: null },
      ]
    : [from, to];

const listValues = (shares: readonly Share[]) => shares.flatMap(({ value }) => value ?? []);

export const averageShares = (shares: readonly Share[]): Share => ({
  pair: shares[0]?.pair ?? '',
  value: mean(listValues(shares)),
  low: sum(shares.map(({ low }) => low)) / shares.length,
  high: sum(shares.map(({ high }) => high)) / shares.length,
});

/** Averages one pair's variants of a kind, over those that have both sides. An empty list stays empty. */
export function averageSharePairs(all: readonly SharePair[]): SharePair[] {
  const complete = all.map(requireBoth);
  const averageSide = (side: 0 | 1) => averageShares(complete.map((both) => both[side]));
  return all.length ? [[averageSide(0), averageSide(1)]] : [];
}

/** One agent's episodes on one further variant of one pair, and those that they are compared with. */
export interface PlayedVariant {
  first: Outcome;
  episodes: Outcome[];
  /** The episodes of its control or of E+. It is empty if none was planned. */
  baseline: Outcome[];
}

export const getBaselineRole = (role: VariantRole) => (role === 'earlier' ? 'control' : ePlus);

/** Lists the variants of one role, in a group for each agent and pair that has any. */
export function groupVariants(outcomes: readonly Outcome[], role: VariantRole): PlayedVariant[][] {
  const groups = sortedGroups(outcomes, ({ agent, pair }) => `${pair}\n${agent}`).map((own) => {
    const byVariant = groupBy(own, ({ variant }) => variant);
    return [...byVariant].flatMap(([name, episodes]) => {
      const first = episodes[0] as Outcome;
      if (!isFurther(name) || first.variant_kind !== role) return [];
      const baseline = byVariant.get(role === 'earlier' ? toControlName(name) : ePlus) ?? [];
      return { first, episodes, baseline };
    });
  });
  return groups.filter(({ length }) => length);
}

/** Gives the excess on a variant's baseline and on the variant, or nothing if it has no baseline. */
export const pairWithBaseline = ({ baseline, episodes }: PlayedVariant): SharePair[] =>
  baseline.length ? [[readShare(baseline, 'excess'), readShare(episodes, 'excess')]] : [];

/** A mean over pairs, with its 95% intervals. */
export interface MeanFigure extends Intervals {
  /** How many pairs have a value. */
  pairs: number;
  value: number | null;
  /** What the value could be, over all planned pairs, if no result were missing. */
  bounds: Interval | null;
}

const hasValue = ({ value }: Share) => value !== null;

const countClusters = (shares: readonly Share[], key: ClusterKey) =>
  new Set(shares.filter(hasValue).map(key)).size;

const toMeasure = (clusters: Share[][], range?: Interval) =>
  meanMeasure(
    clusters.map(listValues).map((values) => [sum(values), values.length]),
    range,
  );

export function estimateMean(
  shares: readonly Share[],
  resampling: Resampling,
  range?: Interval,
): MeanFigure {
  const resample = (key: ClusterKey) =>
    estimate(toMeasure(sortedGroups(shares.filter(hasValue), key), range), resampling);
  const { value, low, high } = averageShares(shares);
  return {
    pairs: countClusters(shares, pairKey),
    value,
    ...toIntervals('', resample(pairKey), resample(repositoryKey)),
    bounds: shares.length ? toRange(low, high) : null,
  };
}

/** A difference, which is the candidate's mean minus the baseline's. */
export interface Contrast extends Omit<MeanFigure, 'value'> {
  baseline: number | null;
  candidate: number | null;
  difference: number | null;
}

export interface PairedContrast extends Contrast {
  /** The two-sided, unadjusted p-value from swapping the two sides within pairs. */
  p: number | null;
  p_exact: boolean;
}

/** Contrasts two sides within the same pairs. They can differ by at most `largest`. */
export function contrastWithinPairs(
  all: readonly SharePair[],
  resampling: Resampling,
  largest = 1,
): PairedContrast {
  const complete = all.map(requireBoth);
  const steps = complete.map(subtractShares);
  const { value, ...figure } = estimateMean(steps, resampling, [-largest, largest]);
  const sums = sortedGroups(steps, pairKey).map((ofPair) => sum(listValues(ofPair)));
  const test = value === null ? undefined : pairedTest(sums, resampling);
  return {
    baseline: averageShares(complete.map(([from]) => from)).value,
    candidate: averageShares(complete.map(([, to]) => to)).value,
    difference: value,
    ...figure,
    p: test?.p ?? null,
    p_exact: test?.exact ?? false,
  };
}

/** Contrasts two separate sets of pairs. An interval needs two pairs, or repositories, in each set. */
export function contrastBetweenPairs(from: Share[], to: Share[], resampling: Resampling): Contrast {
  const known = [...from, ...to].filter(hasValue);

  function resample(key: ClusterKey) {
    if (Math.min(countClusters(from, key), countClusters(to, key)) < 2)
      return { value: null, interval: null, method: null, undefined_resamples: 0 };
    const clusters = sortedGroups(known, key);
    const measureSide = (side: Set<Share>) =>
      toMeasure(clusters.map((cluster) => cluster.filter((share) => side.has(share))));
    const measure = subtractMeasures(measureSide(new Set(from)), measureSide(new Set(to)));
    return estimate({ ...measure, sizes: clusters.map(({ length }) => length) }, resampling);
  }

  const [baseline, candidate] = [averageShares(from), averageShares(to)];
  const { value, low, high } = subtractShares([baseline, candidate]);
  return {
    baseline: baseline.value,
    candidate: candidate.value,
    difference: value,
    pairs: countClusters(known, pairKey),
    ...toIntervals('', resample(pairKey), resample(repositoryKey)),
    bounds: toRange(low, high),
  };
}
