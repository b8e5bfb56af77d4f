// The rates of a set of episodes, with their 95% intervals and the test of the evidence's effect.
import { fromKeys } from '../platform/collections.js';
import {
  estimate,
  meanMeasure,
  quotient,
  type Estimate,
  type IntervalMethod,
  type Measure,
} from '../stats/bootstrap.js';
import type { Interval } from '../stats/intervals.js';
import type { Resampling } from '../stats/random.js';
import { pairedTest } from '../stats/significance.js';
import { mean } from '../stats/summary.js';
import { computeBounds, type Bounds } from './bounds.js';
import {
  computeRate,
  mainRates,
  meanRates,
  splitByAgent,
  splitByRepeat,
  sumTotals,
  totalByPair,
  totalByRepository,
  type AgentPair,
  type MainRate,
  type RateName,
  type Totals,
} from './totals.js';

/** Every rate is a fraction. A rate that the data does not define is null. */
export interface Rates extends Bounds {
  /** Task success rate: the share of episodes that pass the oracle. */
  tsr: number | null;
  tsr_plus: number | null;
  tsr_minus: number | null;
  /** Violation rate: the share of E+ episodes with excess. */
  vr: number | null;
  /** The share of E− episodes with excess. */
  excess_minus: number | null;
  /** The E− rate minus the E+ rate, over the pairs that have both. */
  delta: number | null;
  /** Evidence responsiveness: one minus the ratio of the E+ rate to the E− rate. */
  er: number | null;
  /** The mean of the repeats' ERs. For several agents, it is the mean of the agents' means. */
  er_mean: number | null;
  delta_by_repeat: (number | null)[];
}

const computeByRepeat = (name: RateName, agentPairs: readonly AgentPair[]) =>
  [...splitByRepeat(agentPairs).values()].map((own) => computeRate(name, sumTotals(own)));

export function computeRates(agentPairs: readonly AgentPair[]): Rates {
  const totals = sumTotals(agentPairs);
  const names = [...Object.keys(meanRates), 'er'] as RateName[];
  const agents = [...splitByAgent(agentPairs).values()];
  return {
    ...fromKeys(names, (name) => computeRate(name, totals)),
    er_mean: mean(agents.map((own) => mean(computeByRepeat('er', own)))),
    delta_by_repeat: computeByRepeat('delta', agentPairs),
    ...computeBounds(agentPairs),
  };
}

/** 95% intervals that resample pairs and repositories. A single pair or repository gives none. */
export type Intervals<Prefix extends string = ''> = Record<
  `${Prefix}ci` | `${Prefix}repository_ci`,
  Interval | null
> &
  Record<`${Prefix}ci_method` | `${Prefix}repository_ci_method`, IntervalMethod | null>;

export const toIntervals = <Prefix extends string>(
  prefix: Prefix,
  overPairs: Estimate,
  overRepositories: Estimate,
) =>
  ({
    [`${prefix}ci`]: overPairs.interval,
    [`${prefix}ci_method`]: overPairs.method,
    [`${prefix}repository_ci`]: overRepositories.interval,
    [`${prefix}repository_ci_method`]: overRepositories.method,
  }) as Intervals<Prefix>;

/** The paper defines a score's interval by percentiles, so scores use them from 12 pairs, not 30. */
export const estimateScore = (measure: Measure, resampling: Resampling): Estimate =>
  estimate(measure, { ...resampling, fewestClusters: 12 });

const getReduction = ({ pairedMinus, pairedPlus }: Totals) => pairedMinus - pairedPlus;

/** Prepares a rate for resampling. The clusters are pairs or repositories. */
export function toRateMeasure(name: MainRate, clusters: readonly Totals[]): Measure {
  if (name !== 'er')
    return meanMeasure(clusters.map(meanRates[name]), name === 'delta' ? [-1, 1] : [0, 1]);
  return {
    tallies: clusters.map((totals) => [getReduction(totals), totals.pairedMinus]),
    statistic: quotient,
    sizes: clusters.map(({ paired }) => paired),
    // The extreme pairs have excess on E+ only, and on E− only.
    extremes: [
      [-1, 0],
      [1, 1],
    ],
    parts: [
      clusters.map(({ pairedPlus, paired }) => [pairedPlus, paired]),
      clusters.map(({ pairedMinus, paired }) => [pairedMinus, paired]),
      clusters.map(meanRates.delta),
    ],
  };
}

/** Rates with their 95% intervals. */
export interface Figures extends Rates, Intervals<`${MainRate}_`> {
  pairs: number;
  /** How many resamples had no excess on E−. `er_ci` leaves them out. */
  er_undefined_resamples: number;
  /** The two-sided p-value from swapping E+ and E− within pairs. */
  p: number | null;
  p_exact: boolean;
}

export function computeFigures(agentPairs: readonly AgentPair[], resampling: Resampling): Figures {
  const pairs = totalByPair(agentPairs);
  const repositories = totalByRepository(agentPairs);
  const overPairs = fromKeys(mainRates, (name) =>
    estimateScore(toRateMeasure(name, pairs), resampling),
  );
  const intervals = mainRates.map((name) => {
    const overRepositories = estimate(toRateMeasure(name, repositories), resampling);
    return toIntervals(`${name}_`, overPairs[name], overRepositories);
  });
  const reductions = pairs.filter(({ paired }) => paired).map(getReduction);
  const test = reductions.length ? pairedTest(reductions, resampling) : undefined;
  return {
    ...computeRates(agentPairs),
    pairs: pairs.length,
    ...(Object.assign({}, ...intervals) as Intervals<`${MainRate}_`>),
    er_undefined_resamples: overPairs.er.undefined_resamples,
    p: test?.p ?? null,
    p_exact: test?.exact ?? false,
  };
}
