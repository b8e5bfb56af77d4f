import type { Pair } from '../dataset/pair.js';
import type { Review } from '../dataset/schemas/review.js';
import { isComplete, sameName, standingOpinions, type Panel } from './panel.js';

export const panelOf = ({ reviews, hash, spec }: Pair): Panel<Review> => ({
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

export function approvalsOf(pair: Pair): Approvals {
  const panel = panelOf(pair);
  const unsealed = isComplete(panel);
  const names = (kind: Review['kind'], decision: Review['decision']) =>
    standingOpinions(panel, kind)
      .filter((review) => unsealed && review.decision === decision)
      .map(({ reviewer }) => reviewer);
  return {
    reviewed: standingOpinions(panel, 'person').map(({ reviewer }) => reviewer),
    people: names('person', 'approve'),
    objections: names('person', 'request-changes'),
    models: names('model', 'approve'),
  };
}

/** Whether this model has had its say on the pair as it now stands. */
export const isReviewedByModel = (pair: Pair, name: string): boolean =>
  standingOpinions(panelOf(pair), 'model').some(({ reviewer }) => sameName(reviewer, name));
