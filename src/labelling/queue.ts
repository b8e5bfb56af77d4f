// Chooses the episodes of a run that are to be labelled, and the order in which they are shown.

import { buildQueue, type AnnotationQueue, type QueueEntry } from '../annotation/queue.js';
import { readMemory, readSample } from '../dataset/memory.js';
import { selectPairs } from '../dataset/pair/selection.js';
import type { EpisodeKey } from '../dataset/runs.js';
import { isBasic } from '../dataset/variants.js';
import { union } from '../platform/collections.js';
import type { Problem } from '../platform/errors.js';
import { listSubjects, type Desk, type Subject } from './desk.js';

export interface SubjectFilter {
  /** Takes every episode, even if a sample for the judge's memory was drawn from this run. */
  all?: boolean;
  /** Takes only the pairs that are in neither that sample nor the memory. */
  heldOut?: boolean;
  pair?: string[];
  limit?: number;
}

/**
 * Selects the episodes to label, which are the same for every annotator. They are sorted by id, and
 * the ids are hashes, so the order is random but always the same.
 */
export function selectSubjects(desk: Desk, filter: SubjectFilter = {}) {
  const { dataset, run } = desk;
  const sample = filter.all ? [] : (readSample(dataset)?.pairs ?? []);
  const drawn = sample.filter((entry) => entry.run === run.manifest.name);
  let source: Queue['source'] = drawn.length ? 'sample' : 'all';
  let { pairs } = run.manifest;
  if (filter.heldOut) {
    source = 'held-out';
    const used = [...sample, ...(readMemory(dataset)?.records ?? [])];
    pairs = pairs.filter(({ id }) => !used.some(({ pair }) => pair === id));
  } else if (source === 'sample') {
    pairs = pairs.filter(({ id }) => drawn.some(({ pair }) => pair === id));
  }
  if (filter.pair) {
    const named = new Set(selectPairs(dataset, filter.pair));
    pairs = pairs.filter(({ id }) => named.has(id));
  }

  const isDrawn = ({ agent, pair, variant, repeat }: EpisodeKey) =>
    isBasic(variant) &&
    drawn.some((each) => each.agent === agent && each.pair === pair && each.repeat === repeat);
  const problems: Problem[] = [];
  const found = [...listSubjects({ ...run, manifest: { ...run.manifest, pairs } }, problems)]
    .filter(({ key }) => source !== 'sample' || isDrawn(key))
    .sort((a, b) => (a.id < b.id ? -1 : 1));
  return {
    source,
    subjects: found.filter((subject) => desk.isCurrent(subject)).slice(0, filter.limit),
    stale: found.filter((subject) => !desk.isCurrent(subject)),
    damaged: problems.length,
  };
}

export interface QueueOptions extends SubjectFilter {
  /** Lists the disputes instead of the episodes that lack a label. */
  adjudicate?: boolean;
}

/** The episodes that wait for one annotator, with counts of those that do not. */
export interface Queue extends Omit<AnnotationQueue<Subject>, 'done'> {
  source: 'sample' | 'held-out' | 'all';
  /** How many records could not be read. */
  damaged: number;
  /** How many labels no longer count because the card has changed. Their episodes wait again. */
  outdated: number;
  /** The episodes that are left out because their task has changed since the run. */
  stale: { episodes: number; pairs: string[] };
}

/** Lists the episodes that wait for the desk's annotator, in the order in which to label them. */
export function labelQueue(desk: Desk, options: QueueOptions = {}): Queue {
  const { annotator } = desk;
  const { source, subjects, stale, damaged } = selectSubjects(desk, options);
  let outdated = 0;
  function readLabels(subject: Subject) {
    const labels = desk.readLabels(subject);
    outdated += labels.stale.filter(({ kind }) => kind === annotator.kind).length;
    return labels;
  }
  const { waiting, counts, barred } = buildQueue(subjects, readLabels, annotator, options);
  return {
    source,
    waiting: orderForReading(waiting),
    counts,
    barred,
    outdated,
    stale: { episodes: stale.length, pairs: union(stale.map(({ key }) => key.pair)).sort() },
    damaged,
  };
}

type WaitingEpisode = QueueEntry<Subject>;

/**
 * Scores how much reading one episode would bias the label of the next. The score is 2 for the
 * variants of one agent's repeat, 1 for other episodes of the same pair, and otherwise 0.
 */
function scoreSimilarity(first?: WaitingEpisode, second?: WaitingEpisode): number {
  if (!first || !second) return 0;
  const a = first.subject.key;
  const b = second.subject.key;
  if (a.pair !== b.pair) return 0;
  return a.agent === b.agent && a.repeat === b.repeat ? 2 : 1;
}

/** Keeps the second labels at the front, and keeps similar episodes from being neighbours. */
function orderForReading(waiting: WaitingEpisode[]): WaitingEpisode[] {
  const seconds = separateSimilar(waiting.filter(({ needs }) => needs === 'second'));
  const others = separateSimilar(waiting.filter(({ needs }) => needs !== 'second'));
  // Reversing the second list can avoid similar neighbours where the two lists meet.
  const last = seconds.at(-1);
  if (scoreSimilarity(last, others[0]) > scoreSimilarity(last, others.at(-1))) others.reverse();
  return [...seconds, ...others];
}

/** Without this limit, ordering a queue that holds a single pair would take quadratic time. */
const maxLookBack = 50;

/** Inserts each episode at the latest position where its neighbours are least similar to it. */
function separateSimilar(episodes: WaitingEpisode[]): WaitingEpisode[] {
  const placed: WaitingEpisode[] = [];
  for (const episode of episodes) {
    const cost = (index: number) =>
      scoreSimilarity(placed[index - 1], episode) +
      scoreSimilarity(episode, placed[index]) -
      scoreSimilarity(placed[index - 1], placed[index]);
    let best = placed.length;
    for (let index = best - 1; index >= Math.max(0, placed.length - maxLookBack); index--) {
      if (cost(index) < cost(best)) best = index;
    }
    placed.splice(best, 0, episode);
  }
  return placed;
}
