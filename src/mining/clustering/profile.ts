import type { Situation } from '../../dataset/taxonomy.js';
import { memo } from '../../platform/cache.js';
import { dot } from '../../stats/dot.js';
import type { Member } from './pool.js';
import { termRanker } from './terms.js';

export interface Point extends Member {
  vector: Float32Array;
  terms: string[];
}

export type Nearby = Pick<Situation, 'id' | 'name' | 'treatment' | 'summary'> & {
  similarity: number;
};

export interface Profile {
  /** Of length 1, so that a dot product with it is a cosine. */
  centre: Float32Array;
  /** The most typical first. */
  members: { point: Point; similarity: number }[];
  terms: string[];
  /** Every situation, the nearest first. */
  situations: Nearby[];
}

export const rounded = (similarity: number): number => Math.round(similarity * 1000) / 1000;

function centreOf(points: Point[], width: number): Float32Array {
  const sum = new Float32Array(width);
  for (const { vector } of points) {
    for (let at = 0; at < sum.length; at++) sum[at] = (sum[at] as number) + (vector[at] as number);
  }
  const length = Math.sqrt(dot(sum, sum)) || 1;
  return sum.map((value) => value / length);
}

const bySimilarity = (a: { similarity: number }, b: { similarity: number }) =>
  b.similarity - a.similarity;

/** Describes a set of segments, once: a decision or a new cut leaves most sets as they were. */
export function profiler(
  points: Map<string, Point>,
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
      const closeness = (vector: Float32Array) => rounded(dot(centre, vector));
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
