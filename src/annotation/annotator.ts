// An annotator is whoever records a decision about something: a pair's reviewer, a segment's coder,
// an episode's labeller or a study's rater. This file says when two annotators are the same.

import { sha256 } from '../platform/hash.js';

export type AnnotatorKind = 'person' | 'model';

/**
 * A name, and whether a person or a model works under that name. A model's annotation never counts
 * as a person's and never replaces a person's, even when the two share a name.
 */
export interface Annotator {
  reviewer: string;
  kind: AnnotatorKind;
}

/** Who signs an annotation. In an adjudication, `settles` is the hash of the dispute. */
export interface Signature extends Annotator {
  settles?: string;
}

/** Case, spacing and Unicode form do not tell names apart, so "A. B" and "a.  b " are one name. */
export const normalizeName = (name: string): string =>
  name.normalize('NFKC').trim().replace(/\s+/g, ' ').toLowerCase();

export const isSameName = (a: string, b: string): boolean => normalizeName(a) === normalizeName(b);

export const isBy = (annotation: Annotator, { reviewer, kind }: Annotator): boolean =>
  annotation.kind === kind && isSameName(annotation.reviewer, reviewer);

/**
 * Turns a name into a safe file name, without an extension. A name that loses characters on the way
 * gets a short hash as a suffix, so that "A. B" and "A B" do not share a file.
 */
export function toFileName(reviewer: string): string {
  const name = normalizeName(reviewer);
  const slug = name
    .replace(/[^\p{L}\p{N}]+/gu, '-')
    .replace(/^-|-$/g, '')
    .slice(0, 40);
  return slug === name ? slug : `${slug || 'reviewer'}-${sha256(name).slice(0, 6)}`;
}

/** Gives each role its own file name: `first`, `first.model` or `first.adjudication`. */
export function toFileStem({ reviewer, kind, settles }: Signature): string {
  const parts = [toFileName(reviewer)];
  if (kind === 'model') parts.push('model');
  if (settles) parts.push('adjudication');
  return parts.join('.');
}
