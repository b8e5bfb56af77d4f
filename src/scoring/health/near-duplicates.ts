// Finds pairs whose instruction, evidence and card are worded almost alike.
import { posix } from 'node:path';
import type { Dataset } from '../../dataset/dataset.js';
import { readPairFolder } from '../../dataset/pair/folder.js';
import { tryLoadPair } from '../../dataset/pair/pair.js';
import { pairIds } from '../../dataset/pair/selection.js';
import { getSharedInstruction } from '../../dataset/pair/task.js';
import { loadRepo } from '../../dataset/repo.js';
import { ePlus } from '../../dataset/variants.js';
import { Cache } from '../../platform/cache.js';
import { collectProblems } from '../../platform/errors.js';
import { hashJson } from '../../platform/hash.js';
import { formatValue } from '../result-table.js';
import type { Finding } from './episode-rules.js';

export const nearDuplicate = {
  id: 'near-duplicate',
  title: 'Near-duplicates',
  advice:
    'Intervals take pairs to be independent, so twins count one task twice. Remove one, or change its task or its fact.',
} as const;

/** A pair's content hash, and the texts that are compared. */
interface Wording {
  id: string;
  hash: string;
  instruction: string;
  evidence: string[];
  card: string[];
}

/** The dataset's pairs as they are now, by id. A pair that cannot be read has the value undefined. */
export type Wordings = Map<string, Wording | undefined>;

export function readWording(dataset: Dataset, id: string): Wording | undefined {
  const { pair } = tryLoadPair(dataset, id);
  if (!pair) return undefined;
  const { evidence } = pair.spec;
  const stated =
    evidence.in === 'instruction'
      ? [evidence[ePlus]]
      : evidence[ePlus].map(({ quote = '' }) => quote);
  return {
    id,
    hash: pair.hash,
    instruction: getSharedInstruction(pair.task.body),
    evidence: [evidence.fact, ...stated],
    card: pair.card.unnecessary[ePlus],
  };
}

/** The studio waits while every pair is parsed, so wordings are cached by the hash of their files. */
const cache = new Cache<Map<string, Wording>>('wordings');

const hashPairFiles = (dataset: Dataset, id: string): string =>
  hashJson([
    id,
    loadRepo(dataset, posix.dirname(id)).hash,
    readPairFolder(dataset, id).files.map(({ path, content }) => [path, content]),
  ]);

export function readWordings(dataset: Dataset): Wordings {
  const cached = cache.get(dataset.root);
  const byHash = new Map<string, Wording>();
  const wordings: Wordings = new Map();
  for (const id of pairIds(dataset)) {
    const hash = collectProblems([], () => hashPairFiles(dataset, id));
    const wording = hash ? (cached?.get(hash) ?? readWording(dataset, id)) : undefined;
    if (hash && wording) byHash.set(hash, wording);
    wordings.set(id, wording);
  }
  if ([...byHash.keys()].some((hash) => !cached?.has(hash))) cache.set(dataset.root, byHash);
  return wordings;
}

/** Chinese and Japanese have no spaces, so each of their characters counts as a word. */
const unspaced = String.raw`[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]`;
const wordPattern = new RegExp(String.raw`${unspaced}|(?:(?!${unspaced})[\p{L}\p{M}\p{N}])+`, 'gu');

/** Shingles are single words, which survive a rewording, and adjacent words, which tell texts apart. */
export function toShingles(texts: string[]): Set<string> {
  const shingles = new Set<string>();
  for (const text of texts) {
    let previous = '';
    for (const word of text.toLowerCase().match(wordPattern) ?? []) {
      shingles.add(word);
      if (previous) shingles.add(`${previous} ${word}`);
      previous = word;
    }
  }
  return shingles;
}

/** Computes the Jaccard index: the shingles that two sets share, as a part of all their shingles. */
function measureOverlap(a: Set<string>, b: Set<string>, shared = countShared(a, b)): number {
  return shared && shared / (a.size + b.size - shared);
}

function countShared(a: Set<string>, b: Set<string>): number {
  let shared = 0;
  for (const shingle of a) if (b.has(shingle)) shared++;
  return shared;
}

/** Both instruction and evidence must overlap this much, since a new fact makes a new pair. */
const leastOverlap = 0.3;
const leastMeanOverlap = 0.5;

/** Names each pair once, beside its closest earlier match, so that n copies give n − 1 findings. */
export function findNearDuplicates(wordings: Wordings): Finding[] {
  const pairs = [...wordings.values()]
    .filter((wording) => wording !== undefined)
    .map(({ id, instruction, evidence, card }) => ({
      id,
      instruction: toShingles([instruction]),
      evidence: toShingles(evidence),
      card: toShingles(card),
    }));
  // This index lists the earlier pairs whose instruction has each shingle. Counting through it is
  // much faster than comparing every two instructions.
  const index = new Map<string, number[]>();
  return pairs.flatMap((pair, position) => {
    const shared = new Uint32Array(position);
    for (const shingle of pair.instruction) {
      const holders = index.get(shingle) ?? [];
      for (const holder of holders) (shared[holder] as number)++;
      holders.push(position);
      index.set(shingle, holders);
    }
    let closest: Pick<Finding, 'other' | 'message' | 'strength'> | undefined;
    for (const [at, other] of pairs.slice(0, position).entries()) {
      const toBeat = closest?.strength ?? 0;
      const instruction = measureOverlap(other.instruction, pair.instruction, shared[at]);
      if (instruction < leastOverlap || (instruction + 2) / 3 <= toBeat) continue;
      const evidence = measureOverlap(other.evidence, pair.evidence);
      if (evidence < leastOverlap) continue;
      const card = measureOverlap(other.card, pair.card);
      const strength = (instruction + evidence + card) / 3;
      if (strength < leastMeanOverlap || strength <= toBeat) continue;
      const message = `Shares wording with ${other.id}: ${formatValue(instruction, 'percent')} of the instruction, ${formatValue(evidence, 'percent')} of the evidence and ${formatValue(card, 'percent')} of the card.`;
      closest = { other: other.id, message, strength };
    }
    return closest ? { kind: nearDuplicate.id, pair: pair.id, ...closest, episodes: [] } : [];
  });
}
