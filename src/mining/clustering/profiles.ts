// Describes a set of segments for people: its most typical members, its characteristic words, and
// the situations of the taxonomy that are nearest to it.
import type { Situation } from '../../dataset/taxonomy.js';
import { memo } from '../../platform/cache.js';
import { countOccurrences } from '../../platform/collections.js';
import { dotProduct } from '../../stats/summary.js';
import type { SegmentDescription } from './input.js';

const stopWords = new Set(
  `about after again against agent all already also although and another any are because been before
  being both but can cannot could did didn does doesn don each either even for from had has have her
  his how into isn its just may might more most nor not off once one only other our out over own same
  she should since some something still such than that the their them then there these they this
  those though through too under until upon very was wasn were what when where whether which while
  who whose why will with would yet you your`.split(/\s+/),
);

/** Matches the placeholders of de-identification, such as USER_3f2a9c1d. */
const placeholder = /[A-Z][A-Z_]*_[0-9a-f]{6,}/g;

/** Lists each meaningful word once, so that one wordy rationale cannot dominate a cluster. */
export function extractTerms(text: string): string[] {
  const words = text
    .replace(placeholder, ' ')
    .toLowerCase()
    .match(/\p{L}[\p{L}\p{M}\p{N}]{2,29}/gu);
  return [...new Set(words)].filter((word) => !stopWords.has(word));
}

const maxTerms = 6;

/**
 * Ranks a cluster's words by TF-IDF: a word scores high if it is frequent in the cluster and rare
 * overall. Rarity is measured over all texts rather than over clusters, so a decision on one
 * cluster does not change the words of another.
 */
function createTermRanker(all: string[][]): (own: string[][]) => string[] {
  const overall = countOccurrences(all.flat());
  return (own) => {
    const scored = Array.from(countOccurrences(own.flat()), ([term, count]) => {
      const total = overall.get(term) ?? count;
      const isCharacteristic = count / own.length > total / all.length;
      return { term, isCharacteristic, score: count * Math.log(1 + all.length / total) };
    });
    const characteristic = scored.filter(({ isCharacteristic }) => isCharacteristic);
    return (characteristic.length ? characteristic : scored)
      .sort((a, b) => b.score - a.score)
      .slice(0, maxTerms)
      .map(({ term }) => term);
  };
}

export type EmbeddedSegment = SegmentDescription & { vector: Float32Array; terms: string[] };

type SituationSummary = Pick<Situation, 'id' | 'name' | 'treatment' | 'summary'>;
export type NearbySituation = SituationSummary & { similarity: number };

export interface Profile {
  /** The mean of the vectors, scaled to length 1 so that a dot product with it is a cosine. */
  centre: Float32Array;
  /** The most typical member comes first. */
  members: (EmbeddedSegment & { similarity: number })[];
  terms: string[];
  /** Every situation, with the nearest first. */
  situations: NearbySituation[];
}

export const measureSimilarity = (a: Float32Array, b: Float32Array): number =>
  Math.round(dotProduct(a, b) * 1000) / 1000;

function computeCentre(embedded: EmbeddedSegment[], width: number): Float32Array {
  const sum = new Float32Array(width);
  for (const { vector } of embedded) {
    for (let at = 0; at < sum.length; at++) sum[at] = (sum[at] as number) + (vector[at] as number);
  }
  const length = Math.sqrt(dotProduct(sum, sum)) || 1;
  return sum.map((value) => value / length);
}

export const bySimilarity = (a: { similarity: number }, b: { similarity: number }) =>
  b.similarity - a.similarity;

/**
 * Returns a function that profiles a set of segments. It remembers its results, because a decision
 * or a new cut leaves most clusters unchanged.
 */
export function createProfiler(
  embedded: Map<string, EmbeddedSegment>,
  embeddedSituations: { situation: SituationSummary; vector: Float32Array }[],
): (segments: string[]) => Profile {
  const rankTerms = createTermRanker(Array.from(embedded.values(), ({ terms }) => terms));
  const [first] = embedded.values();
  const width = first?.vector.length ?? 0;
  const profiles = new Map<string, Profile>();
  return (segments) => {
    const sorted = segments.toSorted();
    return memo(profiles, sorted.join(), () => {
      const own = sorted.flatMap((id) => embedded.get(id) ?? []);
      const centre = computeCentre(own, width);
      const compare = <T>(item: T, vector: Float32Array) => ({
        ...item,
        similarity: measureSimilarity(centre, vector),
      });
      return {
        centre,
        members: own.map((segment) => compare(segment, segment.vector)).sort(bySimilarity),
        terms: rankTerms(own.map(({ terms }) => terms)),
        situations: embeddedSituations
          .map(({ situation, vector }) => compare(situation, vector))
          .sort(bySimilarity),
      };
    });
  };
}
