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
import { computeRates, type Rates } from './rates.js';
import { column, totalByPair, totalByRepository, type Cell, type Tally } from './tally.js';

/** 95% intervals that resample pairs and repositories. One pair, or one repository, gives none. */
export type Intervals<Prefix extends string = ''> = Record<
  `${Prefix}ci` | `${Prefix}repository_ci`,
  Interval | null
> &
  Record<`${Prefix}ci_method` | `${Prefix}repository_ci_method`, IntervalMethod | null>;

/** A score's interval over pairs is the one that the paper defines, so it is kept from 12 pairs on. */
export const estimateScore = (measure: Measure, resampling: Resampling): Estimate =>
  estimate(measure, { ...resampling, fewestClusters: 12 });

export const intervalKeys = <Prefix extends string>(
  prefix: Prefix,
  pairs: Estimate,
  repositories: Estimate,
) =>
  ({
    [`${prefix}ci`]: pairs.interval,
    [`${prefix}ci_method`]: pairs.method,
    [`${prefix}repository_ci`]: repositories.interval,
    [`${prefix}repository_ci_method`]: repositories.method,
  }) as Intervals<Prefix>;

export const rateNames = ['tsr', 'vr', 'excess_minus', 'delta', 'er'] as const;
export type RateName = (typeof rateNames)[number];

/** Rates with their 95% intervals. */
export interface Figures extends Rates, Intervals<`${RateName}_`> {
  pairs: number;
  /** The resamples with no excess on E−, which `er_ci` leaves out. */
  er_undefined_resamples: number;
  /** Two-sided, from swapping E+ and E− within pairs. */
  p: number | null;
  p_exact: boolean;
}

const read = (tally: Tally, name: keyof typeof column) => tally[column[name]] as number;
const reduction = (tally: Tally) => read(tally, 'pairedMinus') - read(tally, 'pairedPlus');

/** One rate as a statistic of clusters, which are pairs or repositories. */
export function toRateMeasure(name: RateName, clusters: readonly Tally[]): Measure {
  const share = (part: keyof typeof column, whole: keyof typeof column) =>
    meanMeasure(clusters.map((tally) => [read(tally, part), read(tally, whole)]));
  switch (name) {
    case 'tsr':
      return share('passed', 'finished');
    case 'vr':
      return share('plus', 'withPlus');
    case 'excess_minus':
      return share('minus', 'withMinus');
    case 'delta':
      return meanMeasure(
        clusters.map((tally) => [reduction(tally), read(tally, 'paired')]),
        [-1, 1],
      );
    case 'er':
      return {
        tallies: clusters.map((tally) => [reduction(tally), read(tally, 'pairedMinus')]),
        statistic: quotient,
        sizes: clusters.map((tally) => read(tally, 'paired')),
        // Excess on E+ only, and on E− only.
        extremes: [
          [-1, 0],
          [1, 1],
        ],
        parts: [
          share('pairedPlus', 'paired'),
          share('pairedMinus', 'paired'),
          toRateMeasure('delta', clusters),
        ].flatMap(({ parts }) => parts),
      };
  }
}

export function computeFigures(cells: readonly Cell[], resampling: Resampling): Figures {
  const [pairs, repositories] = [totalByPair(cells), totalByRepository(cells)];
  const overPairs = (name: RateName) => estimateScore(toRateMeasure(name, pairs), resampling);
  const intervals = <Name extends RateName>(name: Name, own = overPairs(name)) =>
    intervalKeys(`${name}_` as const, own, estimate(toRateMeasure(name, repositories), resampling));
  const er = overPairs('er');
  const differences = pairs.filter((tally) => read(tally, 'paired')).map(reduction);
  const test = differences.length ? pairedTest(differences, resampling) : undefined;
  return {
    ...computeRates(cells),
    pairs: pairs.length,
    ...intervals('tsr'),
    ...intervals('vr'),
    ...intervals('excess_minus'),
    ...intervals('delta'),
    ...intervals('er', er),
    er_undefined_resamples: er.undefined_resamples,
    p: test?.p ?? null,
    p_exact: test?.exact ?? false,
  };
}
