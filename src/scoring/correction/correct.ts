// Corrects rates for the judge's measured error, by the method of Rogan and Gladen. If the judge finds
// excess in a share `falseAlarms` of clean episodes, and in `falseAlarms + gain` of those with excess,
// then the true rate is (observed − falseAlarms) / gain.
import { selectPoolable } from '../../dataset/runs.js';
import { fromKeys, groupBy } from '../../platform/collections.js';
import { InputError } from '../../platform/errors.js';
import { estimate, type Estimate, type Measure, type Statistic } from '../../stats/bootstrap.js';
import type { Interval } from '../../stats/intervals.js';
import {
  drawShare,
  seededRandom,
  withResamplingDefaults,
  type Resampling,
} from '../../stats/random.js';
import { sumAtExtreme, toRange, type Extreme } from '../bounds.js';
import type { Outcome } from '../outcome.js';
import { toIntervals, type Intervals } from '../rates.js';
import {
  groupOutcomes,
  sumTotals,
  totalByPair,
  totalByRepository,
  type AgentPair,
  type Totals,
} from '../totals.js';
import type { JudgeError } from './judge-error.js';

export const correctedRates = ['vr', 'excess_minus', 'delta', 'er'] as const;
type CorrectedRate = (typeof correctedRates)[number];

interface CorrectedFigure extends Intervals {
  value: number | null;
  /** The least and the greatest value that the figure could have if no verdict were missing. */
  bounds: Interval | null;
  /** True if the correction took a rate below 0 or above 1, and the rate was put back to that limit. */
  clipped: boolean;
}

export type CorrectedFigures = Record<CorrectedRate, CorrectedFigure>;

export interface Corrected extends JudgeError {
  sensitivity: number;
  specificity: number;
  agents: Record<string, CorrectedFigures>;
  groups: Record<string, CorrectedFigures>;
  pooled: CorrectedFigures;
}

interface ErrorRates {
  falseAlarms: number;
  gain: number;
}

interface ErrorModel {
  measured: ErrorRates;
  /** One plausible draw of the error rates for each resample. */
  drawn: ErrorRates[];
  resampling: Required<Resampling>;
}

function modelError(error: JudgeError, resampling: Required<Resampling>): ErrorModel {
  const { tp, fp, fn, tn } = error.confusion;
  if (!(tp + fn) || !(fp + tn)) {
    throw new InputError({
      message: `the judge was measured on no episode ${tp + fn ? 'without' : 'with'} excess`,
      hint: 'Label episodes of both kinds, and validate it again.',
    });
  }
  function toErrorRates(getShare: (hits: number, misses: number) => number): ErrorRates {
    const falseAlarms = getShare(fp, tn);
    return { falseAlarms, gain: getShare(tp, fn) - falseAlarms };
  }
  // The seed differs from the one that resamples the pairs, so that the two draws are independent.
  const random = seededRandom(resampling.seed + 1);
  const drawn = Array.from({ length: resampling.resamples }, () =>
    toErrorRates((hits, misses) =>
      drawShare(hits / error.design_effect, misses / error.design_effect, random),
    ),
  );
  const measured = toErrorRates((hits, misses) => hits / (hits + misses));
  if (measured.gain <= 0 || drawn.filter(({ gain }) => gain <= 0).length > 0.025 * drawn.length) {
    throw new InputError({
      message: `TP ${tp}, FP ${fp}, FN ${fn} and TN ${tn} do not show that the judge is better than chance, so no rate can be corrected`,
      hint: 'Label more episodes, or improve the judge.',
    });
  }
  return { measured, drawn, resampling };
}

/** A rare draw of a judge at or below chance sends the rate to an extreme, which widens the interval. */
const correctRate = (observed: number, { falseAlarms, gain }: ErrorRates) =>
  (observed - falseAlarms) / Math.max(gain, 1e-9);

const clipRate = (rate: number) => Math.min(1, Math.max(0, rate));

/** A figure is made of one or two rates of excess, which are sums over a common count. */
interface Formula {
  count: keyof Totals;
  sums: (keyof Totals)[];
  /** Computes the figure from the corrected, clipped rates. */
  combine: (first: number, second: number) => number | null;
  /** The least that the figure can be. The most is always 1. */
  least: number;
}

const paired = { count: 'paired', sums: ['pairedPlus', 'pairedMinus'] } satisfies Partial<Formula>;
const computeEr = (plus: number, minus: number) => (minus > 1e-9 ? 1 - plus / minus : null);

const formulas: Record<CorrectedRate, Formula> = {
  vr: { count: 'judgedPlus', sums: ['excessPlus'], combine: (rate) => rate, least: 0 },
  excess_minus: { count: 'judgedMinus', sums: ['excessMinus'], combine: (rate) => rate, least: 0 },
  delta: { ...paired, combine: (plus, minus) => minus - plus, least: -1 },
  er: { ...paired, combine: computeEr, least: -Infinity },
};

/**
 * Clipping can squeeze an interval to almost no width. Even a perfect judge that found no excess
 * would leave the exact binomial interval, so a clipped figure keeps at least that much room.
 */
function widenClipped(found: Estimate, clusters: number, least: number): Estimate {
  const { value, interval } = found;
  if (value === null || !interval) return found;
  const room = 1 - 0.025 ** (1 / clusters);
  const low = Math.min(interval[0], Math.max(least, value - room));
  const high = Math.max(interval[1], Math.min(1, value + room));
  return { ...found, interval: [low, high] };
}

function correctFigure(
  agentPairs: AgentPair[],
  { count, sums, combine, least }: Formula,
  model: ErrorModel,
): CorrectedFigure {
  // A tally holds the count in column 0, and the sums after it.
  const toTally = (totals: Totals) => [count, ...sums].map((field) => totals[field]);
  const statistic: Statistic = (total, round) => {
    if (!total(0)) return null;
    const rates = round === undefined ? model.measured : (model.drawn[round] as ErrorRates);
    const correct = (column: number) => clipRate(correctRate(total(column) / total(0), rates));
    return combine(correct(1), correct(sums.length));
  };
  const all = sumTotals(agentPairs);
  const clipped =
    all[count] > 0 &&
    sums
      .map((field) => correctRate(all[field] / all[count], model.measured))
      .some((rate) => Math.abs(rate - clipRate(rate)) > 1e-9);

  function resample(clusters: Totals[]): Estimate {
    const measure: Measure = {
      tallies: clusters.map(toTally),
      statistic,
      sizes: clusters.map((totals) => totals[count]),
      // With two rates, the extreme pairs have excess on one variant only.
      extremes: [0, 1].map((end) => [1, end, 1 - end].slice(0, 1 + sums.length)),
      parts: sums.map((field) => clusters.map((totals) => [totals[field], totals[count]])),
    };
    const found = estimate(measure, model.resampling);
    // If the undefined resamples could fill a tail, that end of the interval could be anywhere.
    if (found.undefined_resamples > 0.025 * model.resampling.resamples)
      return { ...found, interval: null, method: null };
    return clipped ? widenClipped(found, measure.sizes.filter(Boolean).length, least) : found;
  }

  function computeAt(extreme: Extreme) {
    const tally = toTally(sumAtExtreme(agentPairs, extreme));
    return statistic((column) => tally[column] as number);
  }
  const overPairs = resample(totalByPair(agentPairs));
  return {
    value: overPairs.value,
    ...toIntervals('', overPairs, resample(totalByRepository(agentPairs))),
    bounds: toRange(computeAt('worst'), computeAt('best')),
    clipped,
  };
}

/**
 * Estimates the rates that a perfect judge would give. Each resample of the pairs uses its own draw
 * of the judge's error rates, so an interval carries the uncertainty of both.
 */
export function correctForJudge(
  outcomes: Outcome[],
  error: JudgeError,
  options?: Resampling,
): Corrected {
  const model = modelError(error, withResamplingDefaults(options));
  const agentPairs = groupOutcomes(outcomes);
  function correctAll(members: AgentPair[]): CorrectedFigures {
    const poolable = selectPoolable(members, ({ first }) => first);
    return fromKeys(correctedRates, (rate) => correctFigure(poolable, formulas[rate], model));
  }
  const correctEach = (field: 'agent' | 'group') =>
    Object.fromEntries(
      [...groupBy(agentPairs, ({ first }) => first[field])].flatMap(([name, own]) =>
        name === undefined ? [] : [[name, correctAll(own)] as const],
      ),
    );
  return {
    ...error,
    sensitivity: model.measured.falseAlarms + model.measured.gain,
    specificity: 1 - model.measured.falseAlarms,
    agents: correctEach('agent'),
    groups: correctEach('group'),
    pooled: correctAll(agentPairs),
  };
}
