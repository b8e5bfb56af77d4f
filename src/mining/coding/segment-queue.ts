import {
  findStatus,
  hashDispute,
  isBarred,
  isBy,
  type AnnotationStatus,
  type Annotator,
  type SignedAnnotation,
} from '../../annotation/consensus.js';
import { groupBy } from '../../platform/collections.js';
import { InputError } from '../../platform/errors.js';
import type { SegmentInfo } from '../segments.js';
import type { Ledger, SegmentOpinion } from './segment-files.js';

export type Subject = Pick<SegmentInfo, 'id' | 'hash'>;

/** Segments on which two reviewers each give an opinion, blind: open coding, or the holdout. */
export interface SegmentQueue<T extends SegmentOpinion, S extends Subject = SegmentInfo> {
  ledger: Ledger<T>;
  segments: S[];
  barred: string[];
  /** What two opinions must share to agree. */
  essence: (opinion: T) => unknown;
  /** Whether an opinion still means something. By default all do. */
  holds?: (opinion: T) => boolean;
}

const opinionsOn = <T extends SegmentOpinion>(
  { ledger, holds }: SegmentQueue<T>,
  id: string,
): T[] => ledger.on(id).filter((opinion) => holds?.(opinion) ?? true);

export interface Signer extends Annotator {
  /** The opinion is the outcome of a discussion. With a hash, of a discussion of those opinions. */
  settling?: boolean | string;
}

/** The opinions come in the order of their reviewers' names, whichever was saved first. */
export function findSegmentStatus<T extends SegmentOpinion>(
  round: SegmentQueue<T>,
  { id, hash }: Subject,
  kind: SignedAnnotation['kind'],
): AnnotationStatus<T> {
  const opinions = opinionsOn(round, id).sort((a, b) => (a.reviewer < b.reviewer ? -1 : 1));
  return findStatus({ opinions, hash, barred: round.barred }, kind, round.essence);
}

export const findOwnAnnotation = <T extends SegmentOpinion>(
  round: SegmentQueue<T>,
  { id, hash }: Subject,
  reviewer: Annotator,
): T | undefined =>
  opinionsOn(round, id).find(
    (each) => !each.settles && each.content_hash === hash && isBy(each, reviewer),
  );

/** What a reviewer may read: their own opinion alone, until two are in. */
export function listUnsealedOnSegment<T extends SegmentOpinion>(
  round: SegmentQueue<T>,
  segment: Subject,
  viewer: Annotator,
): T[] {
  const { state, opinions, consensus } = findSegmentStatus(round, segment, viewer.kind);
  if (state === 'open') return opinions.filter((each) => isBy(each, viewer));
  return state === 'adjudicated' ? [...opinions, consensus] : opinions;
}

export interface ReviewerProgress {
  reviewer: string;
  done: number;
}

export function progressIn<T extends SegmentOpinion>(
  round: SegmentQueue<T>,
  kind: SignedAnnotation['kind'],
): ReviewerProgress[] {
  const opinions = round.segments.flatMap((each) => findSegmentStatus(round, each, kind).opinions);
  return [...groupBy(opinions, ({ reviewer }) => reviewer)]
    .map(([reviewer, own]) => ({ reviewer, done: own.length }))
    .sort((a, b) => (a.reviewer < b.reviewer ? -1 : 1));
}

export const segmentsIn = <T extends SegmentOpinion>(
  round: SegmentQueue<T>,
  state: AnnotationStatus<T>['state'],
  kind: SignedAnnotation['kind'],
): SegmentInfo[] =>
  round.segments.filter((each) => findSegmentStatus(round, each, kind).state === state);

/** What lacks this reviewer's opinion. A second opinion comes first, since it finishes a segment. */
export function waitingFor<T extends SegmentOpinion, S extends SegmentInfo>(
  round: SegmentQueue<T, S>,
  reviewer: Annotator,
): S[] {
  if (isBarred(round, reviewer.reviewer)) return [];
  const [firsts, seconds]: [S[], S[]] = [[], []];
  for (const segment of round.segments) {
    if (findOwnAnnotation(round, segment, reviewer)) continue;
    const { state, opinions } = findSegmentStatus(round, segment, reviewer.kind);
    if (state === 'open') (opinions.length ? seconds : firsts).push(segment);
  }
  return [...seconds, ...firsts];
}

/** What a reviewer has done and may change, and what waits: segments, or disputes when settling. */
export function listSegmentsFor<T extends SegmentOpinion>(
  round: SegmentQueue<T>,
  signer: Signer,
): Record<'done' | 'waiting', SegmentInfo[]> {
  if (!signer.settling) {
    const done = round.segments.filter((each) => findOwnAnnotation(round, each, signer));
    return { done, waiting: waitingFor(round, signer) };
  }
  const done = round.segments.filter((each) => {
    const { state, consensus } = findSegmentStatus(round, each, signer.kind);
    return state === 'adjudicated' && isBy(consensus, signer);
  });
  return { done, waiting: segmentsIn(round, 'disputed', signer.kind) };
}

/** The fields that sign an opinion, if this reviewer may give one on the segment as it stands. */
export function signSegment<T extends SegmentOpinion>(
  round: SegmentQueue<T>,
  segment: Subject,
  signer: Signer,
): SegmentOpinion {
  const { reviewer, kind, settling } = signer;
  const { id, hash } = segment;
  const { state, opinions, consensus } = findSegmentStatus(round, segment, kind);
  const signed = { format: 1, segment: id, reviewer, kind, content_hash: hash } as const;
  if (!settling) {
    if (state === 'open' || findOwnAnnotation(round, segment, signer)) return signed;
    const hint = 'A third can only settle a dispute, with --settle.';
    throw new InputError({ message: `two reviewers have decided on ${id} already`, hint });
  }
  if (state === 'open') {
    const hint = 'Two reviewers decide on it first, each alone.';
    throw new InputError({ message: `${id} is open, so there is nothing to settle`, hint });
  }
  const settles = hashDispute(opinions);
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
