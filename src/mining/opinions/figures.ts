import { kappaMeasure } from '../../stats/agreement.js';
import { estimate, meanMeasure, type Estimate } from '../../stats/bootstrap.js';
import { sortedGroups } from '../../stats/summary.js';

/** Fewer than the usual 10,000, since a status is asked for often and over thousands of sessions. */
const resampling = { resamples: 2000 };

export interface Share extends Estimate {
  count: number;
  of: number;
}

/** The segments of one session are alike, so every interval here resamples whole sessions. */
export function shareOf<T extends { session: string }>(
  items: T[],
  isHit: (item: T) => boolean,
): Share {
  const tallies = sortedGroups(items, ({ session }) => session).map(
    (own) => [own.filter(isHit).length, own.length] as const,
  );
  const count = items.filter(isHit).length;
  return { count, of: items.length, ...estimate(meanMeasure(tallies), resampling) };
}

/** The classes in which two reviewers put one segment. */
export interface TwoCalls {
  session: string;
  first: string | null;
  second: string | null;
}

export interface ReviewerAgreement {
  raw: Share;
  kappa: Estimate;
}

export const agreementBetween = (items: TwoCalls[]): ReviewerAgreement => ({
  raw: shareOf(items, ({ first, second }) => first === second),
  kappa: estimate(kappaMeasure(sortedGroups(items, ({ session }) => session)), resampling),
});
