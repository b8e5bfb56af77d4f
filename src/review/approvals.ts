// Says where a pair stands with its reviewers, and which pairs wait for a given reviewer.

import { isSameName } from '../annotation/annotator.js';
import { isUnsealed, listCurrentAnnotations, type AnnotationSet } from '../annotation/consensus.js';
import { findSkipReason, type SkipReason } from '../annotation/queue.js';
import type { Pair } from '../dataset/pair/pair.js';
import type { Review } from '../dataset/schemas/pair.js';

/** Gathers a pair's reviews. Any edit to the pair voids them, and its author may not review it. */
export const collectReviews = ({ reviews, hash, spec }: Pair): AnnotationSet<Review> => ({
  annotations: reviews,
  hash,
  barred: spec.author ? [spec.author] : [],
  pickAnswer: ({ decision }) => decision,
});

/** Who has reviewed the pair's current version. Decisions are hidden until two people are done. */
export interface Approvals {
  /** The people who have reviewed the pair, whatever they decided. */
  reviewed: string[];
  /** The people who approve. */
  people: string[];
  /** The people who ask for changes. */
  objections: string[];
  /** The models that approve. They never count as people. */
  models: string[];
}

export function listApprovals(pair: Pair): Approvals {
  const reviews = collectReviews(pair);
  const listNames = (kind: Review['kind'], decision: Review['decision']) =>
    (isUnsealed(reviews) ? listCurrentAnnotations(reviews, kind) : [])
      .filter((review) => review.decision === decision)
      .map(({ reviewer }) => reviewer);
  return {
    reviewed: listCurrentAnnotations(reviews, 'person').map(({ reviewer }) => reviewer),
    people: listNames('person', 'approve'),
    objections: listNames('person', 'request-changes'),
    models: listNames('model', 'approve'),
  };
}

/** True if the model with this name has reviewed the pair's current version. */
export const isReviewedByModel = (pair: Pair, name: string): boolean =>
  listCurrentAnnotations(collectReviews(pair), 'model').some((review) =>
    isSameName(review.reviewer, name),
  );

/** The fields of a pair's summary that decide its place in the review queue. */
interface ReviewablePair {
  author: string | null;
  checks: string;
  problems: string[];
  approvals: Approvals;
}

export const alreadyReviewed = 'you have reviewed this version';

const skipMessages: Record<SkipReason, string> = {
  barred: 'you wrote it',
  done: alreadyReviewed,
  full: 'two people have reviewed it',
};

/** Says why a pair is not in this reviewer's queue, or returns undefined if it is. */
export function explainNotWaiting(
  { author, problems, approvals }: ReviewablePair,
  reviewer: string,
): string | undefined {
  if (problems.length) return 'its files do not load';
  const barred = author ? [author] : [];
  const reason = findSkipReason({ barred, done: approvals.reviewed }, reviewer);
  return reason && skipMessages[reason];
}

/**
 * Lists the pairs that wait for a reviewer. Pairs that need only one more review come first. Pairs
 * that fail their checks come last, because fixing them will void any review.
 */
export function listPairsToReview<T extends ReviewablePair>(pairs: T[], reviewer: string): T[] {
  const rank = ({ checks, approvals }: T) =>
    checks === 'failed' || checks === 'warned' ? 1 : -approvals.reviewed.length;
  return pairs
    .filter((pair) => !explainNotWaiting(pair, reviewer))
    .sort((a, b) => rank(a) - rank(b));
}
