import { disputeHash, standingOf, type Standing } from '../../annotation/adjudication.js';
import { isBarred, isBy, type Opinion, type Reviewer } from '../../annotation/panel.js';
import { InputError } from '../../platform/errors.js';
import { groupBy } from '../../stats/summary.js';
import type { SegmentInfo } from '../segments/segment.js';
import type { Ledger } from './ledger.js';
import type { SegmentOpinion } from './opinion-file.js';

export type Subject = Pick<SegmentInfo, 'id' | 'hash'>;

/** Segments on which two reviewers each give an opinion, blind: open coding, or the holdout. */
export interface Round<T extends SegmentOpinion, S extends Subject = SegmentInfo> {
  ledger: Ledger<T>;
  segments: S[];
  barred: string[];
  /** What two opinions must share to agree. */
  essence: (opinion: T) => unknown;
  /** Whether an opinion still means something. By default all do. */
  holds?: (opinion: T) => boolean;
}

const opinionsOn = <T extends SegmentOpinion>({ ledger, holds }: Round<T>, id: string): T[] =>
  ledger.on(id).filter((opinion) => holds?.(opinion) ?? true);

export interface Signer extends Reviewer {
  /** The opinion is the outcome of a discussion. With a hash, of a discussion of those opinions. */
  settling?: boolean | string;
}

/** The opinions come in the order of their reviewers' names, whichever was saved first. */
export function standingIn<T extends SegmentOpinion>(
  round: Round<T>,
  { id, hash }: Subject,
  kind: Opinion['kind'],
): Standing<T> {
  const opinions = opinionsOn(round, id).sort((a, b) => (a.reviewer < b.reviewer ? -1 : 1));
  return standingOf({ opinions, hash, barred: round.barred }, kind, round.essence);
}

export const ownOpinion = <T extends SegmentOpinion>(
  round: Round<T>,
  { id, hash }: Subject,
  reviewer: Reviewer,
): T | undefined =>
  opinionsOn(round, id).find(
    (each) => !each.settles && each.content_hash === hash && isBy(each, reviewer),
  );

/** What a reviewer may read: their own opinion alone, until two are in. */
export function visibleIn<T extends SegmentOpinion>(
  round: Round<T>,
  segment: Subject,
  viewer: Reviewer,
): T[] {
  const { state, opinions, consensus } = standingIn(round, segment, viewer.kind);
  if (state === 'open') return opinions.filter((each) => isBy(each, viewer));
  return state === 'adjudicated' ? [...opinions, consensus] : opinions;
}

export interface Progress {
  reviewer: string;
  done: number;
}

export function progressIn<T extends SegmentOpinion>(
  round: Round<T>,
  kind: Opinion['kind'],
): Progress[] {
  const opinions = round.segments.flatMap((each) => standingIn(round, each, kind).opinions);
  return [...groupBy(opinions, ({ reviewer }) => reviewer)]
    .map(([reviewer, own]) => ({ reviewer, done: own.length }))
    .sort((a, b) => (a.reviewer < b.reviewer ? -1 : 1));
}

export const segmentsIn = <T extends SegmentOpinion>(
  round: Round<T>,
  state: Standing<T>['state'],
  kind: Opinion['kind'],
): SegmentInfo[] => round.segments.filter((each) => standingIn(round, each, kind).state === state);

/** What lacks this reviewer's opinion. A second opinion comes first, since it finishes a segment. */
export function waitingFor<T extends SegmentOpinion, S extends SegmentInfo>(
  round: Round<T, S>,
  reviewer: Reviewer,
): S[] {
  if (isBarred(round, reviewer.reviewer)) return [];
  const [firsts, seconds]: [S[], S[]] = [[], []];
  for (const segment of round.segments) {
    if (ownOpinion(round, segment, reviewer)) continue;
    const { state, opinions } = standingIn(round, segment, reviewer.kind);
    if (state === 'open') (opinions.length ? seconds : firsts).push(segment);
  }
  return [...seconds, ...firsts];
}

/** What a reviewer has done and may change, and what waits: segments, or disputes when settling. */
export function queueOf<T extends SegmentOpinion>(
  round: Round<T>,
  signer: Signer,
): Record<'done' | 'waiting', SegmentInfo[]> {
  if (!signer.settling) {
    const done = round.segments.filter((each) => ownOpinion(round, each, signer));
    return { done, waiting: waitingFor(round, signer) };
  }
  const done = round.segments.filter((each) => {
    const { state, consensus } = standingIn(round, each, signer.kind);
    return state === 'adjudicated' && isBy(consensus, signer);
  });
  return { done, waiting: segmentsIn(round, 'disputed', signer.kind) };
}

/** The fields that sign an opinion, if this reviewer may give one on the segment as it stands. */
export function signature<T extends SegmentOpinion>(
  round: Round<T>,
  segment: Subject,
  signer: Signer,
): SegmentOpinion {
  const { reviewer, kind, settling } = signer;
  const { id, hash } = segment;
  const { state, opinions, consensus } = standingIn(round, segment, kind);
  const signed = { format: 1, segment: id, reviewer, kind, content_hash: hash } as const;
  if (!settling) {
    if (state === 'open' || ownOpinion(round, segment, signer)) return signed;
    const hint = 'A third can only settle a dispute, with --settle.';
    throw new InputError({ message: `two reviewers have decided on ${id} already`, hint });
  }
  if (state === 'open') {
    const hint = 'Two reviewers decide on it first, each alone.';
    throw new InputError({ message: `${id} is open, so there is nothing to settle`, hint });
  }
  const settles = disputeHash(opinions);
  if (settling !== true && settling !== settles) {
    const hint = 'Open it again to read the opinions as they now are.';
    throw new InputError({ message: `an opinion on ${id} has changed meanwhile`, hint });
  }
  if (state === 'adjudicated' && !isBy(consensus, signer)) {
    const hint = 'The outcome is changed under that name.';
    throw new InputError({ message: `${consensus.reviewer} has settled ${id} already`, hint });
  }
  return { ...signed, settles };
}
