import { hashJson } from '../platform/hash.js';
import { isBarred, panelSize, standingOpinions, type Opinion, type Panel } from './panel.js';

/** An opinion that may be the outcome of a discussion, and then names what it settles. */
export interface Settling extends Opinion {
  settles?: string;
}

export type Standing<T> = { opinions: T[] } & (
  | { state: 'open' | 'disputed'; consensus?: undefined }
  | { state: 'agreed' | 'adjudicated'; consensus: T }
);

/** An adjudication holds only for these very opinions, so a later change of mind reopens it. */
export const disputeHash = (opinions: Opinion[]): string =>
  hashJson(opinions.map((opinion) => hashJson(opinion)).sort());

/** Where a subject stands among reviewers of one kind. `essence` is what they must agree on. */
export function standingOf<T extends Settling>(
  panel: Panel<T>,
  kind: Opinion['kind'],
  essence: (opinion: T) => unknown,
): Standing<T> {
  const independent = panel.opinions.filter(({ settles }) => settles === undefined);
  const opinions = standingOpinions({ ...panel, opinions: independent }, kind);
  const [first] = opinions;
  if (!first || opinions.length < panelSize) return { state: 'open', opinions };
  const dispute = disputeHash(opinions);
  const ruling = panel.opinions.find(
    (opinion) =>
      opinion.settles === dispute && opinion.kind === kind && !isBarred(panel, opinion.reviewer),
  );
  if (ruling) return { state: 'adjudicated', opinions, consensus: ruling };
  const isAgreed = new Set(opinions.map((opinion) => hashJson(essence(opinion)))).size === 1;
  return isAgreed
    ? { state: 'agreed', opinions, consensus: first }
    : { state: 'disputed', opinions };
}
