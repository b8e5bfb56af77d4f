import { sha256 } from '../platform/hash.js';

/** One reviewer's word on one version of something: a pair, a log segment or an episode. */
export interface Opinion {
  reviewer: string;
  kind: 'person' | 'model';
  content_hash: string;
}

/** Everything that has been said about a subject, and the version of it that now counts. */
export interface Panel<T extends Opinion> {
  opinions: T[];
  hash: string;
  /** Those who may not review it, such as its author. */
  barred: string[];
}

export const panelSize = 2;

const identity = (name: string): string =>
  name.normalize('NFKC').trim().replace(/\s+/g, ' ').toLowerCase();

export const sameName = (a: string, b: string): boolean => identity(a) === identity(b);

export type Reviewer = Pick<Opinion, 'reviewer' | 'kind'>;

export const isBy = (opinion: Reviewer, { reviewer, kind }: Reviewer): boolean =>
  opinion.kind === kind && sameName(opinion.reviewer, reviewer);

export const isBarred = ({ barred }: Pick<Panel<Opinion>, 'barred'>, name: string): boolean =>
  barred.some((other) => sameName(other, name));

/** The opinions on the present version, one for each reviewer. Any change voids the earlier ones. */
export function standingOpinions<T extends Opinion>(panel: Panel<T>, kind: Opinion['kind']): T[] {
  const valid = panel.opinions.filter(
    (opinion) =>
      opinion.kind === kind &&
      opinion.content_hash === panel.hash &&
      !isBarred(panel, opinion.reviewer),
  );
  return [...new Map(valid.map((opinion) => [identity(opinion.reviewer), opinion])).values()];
}

export const isComplete = (panel: Panel<Opinion>): boolean =>
  standingOpinions(panel, 'person').length >= panelSize;

/** Reviewers are blind to each other until two are done. One who may not review may read them all. */
export function visibleTo<T extends Opinion>(panel: Panel<T>, viewer: string): T[] {
  if (isComplete(panel) || isBarred(panel, viewer)) return panel.opinions;
  return panel.opinions.filter(({ reviewer }) => sameName(reviewer, viewer));
}

/** One file for each reviewer, so that reviews made apart merge in git. */
export function fileNameFor(reviewer: string): string {
  const name = identity(reviewer);
  const slug = name
    .replace(/[^\p{L}\p{N}]+/gu, '-')
    .replace(/^-|-$/g, '')
    .slice(0, 40);
  return slug === name ? slug : `${slug || 'reviewer'}-${sha256(name).slice(0, 6)}`;
}
