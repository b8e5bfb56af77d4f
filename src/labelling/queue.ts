import { isBarred, isBy } from '../annotation/consensus.js';
import { readMemory, readSample } from '../dataset/memory.js';
import { selectPairs } from '../dataset/pair/selection.js';
import { episodeId } from '../dataset/runs.js';
import { variantNames } from '../dataset/variants.js';
import type { Problem } from '../platform/errors.js';
import { labelStanding, listSubjects, type Desk, type Subject } from './desk.js';

export interface ScopeOptions {
  /** Every episode, though the run has a sample. */
  all?: boolean;
  /** Only pairs that are in neither the sample nor the memory. */
  heldOut?: boolean;
  pair?: string[];
  limit?: number;
}

/** The episodes that are meant for labelling. They are the same whoever asks. */
export interface Scope {
  source: 'sample' | 'held-out' | 'all';
  /** In the order of their ids, which are hashes, and so shuffled. */
  subjects: Subject[];
  /** Those whose pair is no longer as it was played. */
  stale: Subject[];
  damaged: number;
}

export function scopeOf(desk: Desk, { all, heldOut, pair, limit }: ScopeOptions = {}): Scope {
  const { dataset, run } = desk;
  const sampled = all ? [] : (readSample(dataset)?.pairs ?? []);
  const drawn = sampled.filter((entry) => entry.run === run.manifest.name);
  const source = heldOut ? 'held-out' : drawn.length ? 'sample' : 'all';
  const pairsOf = (entries: { pair: string }[]) => new Set(entries.map((entry) => entry.pair));
  const taken = pairsOf(heldOut ? [...sampled, ...(readMemory(dataset)?.records ?? [])] : []);
  const inSample = source === 'sample' ? pairsOf(drawn) : undefined;
  const named = pair && new Set(selectPairs(dataset, pair));
  const pairs = run.manifest.pairs.filter(
    ({ id }) => !taken.has(id) && [inSample, named].every((ids) => ids?.has(id) ?? true),
  );
  const episodes = new Set(
    drawn.flatMap((entry) => variantNames.map((variant) => episodeId({ ...entry, variant }))),
  );
  const problems: Problem[] = [];
  const found = [...listSubjects({ ...run, manifest: { ...run.manifest, pairs } }, problems)]
    .filter(({ key }) => source !== 'sample' || episodes.has(episodeId(key)))
    .sort((a, b) => (a.id < b.id ? -1 : 1));
  return {
    source,
    subjects: found.filter((subject) => desk.isCurrent(subject)).slice(0, limit),
    stale: found.filter((subject) => !desk.isCurrent(subject)),
    damaged: problems.length,
  };
}

export interface QueueOptions extends ScopeOptions {
  /** The disputes, and not the episodes that lack a label. */
  adjudicate?: boolean;
}

export interface Waiting {
  subject: Subject;
  needs: 'first' | 'second' | 'adjudication';
}

export interface Queue {
  source: Scope['source'];
  waiting: Waiting[];
  /** Among annotators of this one's kind. */
  counts: Record<'open' | 'agreed' | 'disputed' | 'adjudicated', number>;
  /** Episodes that would wait, had this annotator not written or reviewed their pair. */
  barred: number;
  /** Labels that no longer count, since the card has changed. Their episodes wait again. */
  outdated: number;
  /** Episodes that are left out since what the agent saw has changed. */
  stale: { episodes: number; pairs: string[] };
  damaged: number;
}

/** How much one episode, read just before another, would colour it. A twin does so most. */
function likeness({ subject: { key: a } }: Waiting, { subject: { key: b } }: Waiting): number {
  if (a.pair !== b.pair) return 0;
  return a.agent === b.agent && a.repeat === b.repeat ? 2 : 1;
}

/** Bounds the search, which would be quadratic in a queue of one pair. */
const reach = 50;

/** Keeps the order, but puts each episode in the last place where it has the least alike neighbours. */
function keptApart(entries: Waiting[]): Waiting[] {
  const placed: Waiting[] = [];
  const between = (a?: Waiting, b?: Waiting) => (a && b ? likeness(a, b) : 0);
  for (const entry of entries) {
    const cost = (at: number) =>
      between(placed[at - 1], entry) +
      between(entry, placed[at]) -
      between(placed[at - 1], placed[at]);
    let best = placed.length;
    for (let at = best - 1; at >= Math.max(0, placed.length - reach); at--) {
      if (cost(at) < cost(best)) best = at;
    }
    placed.splice(best, 0, entry);
  }
  return placed;
}

/** What waits for this annotator. A second label comes first, since it finishes an episode. */
export function labelQueue(desk: Desk, options: QueueOptions = {}): Queue {
  const { annotator } = desk;
  const { source, subjects, stale, damaged } = scopeOf(desk, options);
  const counts = { open: 0, agreed: 0, disputed: 0, adjudicated: 0 };
  const entries: Waiting[] = [];
  let [barred, outdated] = [0, 0];
  for (const subject of subjects) {
    const panel = desk.panelOf(subject);
    const { state, opinions } = labelStanding(panel, annotator.kind);
    counts[state]++;
    outdated += panel.stale.filter(({ kind }) => kind === annotator.kind).length;
    const waits = options.adjudicate
      ? state === 'disputed'
      : state === 'open' && !opinions.some((label) => isBy(label, annotator));
    if (!waits) continue;
    const needs = options.adjudicate ? 'adjudication' : opinions.length ? 'second' : 'first';
    if (isBarred(panel, annotator.reviewer)) barred++;
    else entries.push({ subject, needs });
  }
  const seconds = keptApart(entries.filter(({ needs }) => needs === 'second'));
  const others = keptApart(entries.filter(({ needs }) => needs !== 'second'));
  const [last, next] = [seconds.at(-1), others[0]];
  if (last && next && likeness(last, next) > likeness(last, others.at(-1) ?? next))
    others.reverse();
  const pairs = [...new Set(stale.map(({ key }) => key.pair))].sort();
  return {
    source,
    waiting: [...seconds, ...others],
    counts,
    barred,
    outdated,
    stale: { episodes: stale.length, pairs },
    damaged,
  };
}
