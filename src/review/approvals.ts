import {
  isComplete,
  isSameName,
  listCurrentAnnotations,
  requiredAnnotators,
  type AnnotationSet,
} from '../annotation/consensus.js';
import type { Pair } from '../dataset/pair/pair.js';
import type { Review } from '../dataset/schemas/pair.js';

export const collectReviews = ({ reviews, hash, spec }: Pair): AnnotationSet<Review> => ({
  opinions: reviews,
  hash,
  barred: spec.author ? [spec.author] : [],
});

/** Names, for the pair as it now stands. What people decided is withheld until two are done. */
export interface Approvals {
  /** The people who have reviewed it, whatever they decided. */
  reviewed: string[];
  /** The people who approve. */
  people: string[];
  /** The people who ask for changes. */
  objections: string[];
  /** The models that approve, which never count as people. */
  models: string[];
}

export function listApprovals(pair: Pair): Approvals {
  const panel = collectReviews(pair);
  const unsealed = isComplete(panel);
  const names = (kind: Review['kind'], decision: Review['decision']) =>
    listCurrentAnnotations(panel, kind)
      .filter((review) => unsealed && review.decision === decision)
      .map(({ reviewer }) => reviewer);
  return {
    reviewed: listCurrentAnnotations(panel, 'person').map(({ reviewer }) => reviewer),
    people: names('person', 'approve'),
    objections: names('person', 'request-changes'),
    models: names('model', 'approve'),
  };
}

/** Whether this model has had its say on the pair as it now stands. */
export const isReviewedByModel = (pair: Pair, name: string): boolean =>
  listCurrentAnnotations(collectReviews(pair), 'model').some(({ reviewer }) =>
    isSameName(reviewer, name),
  );

interface ReviewablePair {
  author: string | null;
  checks: string;
  problems: string[];
  approvals: Approvals;
}

export const alreadyReviewed = 'you have reviewed this version';

/** Why a pair does not wait for this reviewer, if it does not. */
export function explainNotWaiting(
  { author, problems, approvals }: ReviewablePair,
  reviewer: string,
): string | undefined {
  if (problems.length) return 'its files do not load';
  if (isSameName(author ?? '', reviewer)) return 'you wrote it';
  if (approvals.reviewed.some((name) => isSameName(name, reviewer))) return alreadyReviewed;
  return approvals.reviewed.length < requiredAnnotators ? undefined : 'two people have reviewed it';
}

/**
 * The pairs that wait for this reviewer. Those that need only one more review come first, and
 * those that fail their checks last, since mending them will void any review.
 */
export function listPairsToReview<T extends ReviewablePair>(pairs: T[], reviewer: string): T[] {
  const rank = ({ checks, approvals }: T) => (checks === 'failed' ? 1 : -approvals.reviewed.length);
  return pairs
    .filter((pair) => !explainNotWaiting(pair, reviewer))
    .sort((a, b) => rank(a) - rank(b));
}
