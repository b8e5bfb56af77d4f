// Applies the annotation rules to segments. Coding and the holdout each define a `SegmentQueue`.
// In mining, an adjudication is called a discussion, and to save one is to settle the segment.

import { isBy, type Annotator, type AnnotatorKind } from '../../annotation/annotator.js';
import {
  findStatus,
  hashDispute,
  isBarred,
  listCurrentAnnotations,
  listVisibleInStatus,
  type AnnotationSet,
  type AnnotationStatus,
} from '../../annotation/consensus.js';
import { buildQueue, findSaveRefusal, type SaveRefusal } from '../../annotation/queue.js';
import { InputError, type Problem } from '../../platform/errors.js';
import type { SegmentInfo } from '../segments.js';
import type { SegmentAnnotation, SegmentStore } from './segment-store.js';

type SegmentVersion = Pick<SegmentInfo, 'id' | 'hash'>;

/** Segments that two reviewers each annotate, without seeing each other's answers. */
export interface SegmentQueue<
  T extends SegmentAnnotation,
  S extends SegmentInfo = SegmentInfo,
> extends Pick<AnnotationSet<T>, 'barred' | 'pickAnswer'> {
  store: SegmentStore<T>;
  segments: S[];
  /** Leaves out annotations that have lost their meaning. Without this, every annotation counts. */
  isValid?: (annotation: T) => boolean;
  /** Allows a discussion even when the two reviewers agree. */
  canAdjudicateAgreed?: boolean;
}

/** The reviewer who is about to save an annotation. */
export interface Signer extends Annotator {
  /**
   * Set when the annotation is the outcome of a discussion. A string is the hash of the dispute
   * that was discussed, and the save is refused if either reviewer's annotation has changed since.
   */
  settling?: boolean | string;
}

function collectAnnotations<T extends SegmentAnnotation>(
  { store, barred, pickAnswer, isValid = () => true }: SegmentQueue<T>,
  { id, hash }: SegmentVersion,
): AnnotationSet<T> {
  const annotations = store
    .listOn(id)
    .filter(isValid)
    .sort((a, b) => (a.reviewer < b.reviewer ? -1 : 1));
  return { annotations, hash, barred, pickAnswer };
}

/** The status lists the annotations by reviewer's name, whichever was saved first. */
export const findSegmentStatus = <T extends SegmentAnnotation>(
  queue: SegmentQueue<T>,
  segment: SegmentVersion,
  kind: AnnotatorKind,
): AnnotationStatus<T> => findStatus(collectAnnotations(queue, segment), kind);

export const findOwnAnnotation = <T extends SegmentAnnotation>(
  queue: SegmentQueue<T>,
  segment: SegmentVersion,
  reviewer: Annotator,
): T | undefined =>
  findSegmentStatus(queue, segment, reviewer.kind).independent.find((each) => isBy(each, reviewer));

export const listUnsealedOnSegment = <T extends SegmentAnnotation>(
  queue: SegmentQueue<T>,
  segment: SegmentVersion,
  viewer: Annotator,
): T[] => listVisibleInStatus(findSegmentStatus(queue, segment, viewer.kind), viewer);

/**
 * Lists the segments that a reviewer has done and that still wait. When settling, disputes wait.
 */
export function listSegmentsFor<T extends SegmentAnnotation>(
  queue: SegmentQueue<T>,
  signer: Signer,
): Record<'done' | 'waiting', SegmentInfo[]> {
  const collect = (segment: SegmentInfo) => collectAnnotations(queue, segment);
  const adjudicate = Boolean(signer.settling);
  const { done, waiting } = buildQueue(queue.segments, collect, signer, { adjudicate });
  return { done, waiting: waiting.map(({ subject }) => subject) };
}

/** Gives the fields that sign a new annotation, and throws if the reviewer may not save one now. */
export function signSegment<T extends SegmentAnnotation>(
  queue: SegmentQueue<T>,
  segment: SegmentVersion,
  { reviewer, kind, settling }: Signer,
): SegmentAnnotation {
  const { id, hash } = segment;
  const set = collectAnnotations(queue, segment);
  const signed: SegmentAnnotation = { format: 1, segment: id, reviewer, kind, content_hash: hash };
  if (settling) {
    signed.settles = settling === true ? hashDispute(listCurrentAnnotations(set, kind)) : settling;
  }
  const refusal = findSaveRefusal(set, signed, queue);
  if (refusal) throw new InputError(describeRefusal(refusal, signed));
  return signed;
}

/** Only the holdout bars anybody: those who helped to build the taxonomy that it tests. */
const describeBarred = (reviewer: string): Problem => ({
  message: `${reviewer} coded the kept segments or built the taxonomy, and so cannot test it`,
  hint: 'Another reviewer gives --as NAME.',
});

export function refuseBuilder(queue: { barred: string[] }, reviewer: string): void {
  if (isBarred(queue, reviewer)) throw new InputError(describeBarred(reviewer));
}

function describeRefusal(refusal: SaveRefusal, { segment, reviewer }: SegmentAnnotation): Problem {
  switch (refusal.reason) {
    case 'barred':
      return describeBarred(reviewer);
    case 'full':
      return {
        message: `two reviewers have decided on ${segment} already`,
        hint: 'A third can only settle a dispute, with --settle.',
      };
    case 'open':
      return {
        message: `${segment} is open, so there is nothing to settle`,
        hint: 'Two reviewers decide on it first, each alone.',
      };
    case 'agreed':
      return { message: `both agree on ${segment}, so it needs no settling` };
    case 'changed':
      return {
        message: `an opinion on ${segment} has changed meanwhile`,
        hint: 'Open it again to read the opinions as they now are.',
      };
    case 'adjudicated':
      return {
        message: `${refusal.by} has settled ${segment} already`,
        hint: 'The outcome is changed under that name.',
      };
  }
}
