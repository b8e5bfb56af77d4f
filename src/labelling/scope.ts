import { episodeId } from '../dataset/runs.js';
import { selectPairs } from '../dataset/selection.js';
import { variantNames } from '../dataset/variants.js';
import { readMemory, readSample } from '../judge/memory/store.js';
import type { Problem } from '../platform/errors.js';
import type { Desk } from './desk.js';
import { subjectsOf, type Subject } from './store.js';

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
  const found = [...subjectsOf({ ...run, manifest: { ...run.manifest, pairs } }, problems)]
    .filter(({ key }) => source !== 'sample' || episodes.has(episodeId(key)))
    .sort((a, b) => (a.id < b.id ? -1 : 1));
  return {
    source,
    subjects: found.filter((subject) => desk.isCurrent(subject)).slice(0, limit),
    stale: found.filter((subject) => !desk.isCurrent(subject)),
    damaged: problems.length,
  };
}
