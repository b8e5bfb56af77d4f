import { variantLabel } from '../dataset/variants.js';
import { dropCopies, refuseIncompatible, type PooledEpisode } from '../episodes/stored/pooling.js';
import { groupBy } from '../platform/collections.js';
import { InputError } from '../platform/errors.js';
import type { Outcome } from './outcome.js';

/** An outcome before it is pooled, with the run or table that it comes from. */
export interface SourcedOutcome extends Pick<PooledEpisode, 'source' | 'settings'> {
  outcome: Outcome;
}

const cellOf = ({ agent, pair, variant }: Outcome): string => `${agent}\n${pair}\n${variant}`;

/** A row with no ids could be any episode, so no other source may have its repeat. */
function refuseUnidentifiedDoubles(items: SourcedOutcome[]): void {
  const slots = groupBy(items, ({ outcome }) => `${cellOf(outcome)}\n${outcome.repeat}`);
  for (const same of slots.values()) {
    const bare = same.find(({ outcome }) => !outcome.slot_id);
    const other = same.find((item) => item !== bare);
    if (!bare || !other) continue;
    const { agent, variant, pair, repeat } = bare.outcome;
    throw new InputError({
      file: bare.source,
      message: `${agent} on ${variantLabel(variant)} of ${pair}, repeat ${repeat}, is also in ${other.source}, and this table has no ids that tell whether it is the same episode`,
      hint: 'Leave the table out, or write it again with `paranoia score RUN --outcomes FILE.csv`.',
    });
  }
}

/** An episode keeps its repeat unless an earlier one has it, and then follows the highest so far. */
function numberRepeats(outcomes: Outcome[]): void {
  for (const cell of groupBy(outcomes, cellOf).values()) {
    const taken = new Set<number>();
    for (const outcome of cell) {
      if (taken.has(outcome.repeat)) outcome.repeat = Math.max(...taken) + 1;
      taken.add(outcome.repeat);
    }
  }
}

/** Versions of a pair that may be pooled differ only in what no result depends on. The last one names them. */
function unifyPairs(outcomes: Outcome[]): void {
  for (const own of groupBy(outcomes, ({ pair }) => pair).values()) {
    const last =
      own.findLast(({ episode_id }) => episode_id) ?? own.findLast(({ pair_hash }) => pair_hash);
    if (!last?.pair_hash) continue;
    const { pair_hash, treatment, situation } = last;
    for (const outcome of own) Object.assign(outcome, { pair_hash, treatment, situation });
  }
}

/** Of two copies of an episode, the one with a verdict counts, and then the one with its files. */
const rankCopy = ({ outcome: { excess, passed, stored } }: SourcedOutcome): number =>
  4 * Number(excess !== null) + 2 * Number(passed !== null) + Number(stored !== undefined);

/**
 * Makes one list of the outcomes of several runs and tables. Each episode is in it once, and where two
 * sources have the same agent on the same pair, the later one's episodes are further repeats.
 */
export function poolOutcomes(items: SourcedOutcome[]): Outcome[] {
  // An episode that was planned but not finished saw no version of its pair.
  const played = items.filter(({ outcome }) => outcome.episode_id ?? !outcome.slot_id);
  refuseIncompatible(
    played.map(({ outcome, source, settings }) => ({ ...outcome, source, settings })),
  );
  refuseUnidentifiedDoubles(items);
  const outcomes = dropCopies(items, ({ outcome }) => outcome, rankCopy).map(
    ({ outcome }) => outcome,
  );
  numberRepeats(outcomes);
  unifyPairs(outcomes);
  return outcomes;
}
