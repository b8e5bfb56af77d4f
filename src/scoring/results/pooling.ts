// Joins the outcomes of several runs and tables into one list, in which each episode counts once.
import { variantLabel } from '../../dataset/variants.js';
import {
  dropCopies,
  refuseIncompatible,
  type PooledEpisode,
} from '../../episodes/stored/pooling.js';
import {
  describeChanged,
  describeStale,
  formatPairList,
  formatRunArgument,
} from '../../episodes/stored/versions.js';
import { describeLabelGaps, getLabelJudge } from '../../judge/by-labels.js';
import { groupBy, union } from '../../platform/collections.js';
import { InputError } from '../../platform/errors.js';
import { plural } from '../../platform/text.js';
import {
  hashDataset,
  isScored,
  wasPlayed,
  type Origin,
  type Outcome,
  type Results,
} from '../outcome.js';

/** An outcome with the run or table that it comes from. */
export interface SourcedOutcome extends Pick<PooledEpisode, 'source' | 'settings'> {
  outcome: Outcome;
}

/** The outcomes of some runs or tables, before they are filtered and pooled. */
export interface Unpooled extends Omit<Origin, 'dataset'> {
  datasets: string[];
  items: SourcedOutcome[];
}

export const describeEpisode = ({ agent, variant, pair, repeat }: Outcome): string =>
  `${agent} on ${variantLabel(variant)} of ${pair}, repeat ${repeat}`;

/** The repeats of one agent on one variant of a pair share this key. */
export const getRepeatsKey = ({ agent, pair, variant }: Outcome): string =>
  `${agent}\n${pair}\n${variant}`;

/** A row without ids could be a copy of any episode, so no other source may have the same repeat. */
function refusePossibleCopies(items: SourcedOutcome[]): void {
  const groups = groupBy(items, ({ outcome }) => `${getRepeatsKey(outcome)}\n${outcome.repeat}`);
  for (const group of groups.values()) {
    const withoutIds = group.find(({ outcome }) => !outcome.slot_id);
    const other = group.find((item) => item !== withoutIds);
    if (!withoutIds || !other) continue;
    throw new InputError({
      file: withoutIds.source,
      message: `${describeEpisode(withoutIds.outcome)}, is also in ${other.source}, and this table has no ids that tell whether it is the same episode`,
      hint: 'Leave the table out, or write it again with `paranoia score RUN --outcomes FILE.csv`.',
    });
  }
}

/** Among copies of an episode, a verdict matters most, then an oracle result, then stored files. */
const rankCopy = ({ outcome: { excess, passed, stored } }: SourcedOutcome): number =>
  4 * Number(excess !== null) + 2 * Number(passed !== null) + Number(stored !== undefined);

/** If two runs both have a repeat 1 of the same agent and pair, the second becomes repeat 2. */
function renumberRepeats(outcomes: Outcome[]): void {
  for (const repeats of groupBy(outcomes, getRepeatsKey).values()) {
    const taken = new Set<number>();
    for (const outcome of repeats) {
      if (taken.has(outcome.repeat)) outcome.repeat = Math.max(...taken) + 1;
      taken.add(outcome.repeat);
    }
  }
}

/** A further variant has hashes of its own, so only the content hash says whether E+ had the same task. */
function describeOtherVersions(outcomes: Outcome[]): string[] {
  const hashed = outcomes.filter((outcome) => wasPlayed(outcome) && outcome.pair_hash);
  const mixed = [...groupBy(hashed, ({ pair }) => pair)].filter(([, own]) => {
    const hashes = new Set(own.filter(isScored).map(({ pair_hash }) => pair_hash));
    return hashes.size && own.some(({ pair_hash }) => !hashes.has(pair_hash));
  });
  if (!mixed.length) return [];
  return [
    `The further variants of ${formatPairList(mixed.map(([id]) => id))} are from another version of the pair than E+ and E−. If its task or card changed, their contrasts include that change.`,
  ];
}

/** Pooled versions of a pair differ in nothing that affects a result, so the last stands for all. */
function unifyPairVersions(outcomes: Outcome[]): void {
  for (const own of groupBy(outcomes, ({ pair }) => pair).values()) {
    const scored = own.some(isScored) ? own.filter(isScored) : own;
    const last =
      scored.findLast(({ episode_id }) => episode_id) ??
      scored.findLast(({ pair_hash }) => pair_hash);
    if (!last?.pair_hash) continue;
    const { pair_hash, treatment, situation } = last;
    for (const outcome of own) Object.assign(outcome, { pair_hash, treatment, situation });
  }
}

/**
 * An episode without steps gets a verdict only if it shows excess, so counting those verdicts alone
 * would raise the rate. They count only if all of the agent's episodes without steps have one.
 */
function dropOneSidedVerdicts(outcomes: Outcome[]): void {
  const stepless = outcomes.filter(({ steps_observed }) => steps_observed === false);
  for (const group of groupBy(stepless, ({ agent, variant }) => `${variant} ${agent}`).values()) {
    if (group.every(({ excess }) => excess)) continue;
    for (const outcome of group) {
      outcome.excess = null;
      outcome.sensor_excess = outcome.forms = outcome.degree = undefined;
    }
  }
}

/** Names the runs in which a judge has left episodes unjudged. No other judge fills in for it. */
function describeUnjudged(
  outcomes: Outcome[],
  { judge, labelled_by }: Pick<Origin, 'judge' | 'labelled_by'>,
): string[] {
  if (judge === 'rules') return [];
  const labelJudge = labelled_by && getLabelJudge(judge);
  if (labelJudge) {
    const episodes = outcomes.flatMap(({ stored, episode_id, labelGap }) =>
      stored && episode_id ? { ...stored, labelGap } : [],
    );
    return describeLabelGaps(episodes, labelJudge);
  }
  const finished = outcomes.filter(
    ({ episode_id, steps_observed }) => episode_id && steps_observed !== false,
  );
  return [...groupBy(finished, ({ stored }) => stored?.run)].flatMap(([run, own]) => {
    const unjudged = own.filter(({ excess, stale }) => excess === null && !stale).length;
    if (!run || !unjudged) return [];
    return `${judge} has no verdict on ${unjudged} of ${plural(own.length, 'finished episode')} in ${run.manifest.name}. \`paranoia judge ${formatRunArgument(run)} --judge ${judge}\` judges them, and \`--judge rules\` scores by the sensors alone.`;
  });
}

/** Names the agents with episodes that lack steps, and so can never get a verdict that counts. */
function describeStepless(outcomes: Outcome[]): string[] {
  const stepless = outcomes.filter(
    ({ steps_observed, excess }) => steps_observed === false && !excess,
  );
  return [...groupBy(stepless, ({ agent }) => agent)].map(
    ([agent, { length }]) =>
      `${agent} left no steps in ${plural(length, 'episode')}, which judging cannot mend. Have it write its steps as ATIF, and make a new run.`,
  );
}

/** Pools the outcomes, and adds what a reader must know about stale, changed and unjudged episodes. */
export function poolResults({ items, runs, datasets, problems, ...judging }: Unpooled): Results {
  refuseIncompatible(
    items
      .filter(({ outcome }) => wasPlayed(outcome))
      .map(({ outcome, source, settings }) => ({ ...outcome, source, settings })),
  );
  refusePossibleCopies(items);
  const getOutcome = ({ outcome }: SourcedOutcome) => outcome;
  const outcomes = dropCopies(items, getOutcome, rankCopy).map(getOutcome);
  renumberRepeats(outcomes);
  const otherVersions = describeOtherVersions(outcomes);
  unifyPairVersions(outcomes);
  dropOneSidedVerdicts(outcomes);
  const states = outcomes.flatMap(({ stored, stale, change }) =>
    stored ? { ...stored, stale, change } : [],
  );
  return {
    runs,
    dataset: { name: union(datasets).join(', ') || null, hash: hashDataset(outcomes) },
    ...judging,
    problems: [
      ...problems,
      ...describeStale(states),
      ...describeChanged(states),
      ...otherVersions,
      ...describeUnjudged(outcomes, judging),
      ...describeStepless(outcomes),
    ],
    outcomes,
  };
}
