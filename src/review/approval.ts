import type { Pair } from '../dataset/pair.js';

export const approvalsNeeded = 2;

const identity = (name: string): string => name.trim().toLowerCase();

/** Who has approved the pair as it now stands. Its author never counts, and models stand apart. */
export function approvalsOf({ reviews, hash, spec }: Pair): { people: string[]; models: string[] } {
  const valid = reviews.filter(
    ({ reviewer, decision, content_hash }) =>
      decision === 'approve' &&
      content_hash === hash &&
      identity(reviewer) !== identity(spec.author ?? ''),
  );
  const names = (kind: string) => {
    const ofKind = valid.filter((review) => review.kind === kind);
    return [...new Map(ofKind.map(({ reviewer }) => [identity(reviewer), reviewer])).values()];
  };
  return { people: names('person'), models: names('model') };
}
