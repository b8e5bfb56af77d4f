// Two annotators read a subject independently. If their answers agree, that is the consensus. If
// not, the subject is disputed until somebody saves an adjudication. This file holds those rules.

import { hashJson } from '../platform/hash.js';
import {
  isBy,
  isSameName,
  normalizeName,
  type Annotator,
  type AnnotatorKind,
  type Signature,
} from './annotator.js';

export const requiredAnnotators = 2;

/** The fields that every stored review, code, assignment and label has. */
export interface SignedAnnotation extends Signature {
  /** The version of the subject that the annotator read. */
  content_hash: string;
}

/** Everything that is stored about one subject, with the rules that say what counts. */
export interface AnnotationSet<T extends SignedAnnotation> {
  annotations: T[];
  /** The subject's current version. An annotation of any other version does not count. */
  hash: string;
  /** The names that may not annotate the subject, such as its author's. */
  barred: string[];
  /** Picks the part of an annotation that must be equal for two annotators to agree. */
  pickAnswer: (annotation: T) => unknown;
}

/** How far a subject has come. `independent` holds the annotations that are not adjudications. */
export type AnnotationStatus<T> = { independent: T[] } & (
  | { state: 'open' | 'disputed'; consensus?: undefined }
  | { state: 'agreed' | 'adjudicated'; consensus: T }
);

export type AnnotationState = AnnotationStatus<unknown>['state'];

export const isBarred = ({ barred }: { barred: string[] }, name: string): boolean =>
  barred.some((other) => isSameName(other, name));

/** Lists the independent annotations of the current version, at most one for each annotator. */
export function listCurrentAnnotations<T extends SignedAnnotation>(
  set: AnnotationSet<T>,
  kind: AnnotatorKind,
): T[] {
  const current = set.annotations.filter(
    (annotation) =>
      annotation.settles === undefined &&
      annotation.kind === kind &&
      annotation.content_hash === set.hash &&
      !isBarred(set, annotation.reviewer),
  );
  return [...new Map(current.map((each) => [normalizeName(each.reviewer), each])).values()];
}

/** An adjudication stores this hash, so the dispute reopens when either annotation changes. */
export const hashDispute = (annotations: SignedAnnotation[]): string =>
  hashJson(annotations.map((annotation) => hashJson(annotation)).sort());

/** Works out a subject's status among people, or among models. The two kinds never mix. */
export function findStatus<T extends SignedAnnotation>(
  set: AnnotationSet<T>,
  kind: AnnotatorKind,
): AnnotationStatus<T> {
  const independent = listCurrentAnnotations(set, kind);
  const [first] = independent;
  if (!first || independent.length < requiredAnnotators) return { state: 'open', independent };

  const dispute = hashDispute(independent);
  const adjudication = set.annotations.find(
    (each) => each.settles === dispute && each.kind === kind && !isBarred(set, each.reviewer),
  );
  if (adjudication) return { state: 'adjudicated', independent, consensus: adjudication };

  const answers = new Set(independent.map((annotation) => hashJson(set.pickAnswer(annotation))));
  return answers.size === 1
    ? { state: 'agreed', independent, consensus: first }
    : { state: 'disputed', independent };
}

/** True once two people have annotated the subject. Until then their answers are sealed. */
export const isUnsealed = <T extends SignedAnnotation>(set: AnnotationSet<T>): boolean =>
  listCurrentAnnotations(set, 'person').length >= requiredAnnotators;

/**
 * Lists the stored annotations that `viewer` may read: only the viewer's own until two people are
 * done. A barred viewer will never annotate the subject, and so may always read everything.
 */
export function listVisibleAnnotations<T extends SignedAnnotation>(
  set: AnnotationSet<T>,
  viewer: string,
): T[] {
  if (isUnsealed(set) || isBarred(set, viewer)) return set.annotations;
  return set.annotations.filter(({ reviewer }) => isSameName(reviewer, viewer));
}

/** Lists the annotations behind a status. While the subject is open, only the viewer's own show. */
export function listVisibleInStatus<T extends SignedAnnotation>(
  { state, independent, consensus }: AnnotationStatus<T>,
  viewer: Annotator,
): T[] {
  if (state === 'open') return independent.filter((annotation) => isBy(annotation, viewer));
  return state === 'adjudicated' ? [...independent, consensus] : independent;
}
