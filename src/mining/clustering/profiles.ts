import type { Situation } from '../../dataset/taxonomy.js';
import { memo } from '../../platform/cache.js';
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

/** What de-identification leaves behind, such as USER_3f2a9c1d. */
const placeholder = /[A-Z][A-Z_]*_[0-9a-f]{6,}/g;

/** Each word once, so that one wordy rationale cannot name a cluster. */
export function termsIn(text: string): string[] {
  const words = text
    .replace(placeholder, ' ')
    .toLowerCase()
    .match(/\p{L}[\p{L}\p{M}\p{N}]{2,29}/gu);
  return [...new Set(words)].filter((word) => !stopWords.has(word));
}

/** How often each item occurs, the most frequent first, and among equals the earliest. */
export function tally<T>(items: T[]): Map<T, number> {
  const counts = new Map<T, number>();
  for (const item of items) counts.set(item, (counts.get(item) ?? 0) + 1);
  return new Map([...counts].sort(([, a], [, b]) => b - a));
}

const termsShown = 6;

/**
 * Class-based TF-IDF: a cluster's texts count as one document. The rarity of a word is taken over
 * all texts and not over the clusters, so that a decision on one cluster renames no other.
 */
export function termRanker(all: string[][]): (own: string[][]) => string[] {
  const overall = tally(all.flat());
  return (own) => {
    const scored = Array.from(tally(own.flat()), ([term, count]) => {
      const total = overall.get(term) ?? count;
      const isTelling = count / own.length > total / all.length;
      return { term, isTelling, score: count * Math.log(1 + all.length / total) };
    });
    const telling = scored.filter(({ isTelling }) => isTelling);
    return (telling.length ? telling : scored)
      .sort((a, b) => b.score - a.score)
      .slice(0, termsShown)
      .map(({ term }) => term);
  };
}

export interface EmbeddedSegment extends SegmentDescription {
  vector: Float32Array;
  terms: string[];
}

export type NearbySituation = Pick<Situation, 'id' | 'name' | 'treatment' | 'summary'> & {
  similarity: number;
};

export interface Profile {
  /** Of length 1, so that a dot product with it is a cosine. */
  centre: Float32Array;
  /** The most typical first. */
  members: { point: EmbeddedSegment; similarity: number }[];
  terms: string[];
  /** Every situation, the nearest first. */
  situations: NearbySituation[];
}

export const roundSimilarity = (similarity: number): number => Math.round(similarity * 1000) / 1000;

function centreOf(points: EmbeddedSegment[], width: number): Float32Array {
  const sum = new Float32Array(width);
  for (const { vector } of points) {
    for (let at = 0; at < sum.length; at++) sum[at] = (sum[at] as number) + (vector[at] as number);
  }
  const length = Math.sqrt(dotProduct(sum, sum)) || 1;
  return sum.map((value) => value / length);
}

const bySimilarity = (a: { similarity: number }, b: { similarity: number }) =>
  b.similarity - a.similarity;

/** Describes a set of segments, once: a decision or a new cut leaves most sets as they were. */
export function profiler(
  points: Map<string, EmbeddedSegment>,
  landmarks: { situation: Situation; vector: Float32Array }[],
): (segments: string[]) => Profile {
  const rankTerms = termRanker(Array.from(points.values(), ({ terms }) => terms));
  const [first] = points.values();
  const width = first?.vector.length ?? 0;
  const known = new Map<string, Profile>();
  return (segments) => {
    const sorted = segments.toSorted();
    return memo(known, sorted.join(), () => {
      const own = sorted.flatMap((id) => points.get(id) ?? []);
      const centre = centreOf(own, width);
      const closeness = (vector: Float32Array) => roundSimilarity(dotProduct(centre, vector));
      const members = own.map((point) => ({ point, similarity: closeness(point.vector) }));
      const situations = landmarks.map(
        ({ situation: { id, name, treatment, summary }, vector }) => ({
          id,
          name,
          treatment,
          summary,
          similarity: closeness(vector),
        }),
      );
      return {
        centre,
        members: members.sort(bySimilarity),
        terms: rankTerms(own.map(({ terms }) => terms)),
        situations: situations.sort(bySimilarity),
      };
    });
  };
}
