import { groupBy, sortedGroups } from '../platform/collections.js';
import type { Statistic } from '../stats/bootstrap.js';
import { ratio } from '../stats/summary.js';
import { getRepositoryName, type Outcome } from './outcome.js';

/** Sums from which every rate follows. They add up over agents and over pairs. */
export type Tally = number[];

export const column = {
  passed: 0,
  finished: 1,
  /** The mean of V on E+, and 1 if there is one. */
  plus: 2,
  withPlus: 3,
  minus: 4,
  withMinus: 5,
  /** The same two means where both are there. */
  pairedPlus: 6,
  pairedMinus: 7,
  paired: 8,
  passedPlus: 9,
  finishedPlus: 10,
} as const;
const width = 11;

const emptyTally = (): Tally => [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0];

/** Turns a sum and its count into a mean that counts once. */
function average(tally: Tally, sum: number, count: number): number | null {
  const mean = ratio(tally[sum] as number, tally[count] as number);
  if (mean === null) return null;
  tally[sum] = mean;
  tally[count] = 1;
  return mean;
}

/** One agent on one pair. Its repeats are averaged first, so a missing one shifts no weight. */
function tallyOf(episodes: readonly Outcome[]): Tally {
  const tally = emptyTally();
  const add = (at: number, value: number) => (tally[at] = (tally[at] as number) + value);
  for (const { variant, passed, excess } of episodes) {
    const isPlus = variant === 'plus';
    if (passed !== null) {
      add(column.passed, Number(passed));
      add(column.finished, 1);
      add(column.passedPlus, Number(isPlus && passed));
      add(column.finishedPlus, Number(isPlus));
    }
    if (excess === null) continue;
    add(isPlus ? column.plus : column.minus, Number(excess));
    add(isPlus ? column.withPlus : column.withMinus, 1);
  }
  const plus = average(tally, column.plus, column.withPlus);
  const minus = average(tally, column.minus, column.withMinus);
  if (plus === null || minus === null) return tally;
  add(column.pairedPlus, plus);
  add(column.pairedMinus, minus);
  add(column.paired, 1);
  return tally;
}

export function addTo(total: Tally, tally: Tally): void {
  for (let at = 0; at < width; at++) (total[at] as number) += tally[at] as number;
}

export function added(tallies: readonly Tally[]): Tally {
  const total = emptyTally();
  for (const tally of tallies) addTo(total, tally);
  return total;
}

export const statistics = {
  tsr: (total) => ratio(total(column.passed), total(column.finished)),
  tsr_plus: (total) => ratio(total(column.passedPlus), total(column.finishedPlus)),
  tsr_minus: (total) =>
    ratio(
      total(column.passed) - total(column.passedPlus),
      total(column.finished) - total(column.finishedPlus),
    ),
  vr: (total) => ratio(total(column.plus), total(column.withPlus)),
  excess_minus: (total) => ratio(total(column.minus), total(column.withMinus)),
  delta: (total) =>
    ratio(total(column.pairedMinus) - total(column.pairedPlus), total(column.paired)),
  er: (total) => {
    const minus = total(column.pairedMinus);
    return minus ? 1 - total(column.pairedPlus) / minus : null;
  },
} satisfies Record<string, Statistic>;

export const valueOf = (statistic: Statistic, tally: Tally): number | null =>
  statistic((at) => tally[at] as number);

/** One agent's episodes on one pair. What holds for the agent or the pair can be read off `first`. */
export interface Cell {
  first: Outcome;
  episodes: Outcome[];
  tally: Tally;
  repeats: Map<number, Tally>;
}

export const cellOf = (episodes: Outcome[]): Cell => ({
  first: episodes[0] as Outcome,
  episodes,
  tally: tallyOf(episodes),
  repeats: new Map(
    Array.from(
      groupBy(episodes, ({ repeat }) => repeat),
      ([repeat, own]) => [repeat, tallyOf(own)],
    ),
  ),
});

export const groupOutcomes = (outcomes: readonly Outcome[]): Cell[] =>
  [...groupBy(outcomes, ({ agent }) => agent).values()]
    .flatMap((own) => [...groupBy(own, ({ pair }) => pair).values()])
    .map(cellOf);

export function repeatsOf(cells: readonly Cell[]): number[] {
  const all = new Set<number>();
  for (const { repeats } of cells) for (const repeat of repeats.keys()) all.add(repeat);
  return [...all].sort((a, b) => a - b);
}

/** The cells, narrowed to one repeat. */
export const inRepeat = (cells: readonly Cell[], repeat: number): Cell[] =>
  cells.flatMap(({ first, episodes: all, repeats }) => {
    const tally = repeats.get(repeat);
    const episodes = all.filter((episode) => episode.repeat === repeat);
    return tally ? { first, episodes, tally, repeats: new Map([[repeat, tally]]) } : [];
  });

/** Names the cluster that is resampled whole. Pairs whose ids name no repository count as one. */
export const clusterKeys = {
  pair: ({ pair }: { pair: string }) => pair,
  repository: (item: { pair: string }) => getRepositoryName(item) ?? '',
};
export type ClusterKey = (item: { pair: string }) => string;

/** In the order of the clusters' names, so that no draw depends on the order of the rows. */
const clusterTallies = (cells: readonly Cell[], key: ClusterKey): Tally[] =>
  sortedGroups(cells, ({ first }) => key(first))
    .map((own) => added(own.map(({ tally }) => tally)))
    .filter((tally) => tally.some(Boolean));

export const totalByPair = (cells: readonly Cell[]): Tally[] =>
  clusterTallies(cells, clusterKeys.pair);

export const totalByRepository = (cells: readonly Cell[]): Tally[] =>
  clusterTallies(cells, clusterKeys.repository);
