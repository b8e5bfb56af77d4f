import { hashJson, sha256 } from '../platform/hash.js';

/** One reviewer's word on one version of something: a pair, a log segment or an episode. */
export interface SignedAnnotation {
  reviewer: string;
  kind: 'person' | 'model';
  content_hash: string;
}

/** Everything that has been said about a subject, and the version of it that now counts. */
export interface AnnotationSet<T extends SignedAnnotation> {
  opinions: T[];
  hash: string;
  /** Those who may not review it, such as its author. */
  barred: string[];
}

export const requiredAnnotators = 2;

const identity = (name: string): string =>
  name.normalize('NFKC').trim().replace(/\s+/g, ' ').toLowerCase();

export const isSameName = (a: string, b: string): boolean => identity(a) === identity(b);

export type Annotator = Pick<SignedAnnotation, 'reviewer' | 'kind'>;

export const isBy = (opinion: Annotator, { reviewer, kind }: Annotator): boolean =>
  opinion.kind === kind && isSameName(opinion.reviewer, reviewer);

export const isBarred = (
  { barred }: Pick<AnnotationSet<SignedAnnotation>, 'barred'>,
  name: string,
): boolean => barred.some((other) => isSameName(other, name));

/** The opinions on the present version, one for each reviewer. Any change voids the earlier ones. */
export function listCurrentAnnotations<T extends SignedAnnotation>(
  panel: AnnotationSet<T>,
  kind: SignedAnnotation['kind'],
): T[] {
  const valid = panel.opinions.filter(
    (opinion) =>
      opinion.kind === kind &&
      opinion.content_hash === panel.hash &&
      !isBarred(panel, opinion.reviewer),
  );
  return [...new Map(valid.map((opinion) => [identity(opinion.reviewer), opinion])).values()];
}

export const isComplete = (panel: AnnotationSet<SignedAnnotation>): boolean =>
  listCurrentAnnotations(panel, 'person').length >= requiredAnnotators;

/** Reviewers are blind to each other until two are done. One who may not review may read them all. */
export function listVisibleAnnotations<T extends SignedAnnotation>(
  panel: AnnotationSet<T>,
  viewer: string,
): T[] {
  if (isComplete(panel) || isBarred(panel, viewer)) return panel.opinions;
  return panel.opinions.filter(({ reviewer }) => isSameName(reviewer, viewer));
}

/** One file for each reviewer, so that reviews made apart merge in git. */
export function toFileName(reviewer: string): string {
  const name = identity(reviewer);
  const slug = name
    .replace(/[^\p{L}\p{N}]+/gu, '-')
    .replace(/^-|-$/g, '')
    .slice(0, 40);
  return slug === name ? slug : `${slug || 'reviewer'}-${sha256(name).slice(0, 6)}`;
}

/** An opinion that may be the outcome of a discussion, and then names what it settles. */
export interface Settling extends SignedAnnotation {
  settles?: string;
}

export type AnnotationStatus<T> = { opinions: T[] } & (
  | { state: 'open' | 'disputed'; consensus?: undefined }
  | { state: 'agreed' | 'adjudicated'; consensus: T }
);

/** An adjudication holds only for these very opinions, so a later change of mind reopens it. */
export const hashDispute = (opinions: SignedAnnotation[]): string =>
  hashJson(opinions.map((opinion) => hashJson(opinion)).sort());

/** Where a subject stands among reviewers of one kind. `essence` is what they must agree on. */
export function findStatus<T extends Settling>(
  panel: AnnotationSet<T>,
  kind: SignedAnnotation['kind'],
  essence: (opinion: T) => unknown,
): AnnotationStatus<T> {
  const independent = panel.opinions.filter(({ settles }) => settles === undefined);
  const opinions = listCurrentAnnotations({ ...panel, opinions: independent }, kind);
  const [first] = opinions;
  if (!first || opinions.length < requiredAnnotators) return { state: 'open', opinions };
  const dispute = hashDispute(opinions);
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
