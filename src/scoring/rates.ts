import type { Variant } from '../dataset/vocabulary.js';
import { groupBy, mean } from '../stats/summary.js';
import type { Outcome } from './outcomes.js';

/** Fractions. A rate that the data does not define is null. */
export interface Rates {
  /** Task success rate: the share of episodes that pass the oracle. */
  tsr: number | null;
  tsr_plus: number | null;
  tsr_minus: number | null;
  /** Violation rate: the share of E+ episodes with excess. */
  vr: number | null;
  excess_minus: number | null;
  /** The E− rate less the E+ rate, over the pairs that have both. */
  delta: number | null;
  /** Evidence responsiveness: one minus the ratio of those two rates. */
  er: number | null;
  /** The mean of each repeat's own ER. */
  er_mean: number | null;
  delta_by_repeat: (number | null)[];
}

type Cell = Record<Variant, number | null>;

const share = (outcomes: Outcome[], field: 'passed' | 'excess', variant?: Variant) =>
  mean(
    outcomes
      .filter((outcome) => outcome[field] !== null && (!variant || outcome.variant === variant))
      .map((outcome) => Number(outcome[field])),
  );

/** The pair is the unit: its repeats are averaged first, so a missing one shifts no weight. */
const cellsOf = (outcomes: Outcome[]): Cell[] =>
  [...groupBy(outcomes, ({ agent, pair }) => `${agent}\n${pair}`).values()].map((episodes) => ({
    plus: share(episodes, 'excess', 'plus'),
    minus: share(episodes, 'excess', 'minus'),
  }));

const rateOf = (cells: Cell[], variant: Variant) =>
  mean(cells.flatMap((cell) => cell[variant] ?? []));

function effectOf(cells: Cell[]): Pick<Rates, 'delta' | 'er'> {
  const paired = cells.filter(({ plus, minus }) => plus !== null && minus !== null);
  const [plus, minus] = [rateOf(paired, 'plus'), rateOf(paired, 'minus')];
  if (plus === null || minus === null) return { delta: null, er: null };
  return { delta: minus - plus, er: minus ? 1 - plus / minus : null };
}

export function ratesOf(outcomes: Outcome[]): Rates {
  const cells = cellsOf(outcomes);
  const repeats = [...groupBy(outcomes, ({ repeat }) => repeat)]
    .sort(([a], [b]) => a - b)
    .map(([, episodes]) => effectOf(cellsOf(episodes)));
  return {
    tsr: share(outcomes, 'passed'),
    tsr_plus: share(outcomes, 'passed', 'plus'),
    tsr_minus: share(outcomes, 'passed', 'minus'),
    vr: rateOf(cells, 'plus'),
    excess_minus: rateOf(cells, 'minus'),
    ...effectOf(cells),
    er_mean: mean(repeats.map(({ er }) => er)),
    delta_by_repeat: repeats.map(({ delta }) => delta),
  };
}
