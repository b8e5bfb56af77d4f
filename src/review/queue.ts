import type { Approvals } from './approval.js';
import { panelSize, sameName } from './panel.js';

interface Candidate {
  author: string | null;
  checks: string;
  problems: string[];
  approvals: Approvals;
}

/**
 * The pairs that wait for this reviewer. Those that need only one more review come first, and
 * those that fail their checks last, since mending them will void any review.
 */
export function reviewQueue<T extends Candidate>(pairs: T[], reviewer: string): T[] {
  const rank = ({ checks, approvals }: T) => (checks === 'failed' ? 1 : -approvals.reviewed.length);
  return pairs
    .filter(({ problems, approvals }) => !problems.length && approvals.reviewed.length < panelSize)
    .filter(
      ({ author, approvals }) =>
        ![author ?? '', ...approvals.reviewed].some((name) => sameName(name, reviewer)),
    )
    .sort((a, b) => rank(a) - rank(b));
}
