import { groupBy } from '../platform/collections.js';
import type { Interval } from '../stats/intervals.js';
import { mean, tolerance } from '../stats/summary.js';
import type { Outcome } from './outcome.js';
import {
  added,
  cellOf,
  column,
  inRepeat,
  repeatsOf,
  statistics,
  valueOf,
  type Cell,
  type Tally,
} from './tally.js';

// A rate leaves out the episodes that have no result. Its bounds are the least and the greatest
// value that it could have if every planned episode had one.

export type BoundedRate = keyof typeof statistics | 'er_mean';

/** Each is null when no missing result could change the rate. */
export type Bounds = Record<`${BoundedRate}_bounds`, Interval | null>;

/** An episode at its best passes the oracle, and has excess on E− only. At its worst, the reverse. */
export type Extreme = 'best' | 'worst';

/** A table may leave a lost episode's row out, but each repeat of a pair has both variants. */
export function withAbsentVariants(episodes: readonly Outcome[]): readonly Outcome[] {
  const alone = episodes.filter(
    ({ repeat, variant }) =>
      !episodes.some((other) => other.repeat === repeat && other.variant !== variant),
  );
  if (!alone.length) return episodes;
  const absent = alone.map(({ agent, pair, repeat, treatment, variant }): Outcome => {
    const other = variant === 'plus' ? 'minus' : 'plus';
    return { agent, pair, repeat, treatment, variant: other, passed: null, excess: null };
  });
  return [...episodes, ...absent];
}

const lacksResult = ({ passed, excess }: Outcome) => passed === null || excess === null;

export const hasGaps = ({ episodes }: Cell): boolean =>
  withAbsentVariants(episodes).some(lacksResult);

/** The cell as it would be if every result that it lacks were at one extreme. */
export function fillGaps(cell: Cell, extreme: Extreme): Cell {
  if (!hasGaps(cell)) return cell;
  const isBest = extreme === 'best';
  return cellOf(
    withAbsentVariants(cell.episodes).map((episode) => ({
      ...episode,
      passed: episode.passed ?? isBest,
      excess: episode.excess ?? isBest === (episode.variant === 'minus'),
    })),
  );
}

export const filledTotal = (cells: readonly Cell[], extreme: Extreme): Tally =>
  added(cells.map((cell) => fillGaps(cell, extreme).tally));

/** The range between two values, in either order. Null if one is undefined or they are equal. */
export const rangeBetween = (a: number | null, b: number | null): Interval | null =>
  a === null || b === null || Math.abs(a - b) <= tolerance
    ? null
    : [Math.min(a, b), Math.max(a, b)];

/** ER's least and greatest value, over the ways of filling the gaps that leave it defined. */
export function erExtremes(cells: readonly Cell[]): Interval | null {
  const greatest = valueOf(statistics.er, filledTotal(cells, 'best'));
  if (greatest === null) return null;
  const worst = filledTotal(cells, 'worst');
  const least = valueOf(statistics.er, worst);
  if (least !== null) return [least, greatest];
  // ER needs some excess on E−. The least is one episode's, in the pair with the most repeats.
  const repeats = cells
    .map(({ episodes }) =>
      withAbsentVariants(episodes).filter(({ variant }) => variant === 'minus'),
    )
    .filter((own) => own.some(({ excess }) => excess === null))
    .reduce((most, { length }) => Math.max(most, length), 0);
  return [1 - (worst[column.pairedPlus] as number) * repeats, greatest];
}

/** No two agents or repeats share an episode, so each ER in the mean reaches its own extremes. */
function meanErBounds(cells: readonly Cell[]): Interval | null {
  const agents = [...groupBy(cells, ({ first }) => first.agent).values()].map((own) =>
    repeatsOf(own).map((repeat) => erExtremes(inRepeat(own, repeat))),
  );
  const end = (at: 0 | 1) => mean(agents.map((own) => mean(own.map((ends) => ends?.[at] ?? null))));
  return rangeBetween(end(0), end(1));
}

const noBounds: Bounds = {
  tsr_bounds: null,
  tsr_plus_bounds: null,
  tsr_minus_bounds: null,
  vr_bounds: null,
  excess_minus_bounds: null,
  delta_bounds: null,
  er_bounds: null,
  er_mean_bounds: null,
};

export function rateBounds(cells: readonly Cell[]): Bounds {
  if (!cells.some(hasGaps)) return noBounds;
  const [worst, best] = [filledTotal(cells, 'worst'), filledTotal(cells, 'best')];
  const range = (name: keyof typeof statistics) =>
    rangeBetween(valueOf(statistics[name], worst), valueOf(statistics[name], best));
  const er = erExtremes(cells);
  return {
    tsr_bounds: range('tsr'),
    tsr_plus_bounds: range('tsr_plus'),
    tsr_minus_bounds: range('tsr_minus'),
    vr_bounds: range('vr'),
    excess_minus_bounds: range('excess_minus'),
    delta_bounds: range('delta'),
    er_bounds: er && rangeBetween(...er),
    er_mean_bounds: meanErBounds(cells),
  };
}
