// Decides which subjects wait for an annotator, and what an annotator may save.

import { isBy, isSameName, type Annotator, type Signature } from './annotator.js';
import {
  findStatus,
  hashDispute,
  isBarred,
  requiredAnnotators,
  type AnnotationSet,
  type AnnotationState,
  type SignedAnnotation,
} from './consensus.js';

/** The annotator is barred, or has annotated the subject, or two others have. */
export type SkipReason = 'barred' | 'done' | 'full';

/** Says why a subject needs no annotation from `name`. `done` names those who have annotated it. */
export function findSkipReason(
  subject: { barred: string[]; done: string[] },
  name: string,
): SkipReason | undefined {
  if (isBarred(subject, name)) return 'barred';
  if (subject.done.some((other) => isSameName(other, name))) return 'done';
  return subject.done.length < requiredAnnotators ? undefined : 'full';
}

export interface QueueEntry<S> {
  subject: S;
  needs: 'first' | 'second' | 'adjudication';
}

export interface AnnotationQueue<S> {
  /** A subject that needs its second annotation comes first, because that finishes the subject. */
  waiting: QueueEntry<S>[];
  /** The subjects that this annotator has annotated or adjudicated, and may still change. */
  done: S[];
  /** How many subjects are in each state, among annotators of the same kind. */
  counts: Record<AnnotationState, number>;
  /** How many more subjects would wait if this annotator were not barred from them. */
  barred: number;
}

/** Builds an annotator's queue. With `adjudicate`, the queue holds the disputes instead. */
export function buildQueue<S, T extends SignedAnnotation>(
  subjects: S[],
  collect: (subject: S) => AnnotationSet<T>,
  annotator: Annotator,
  { adjudicate = false } = {},
): AnnotationQueue<S> {
  const counts = { open: 0, agreed: 0, disputed: 0, adjudicated: 0 };
  const queue: AnnotationQueue<S> = { waiting: [], done: [], counts, barred: 0 };
  for (const subject of subjects) {
    const set = collect(subject);
    const { state, independent, consensus } = findStatus(set, annotator.kind);
    counts[state]++;
    const isDone = adjudicate
      ? state === 'adjudicated' && isBy(consensus, annotator)
      : independent.some((annotation) => isBy(annotation, annotator));
    if (isDone) queue.done.push(subject);
    if (isDone || state !== (adjudicate ? 'disputed' : 'open')) continue;

    if (isBarred(set, annotator.reviewer)) queue.barred++;
    else if (adjudicate) queue.waiting.push({ subject, needs: 'adjudication' });
    else queue.waiting.push({ subject, needs: independent.length ? 'second' : 'first' });
  }
  queue.waiting.sort((a, b) => Number(b.needs === 'second') - Number(a.needs === 'second'));
  return queue;
}

/** Why a save is not allowed. Each kind of annotation words these reasons for its own subjects. */
export type RefusalReason =
  | 'barred'
  /** Two others have annotated the subject already. */
  | 'full'
  /** An adjudication was offered, but the subject is still open, or its annotators agree. */
  | 'open'
  | 'agreed'
  /** One of the two annotations has changed since the adjudicator read them. */
  | 'changed'
  /** Somebody else has adjudicated the dispute, and the refusal's `by` names them. */
  | 'adjudicated';

/** Checks that an annotation or adjudication with this signature may be saved now. */
export function findSaveRefusal<T extends SignedAnnotation>(
  set: AnnotationSet<T>,
  signature: Signature,
  { canAdjudicateAgreed = false } = {},
): { reason: RefusalReason; by?: string } | undefined {
  if (isBarred(set, signature.reviewer)) return { reason: 'barred' };
  const { state, independent, consensus } = findStatus(set, signature.kind);
  if (!signature.settles) {
    const isCorrection = independent.some((annotation) => isBy(annotation, signature));
    return state === 'open' || isCorrection ? undefined : { reason: 'full' };
  }
  if (state === 'open' || (state === 'agreed' && !canAdjudicateAgreed)) return { reason: state };
  if (signature.settles !== hashDispute(independent)) return { reason: 'changed' };
  if (state === 'adjudicated' && !isBy(consensus, signature)) {
    return { reason: 'adjudicated', by: consensus.reviewer };
  }
  return undefined;
}
