import { groupBy } from '../platform/collections.js';
import { mean } from '../stats/summary.js';
import { rateBounds, type Bounds } from './bounds.js';
import { added, addTo, statistics, valueOf, type Cell, type Tally } from './tally.js';

/** Fractions. A rate that the data does not define is null. */
export interface Rates extends Bounds {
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
  /** The mean of each repeat's own ER. Over several agents, the mean of theirs. */
  er_mean: number | null;
  delta_by_repeat: (number | null)[];
}

function byRepeat(cells: readonly Cell[]): Tally[] {
  const totals = new Map<number, Tally>();
  for (const { repeats } of cells) {
    repeats.forEach((tally, repeat) => {
      const total = totals.get(repeat);
      if (total) addTo(total, tally);
      else totals.set(repeat, [...tally]);
    });
  }
  return [...totals.keys()].sort((a, b) => a - b).map((repeat) => totals.get(repeat) as Tally);
}

export function computeRates(cells: readonly Cell[]): Rates {
  const total = added(cells.map(({ tally }) => tally));
  const agents = [...groupBy(cells, ({ first }) => first.agent).values()].map(byRepeat);
  const repeats = agents.length === 1 ? agents.flat() : byRepeat(cells);
  return {
    tsr: valueOf(statistics.tsr, total),
    tsr_plus: valueOf(statistics.tsr_plus, total),
    tsr_minus: valueOf(statistics.tsr_minus, total),
    vr: valueOf(statistics.vr, total),
    excess_minus: valueOf(statistics.excess_minus, total),
    delta: valueOf(statistics.delta, total),
    er: valueOf(statistics.er, total),
    er_mean: mean(agents.map((own) => mean(own.map((tally) => valueOf(statistics.er, tally))))),
    delta_by_repeat: repeats.map((tally) => valueOf(statistics.delta, tally)),
    ...rateBounds(cells),
  };
}
