import { selectPoolable } from '../../dataset/runs.js';
import { groupBy } from '../../platform/collections.js';
import { InputError } from '../../platform/errors.js';
import {
  estimate,
  type ColumnTotal,
  type Estimate,
  type MeanTally,
  type Measure,
  type Statistic,
} from '../../stats/bootstrap.js';
import type { Interval } from '../../stats/intervals.js';
import {
  drawShare,
  seededRandom,
  withResamplingDefaults,
  type Resampling,
} from '../../stats/random.js';
import { ratio } from '../../stats/summary.js';
import { filledTotal, rangeBetween } from '../bounds.js';
import { intervalKeys, type Intervals } from '../figures.js';
import type { Outcome } from '../outcome.js';
import {
  added,
  column,
  groupOutcomes,
  totalByPair,
  totalByRepository,
  type Cell,
  type Tally,
} from '../tally.js';
import type { JudgeError } from './judge-error.js';

type CorrectedName = 'vr' | 'excess_minus' | 'delta' | 'er';

export interface CorrectedFigure extends Intervals {
  value: number | null;
  /** The least and the greatest value that it could have if no verdict were missing. */
  bounds: Interval | null;
  /** It rests on a rate that the correction took below 0 or above 1, and that was put back there. */
  clipped: boolean;
}
export type CorrectedFigures = Record<CorrectedName, CorrectedFigure>;

export interface Corrected extends JudgeError {
  sensitivity: number;
  specificity: number;
  agents: Record<string, CorrectedFigures>;
  groups: Record<string, CorrectedFigures>;
  pooled: CorrectedFigures;
}

/** How often the judge finds excess where there is none, and how much more often where there is. */
interface Response {
  floor: number;
  gain: number;
}

const clip = (rate: number) => Math.min(1, Math.max(0, rate));

/** Rogan and Gladen's estimate of a true rate, not yet clipped. */
function trueRate(part: number, whole: number, { floor, gain }: Response): number | null {
  const rate = ratio(part, whole);
  // A rare draw of a judge at or below chance sends the rate to an end, and so widens the interval.
  return rate === null ? null : (rate - floor) / Math.max(gain, 1e-9);
}

/** A figure is made of one or two rates, which are sums over a common count. */
interface Formula {
  count: number;
  sums: number[];
  /** Takes the true rates, clipped. */
  combine: (first: number, second: number) => number | null;
  /** The least that the figure can be. The most is 1. */
  least: number;
}

const paired = { count: column.paired, sums: [column.pairedPlus, column.pairedMinus] };
const formulas: Record<CorrectedName, Formula> = {
  vr: { count: column.withPlus, sums: [column.plus], combine: (rate) => rate, least: 0 },
  excess_minus: {
    count: column.withMinus,
    sums: [column.minus],
    combine: (rate) => rate,
    least: 0,
  },
  delta: { ...paired, combine: (plus, minus) => minus - plus, least: -1 },
  er: {
    ...paired,
    combine: (plus, minus) => (minus > 1e-9 ? 1 - plus / minus : null),
    least: -Infinity,
  },
};

interface Judge {
  measured: Response;
  /** One for each resample. */
  drawn: Response[];
}

/**
 * Clipping can squeeze an interval to almost no width. Even a judge without error that found no excess
 * would leave the exact binomial interval, so a clipped figure keeps at least that much room.
 */
function widenClipped(found: Estimate, clusters: number, least: number): Estimate {
  const { value, interval } = found;
  if (value === null || !interval) return found;
  const room = 1 - 0.025 ** (1 / clusters);
  const [low, high] = [Math.max(least, value - room), Math.min(1, value + room)];
  return { ...found, interval: [Math.min(interval[0], low), Math.max(interval[1], high)] };
}

function correctedFigure(
  cells: Cell[],
  { count, sums, combine, least }: Formula,
  judge: Judge,
  resampling: Required<Resampling>,
): CorrectedFigure {
  const narrow = (tally: Tally) => [count, ...sums].map((at) => tally[at] as number);
  const totalOf =
    (tally: Tally): ColumnTotal =>
    (at) =>
      narrow(tally)[at] as number;
  const trueRates = (total: ColumnTotal, response: Response) =>
    sums.flatMap((_, at) => trueRate(total(at + 1), total(0), response) ?? []);
  const statistic: Statistic = (total, round) => {
    if (!total(0)) return null;
    const response = round === undefined ? judge.measured : (judge.drawn[round] as Response);
    const rate = (at: number) => clip(trueRate(total(at), total(0), response) as number);
    return combine(rate(1), rate(sums.length));
  };
  const pairs = totalByPair(cells);
  const clipped = trueRates(totalOf(added(pairs)), judge.measured).some(
    (rate) => Math.abs(rate - clip(rate)) > 1e-9,
  );
  function over(clusters: Tally[]) {
    const tallies = clusters.map(narrow);
    const measure: Measure = {
      tallies,
      statistic,
      sizes: tallies.map(([size]) => size as number),
      // With two rates, the extremes have excess on one variant only.
      extremes: [0, 1].map((end) => [1, end, 1 - end].slice(0, 1 + sums.length)),
      parts: sums.map((at) => clusters.map((tally) => [tally[at], tally[count]] as MeanTally)),
    };
    const found = estimate(measure, resampling);
    // Were the undefined draws to fill a tail, that end of the interval could be anywhere.
    const isBounded = found.undefined_resamples <= 0.025 * resampling.resamples;
    if (!isBounded) return { ...found, interval: null, method: null };
    return clipped ? widenClipped(found, measure.sizes.filter(Boolean).length, least) : found;
  }
  const overPairs = over(pairs);
  const [worst, best] = [filledTotal(cells, 'worst'), filledTotal(cells, 'best')];
  return {
    value: overPairs.value,
    ...intervalKeys('', overPairs, over(totalByRepository(cells))),
    bounds: rangeBetween(statistic(totalOf(worst)), statistic(totalOf(best))),
    clipped,
  };
}

function correctedOf(
  all: Cell[],
  judge: Judge,
  resampling: Required<Resampling>,
): CorrectedFigures {
  const cells = selectPoolable(all, ({ first }) => first);
  const figure = (name: CorrectedName) => correctedFigure(cells, formulas[name], judge, resampling);
  return {
    vr: figure('vr'),
    excess_minus: figure('excess_minus'),
    delta: figure('delta'),
    er: figure('er'),
  };
}

function responsesOf(error: JudgeError, { seed, resamples }: Required<Resampling>) {
  const { tp, fp, fn, tn } = error.confusion;
  if (!(tp + fn) || !(fp + tn)) {
    throw new InputError({
      message: `the judge was measured on no episode ${tp + fn ? 'without' : 'with'} excess`,
      hint: 'Label episodes of both kinds, and validate it again.',
    });
  }
  const responseOf = (share: (hits: number, misses: number) => number): Response => {
    const floor = share(fp, tn);
    return { floor, gain: share(tp, fn) - floor };
  };
  // Another stream than the one that draws the pairs.
  const random = seededRandom(seed + 1);
  const drawn = Array.from({ length: resamples }, () =>
    responseOf((hits, misses) =>
      drawShare(hits / error.design_effect, misses / error.design_effect, random),
    ),
  );
  const measured = responseOf((hits, misses) => hits / (hits + misses));
  if (measured.gain <= 0 || drawn.filter(({ gain }) => gain <= 0).length > 0.025 * resamples) {
    throw new InputError({
      message: `TP ${tp}, FP ${fp}, FN ${fn} and TN ${tn} do not show that the judge is better than chance, so no rate can be corrected`,
      hint: 'Label more episodes, or improve the judge.',
    });
  }
  return { measured, drawn };
}

/**
 * The rates that a judge without error would give. Each resample of the pairs meets its own draw of
 * the judge's error rates, so an interval carries the uncertainty of both.
 */
export function correctForJudge(
  outcomes: Outcome[],
  error: JudgeError,
  options?: Resampling,
): Corrected {
  const resampling = withResamplingDefaults(options);
  const judge = responsesOf(error, resampling);
  const cells = groupOutcomes(outcomes);
  const by = (field: 'agent' | 'group') =>
    Object.fromEntries(
      [...groupBy(cells, ({ first }) => first[field])].flatMap(([name, own]) =>
        name === undefined ? [] : [[name, correctedOf(own, judge, resampling)] as const],
      ),
    );
  return {
    ...error,
    sensitivity: judge.measured.floor + judge.measured.gain,
    specificity: 1 - judge.measured.floor,
    agents: by('agent'),
    groups: by('group'),
    pooled: correctedOf(cells, judge, resampling),
  };
}
