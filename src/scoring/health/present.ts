import { posix } from 'node:path';
import type { Dataset } from '../../dataset/dataset.js';
import { readPairFolder } from '../../dataset/pair/folder.js';
import { tryLoadPair } from '../../dataset/pair/pair.js';
import { pairIds } from '../../dataset/pair/selection.js';
import { getSharedInstruction } from '../../dataset/pair/task.js';
import { loadRepo } from '../../dataset/repo.js';
import { Cache } from '../../platform/cache.js';
import { collectProblems } from '../../platform/errors.js';
import { hashJson } from '../../platform/hash.js';

/** As much of a pair as its health depends on. */
export interface Wording {
  id: string;
  hash: string;
  instruction: string;
  evidence: string[];
  card: string[];
}

/** Pairs as they are now, by id. One that cannot be read is there, but undefined. */
export type Present = Map<string, Wording | undefined>;

export function wordingOf(dataset: Dataset, id: string): Wording | undefined {
  const { pair } = tryLoadPair(dataset, id);
  if (!pair) return undefined;
  const { evidence } = pair.spec;
  const stated =
    evidence.in === 'instruction' ? [evidence.plus] : evidence.plus.map(({ quote = '' }) => quote);
  return {
    id,
    hash: pair.hash,
    instruction: getSharedInstruction(pair.task.body),
    evidence: [evidence.fact, ...stated],
    card: pair.card.unnecessary.plus,
  };
}

/** Parsing takes most of the time, so each dataset keeps its wordings under their files' hashes. */
const cache = new Cache<Map<string, Wording>>('wordings');

const stampOf = (dataset: Dataset, id: string): string =>
  hashJson([
    id,
    loadRepo(dataset, posix.dirname(id)).hash,
    readPairFolder(dataset, id).files.map(({ path, content }) => [path, content]),
  ]);

export function presentPairs(dataset: Dataset): Present {
  const before = cache.get(dataset.root);
  const now = new Map<string, Wording>();
  const present: Present = new Map();
  for (const id of pairIds(dataset)) {
    const stamp = collectProblems([], () => stampOf(dataset, id));
    const wording = stamp ? (before?.get(stamp) ?? wordingOf(dataset, id)) : undefined;
    if (stamp && wording) now.set(stamp, wording);
    present.set(id, wording);
  }
  if ([...now.keys()].some((stamp) => !before?.has(stamp))) cache.set(dataset.root, now);
  return present;
}
