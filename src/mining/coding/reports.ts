import { isBarred, type SignedAnnotation } from '../../annotation/consensus.js';
import type { Dataset } from '../../dataset/dataset.js';
import type { Assignment, HoldoutSample } from '../../dataset/schemas/mining.js';
import { exclusionReasons, type ExclusionReason } from '../../dataset/vocabulary.js';
import { sortedGroups } from '../../platform/collections.js';
import { kappaMeasure } from '../../stats/agreement.js';
import { estimate, meanMeasure, type Estimate } from '../../stats/bootstrap.js';
import {
  codedCandidates,
  countsOf,
  openCodingQueue,
  type Coded,
  type CodingCounts,
} from './codes.js';
import { openHoldoutQueue, readHoldout, resolveSituation } from './holdout.js';
import { findSegmentStatus, progressIn, type ReviewerProgress } from './segment-queue.js';

/** Fewer than the usual 10,000, since a status is asked for often and over thousands of sessions. */
const resampling = { resamples: 2000 };

export interface Share extends Estimate {
  count: number;
  of: number;
}

/** The segments of one session are alike, so every interval here resamples whole sessions. */
export function shareOf<T extends { session: string }>(
  items: T[],
  isHit: (item: T) => boolean,
): Share {
  const tallies = sortedGroups(items, ({ session }) => session).map(
    (own) => [own.filter(isHit).length, own.length] as const,
  );
  const count = items.filter(isHit).length;
  return { count, of: items.length, ...estimate(meanMeasure(tallies), resampling) };
}

/** The classes in which two reviewers put one segment. */
export interface TwoCalls {
  session: string;
  first: string | null;
  second: string | null;
}

export interface ReviewerAgreement {
  raw: Share;
  kappa: Estimate;
}

export const agreementBetween = (items: TwoCalls[]): ReviewerAgreement => ({
  raw: shareOf(items, ({ first, second }) => first === second),
  kappa: estimate(kappaMeasure(sortedGroups(items, ({ session }) => session)), resampling),
});

export interface CodingReport {
  /** Whose codes these figures rest on. */
  kind: SignedAnnotation['kind'];
  counts: CodingCounts;
  reviewers: ReviewerProgress[];
  /** On keep or exclude, before discussion. */
  agreement: ReviewerAgreement;
  /** How often a reviewer gave each reason. */
  reasons: Record<ExclusionReason, number>;
  /** Of what each screener flagged and the reviewers have kept or excluded, the share kept. */
  screeners: { screener: string; precision: Share }[];
}

function precisions(coded: Coded[]): CodingReport['screeners'] {
  const names = new Set(coded.flatMap(({ candidate }) => candidate.flags.map((f) => f.screener)));
  const decided = coded
    .filter(({ outcome }) => outcome === 'kept' || outcome === 'excluded')
    .map(({ candidate, outcome }) => ({ ...candidate, outcome }));
  return [...names].sort().map((screener) => ({
    screener,
    precision: shareOf(
      decided.filter(({ flags }) => flags.some((flag) => flag.screener === screener)),
      ({ outcome }) => outcome === 'kept',
    ),
  }));
}

/** Only segments that two have coded enter a figure, so none gives a sealed decision away. */
export function codingReport(
  dataset: Dataset,
  kind: SignedAnnotation['kind'] = 'person',
): CodingReport {
  const coded = codedCandidates(dataset, kind);
  const calls = coded.flatMap(({ candidate: { session }, opinions: [first, second] }) =>
    first && second ? { session, first: first.decision, second: second.decision } : [],
  );
  const given = coded
    .flatMap(({ state, opinions }) => (state === 'open' ? [] : opinions))
    .flatMap((code) => (code.decision === 'exclude' ? code.reason : []));
  const reasons = exclusionReasons.map((name) => [name, given.filter((r) => r === name).length]);
  return {
    kind,
    counts: countsOf(coded),
    reviewers: progressIn(openCodingQueue(dataset), kind),
    agreement: agreementBetween(calls),
    reasons: Object.fromEntries(reasons) as CodingReport['reasons'],
    screeners: precisions(coded),
  };
}

export interface HoldoutReport extends Omit<HoldoutSample, 'format' | 'segments'> {
  /** Whose assignments these figures rest on. */
  kind: SignedAnnotation['kind'];
  size: number;
  reviewers: ReviewerProgress[];
  /** Of the segments that two have assigned, the share that both put in some situation. */
  coverage: Share;
  /** The same, with the outcome of each discussion in place of the two assignments. */
  coverage_after_discussion: Share;
  uncovered: {
    id: string;
    request: string;
    situations: (string | null)[];
    /** Where a discussion put it, if there was one. */
    settled?: string | null;
  }[];
  agreement: ReviewerAgreement;
  /** Segments that lack an assignment, that wait for a discussion, and that the store lacks. */
  pending: Record<'open' | 'disputed' | 'missing', string[]>;
  /** Those whose assignments do not count, since they have helped to build the taxonomy. */
  discounted: string[];
}

export function holdoutReport(
  dataset: Dataset,
  kind: SignedAnnotation['kind'] = 'person',
): HoldoutReport | undefined {
  const sample = readHoldout(dataset);
  if (!sample) return undefined;
  const round = openHoldoutQueue(dataset);
  const now = (assignment: Assignment) => resolveSituation(dataset, assignment) ?? null;
  const all = round.segments.map((segment) => {
    const { state, opinions, consensus } = findSegmentStatus(round, segment, kind);
    const settled = state === 'adjudicated' ? now(consensus) : undefined;
    return { ...segment, state, situations: opinions.map(now), settled };
  });
  const done = all.filter(({ state }) => state !== 'open');
  const isCovered = ({ situations }: (typeof all)[number]) => !situations.includes(null);
  const idsIn = (wanted: string) => all.filter(({ state }) => state === wanted).map(({ id }) => id);
  const present = new Set(all.map(({ id }) => id));
  const assigners = round.ledger.all().flatMap((each) => (each.kind === kind ? each.reviewer : []));
  const { seed, coded_by, drawn_from, late, segments } = sample;
  return {
    kind,
    size: segments.length,
    ...{ seed, coded_by, drawn_from, late },
    reviewers: progressIn(round, kind),
    coverage: shareOf(done, isCovered),
    coverage_after_discussion: shareOf(done, (each) =>
      each.settled === undefined ? isCovered(each) : each.settled !== null,
    ),
    uncovered: done
      .filter((each) => !isCovered(each))
      .map(({ id, request, situations, settled }) => ({ id, request, situations, settled })),
    agreement: agreementBetween(
      done.map(({ session, situations: [first = null, second = null] }) => ({
        session,
        first,
        second,
      })),
    ),
    pending: {
      open: idsIn('open'),
      disputed: idsIn('disputed'),
      missing: segments.filter((id) => !present.has(id)),
    },
    discounted: [...new Set(assigners)].filter((name) => isBarred(round, name)),
  };
}
