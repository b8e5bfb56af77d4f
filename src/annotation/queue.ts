import type { Approvals } from './approval.js';
import { panelSize, sameName } from './panel.js';

interface Candidate {
  author: string | null;
  checks: string;
  problems: string[];
  approvals: Approvals;
}

export const alreadyReviewed = 'you have reviewed this version';

/** Why a pair does not wait for this reviewer, if it does not. */
export function whyNotWaiting(
  { author, problems, approvals }: Candidate,
  reviewer: string,
): string | undefined {
  if (problems.length) return 'its files do not load';
  if (sameName(author ?? '', reviewer)) return 'you wrote it';
  if (approvals.reviewed.some((name) => sameName(name, reviewer))) return alreadyReviewed;
  return approvals.reviewed.length < panelSize ? undefined : 'two people have reviewed it';
}

/**
 * The pairs that wait for this reviewer. Those that need only one more review come first, and
 * those that fail their checks last, since mending them will void any review.
 */
export function reviewQueue<T extends Candidate>(pairs: T[], reviewer: string): T[] {
  const rank = ({ checks, approvals }: T) => (checks === 'failed' ? 1 : -approvals.reviewed.length);
  return pairs.filter((pair) => !whyNotWaiting(pair, reviewer)).sort((a, b) => rank(a) - rank(b));
}
