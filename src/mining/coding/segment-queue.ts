// Applies the annotation rules to segments. Coding and the holdout each open a `SegmentQueue`.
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
import { buildQueue, findSaveRefusal, type RefusalReason } from '../../annotation/queue.js';
import type { AnnotationStore } from '../../annotation/store.js';
import type { Dataset } from '../../dataset/dataset.js';
import { groupBy, union } from '../../platform/collections.js';
import { InputError, type Problem } from '../../platform/errors.js';
import type { SegmentInfo } from '../segments.js';
import { getListedId, isCurrent } from '../store/segments.js';
import type { SegmentAnnotation } from './segment-store.js';

type SegmentVersion = Pick<SegmentInfo, 'id' | 'hash'>;

interface QueueRules<T extends SegmentAnnotation> extends Pick<
  AnnotationSet<T>,
  'barred' | 'pickAnswer'
> {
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

/** Makes the annotations of a segment's copies count for the listed segment, discussions included. */
function adoptAnnotations<T extends SegmentAnnotation>(set: AnnotationSet<T>, id: string) {
  const adopt = (each: T) =>
    each.segment === id ? each : { ...each, segment: id, content_hash: set.hash };
  const adopted = { ...set, annotations: set.annotations.map(adopt) };
  const annotations = set.annotations.map((each) => {
    if (!each.settles || each.segment === id) return adopt(each);
    const { segment, content_hash } = each;
    const current = listCurrentAnnotations(adopted, each.kind);
    const discussed = current.map((opinion) => ({ ...opinion, segment, content_hash }));
    const isStillSettled = each.settles === hashDispute(discussed);
    return isStillSettled ? { ...adopt(each), settles: hashDispute(current) } : adopt(each);
  });
  // The first discussion that fits is the one that counts, so the listed segment's go first.
  const isOwnDiscussion = (at: number) =>
    set.annotations[at]?.settles && set.annotations[at].segment === id;
  const first = annotations.filter((_, at) => isOwnDiscussion(at));
  return { ...set, annotations: union(first, annotations) };
}

/** Segments that two reviewers each annotate, without seeing each other's answers. */
export class SegmentQueue<T extends SegmentAnnotation, S extends SegmentInfo = SegmentInfo> {
  private bySegment = new Map<string, T[]>();

  constructor(
    private readonly dataset: Dataset,
    readonly store: AnnotationStore<T>,
    readonly segments: S[],
    private readonly rules: QueueRules<T>,
  ) {
    this.refresh();
  }

  /** Picks up changes from outside, such as a `git pull` or a save in another terminal. */
  refresh(): void {
    this.bySegment = groupBy(this.store.readAll(), ({ segment }) =>
      getListedId(this.dataset, segment),
    );
  }

  /** The annotations are sorted by their reviewers' names, whichever was saved first. */
  private collect({ id, hash }: SegmentVersion): AnnotationSet<T> {
    const { barred, pickAnswer, isValid = () => true } = this.rules;
    const stored = (this.bySegment.get(id) ?? []).filter(isValid);
    const own = stored.filter(({ segment }) => segment === id);
    const ofCopies = stored.filter(
      ({ segment, content_hash }) =>
        segment !== id && isCurrent(this.dataset, segment, content_hash),
    );
    // A reviewer's annotation of the listed segment comes last, and so replaces one of a copy.
    const originals = [...ofCopies, ...own].sort((a, b) => (a.reviewer < b.reviewer ? -1 : 1));
    const set = { annotations: originals, hash, barred, pickAnswer };
    return ofCopies.length ? adoptAnnotations(set, id) : set;
  }

  findStatus(segment: SegmentVersion, kind: AnnotatorKind): AnnotationStatus<T> {
    return findStatus(this.collect(segment), kind);
  }

  findOwn(segment: SegmentVersion, reviewer: Annotator): T | undefined {
    return this.findStatus(segment, reviewer.kind).independent.find((each) => isBy(each, reviewer));
  }

  listVisible(segment: SegmentVersion, viewer: Annotator): T[] {
    return listVisibleInStatus(this.findStatus(segment, viewer.kind), viewer);
  }

  /** Lists what a reviewer has done and what still waits. When settling, the disputes wait. */
  listFor(signer: Signer): Record<'done' | 'waiting', S[]> {
    const options = { adjudicate: Boolean(signer.settling) };
    const queue = buildQueue(this.segments, (segment) => this.collect(segment), signer, options);
    return { done: queue.done, waiting: queue.waiting.map(({ subject }) => subject) };
  }

  isBarred(reviewer: string): boolean {
    return isBarred(this.rules, reviewer);
  }

  /** Gives the fields that sign a new annotation, and throws if the reviewer may not save one. */
  sign(segment: SegmentVersion, { reviewer, kind, settling }: Signer): SegmentAnnotation {
    const { id, hash } = segment;
    const set = this.collect(segment);
    const signed: SegmentAnnotation = {
      format: 1,
      segment: id,
      reviewer,
      kind,
      content_hash: hash,
    };
    if (settling) {
      signed.settles =
        settling === true ? hashDispute(listCurrentAnnotations(set, kind)) : settling;
    }
    const refusal = findSaveRefusal(set, signed, this.rules);
    if (refusal) throw new InputError(describeRefusals(signed, refusal.by)[refusal.reason]);
    return signed;
  }

  refuseBarred(reviewer: string): void {
    if (this.isBarred(reviewer)) throw new InputError(describeBarred(reviewer));
  }

  /** Once a reviewer can see the other's answer, a change must not alter their measured agreement. */
  private keepFirstAnswer(segment: SegmentVersion, annotation: T): T {
    const earlier = this.findOwn(segment, annotation);
    if (!earlier || this.findStatus(segment, annotation.kind).state === 'open') return annotation;
    const { pickAnswer } = this.rules;
    const first = earlier.first_answer === undefined ? pickAnswer(earlier) : earlier.first_answer;
    return first === pickAnswer(annotation) ? annotation : { ...annotation, first_answer: first };
  }

  /** Signs and saves an annotation. `complete` adds the answer, and runs under the lock. */
  save(segment: SegmentVersion, signer: Signer, complete: (signed: SegmentAnnotation) => T) {
    const saved = this.store.save(() => {
      this.refresh();
      const annotation = complete(this.sign(segment, signer));
      return signer.settling ? annotation : this.keepFirstAnswer(segment, annotation);
    });
    this.refresh();
    return saved;
  }
}

/** Only the holdout bars anybody: those who helped to build the taxonomy that it tests. */
const describeBarred = (reviewer: string): Problem => ({
  message: `${reviewer} coded the kept segments or built the taxonomy, and so cannot test it`,
  hint: 'Another reviewer gives --as NAME.',
});

const describeRefusals = (
  { segment, reviewer }: SegmentAnnotation,
  settledBy = '',
): Record<RefusalReason, Problem> => ({
  barred: describeBarred(reviewer),
  full: {
    message: `two reviewers have decided on ${segment} already`,
    hint: 'A third can only settle a dispute, with --settle.',
  },
  open: {
    message: `${segment} is open, so there is nothing to settle`,
    hint: 'Two reviewers decide on it first, each alone.',
  },
  agreed: { message: `both agree on ${segment}, so it needs no settling` },
  changed: {
    message: `an opinion on ${segment} has changed meanwhile`,
    hint: 'Open it again to read the opinions as they now are.',
  },
  adjudicated: {
    message: `${settledBy} has settled ${segment} already`,
    hint: 'The outcome is changed under that name.',
  },
});
