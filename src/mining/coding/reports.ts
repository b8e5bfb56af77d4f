// Computes the figures of coding and of the holdout. Only segments that two reviewers have finished
// enter a figure, so a report never reveals a sealed answer.

import type { AnnotatorKind } from '../../annotation/annotator.js';
import type { AnnotationState } from '../../annotation/consensus.js';
import type { Dataset } from '../../dataset/dataset.js';
import type { Assignment, HoldoutSample } from '../../dataset/schemas/mining.js';
import { exclusionReasons, type ExclusionReason } from '../../dataset/vocabulary.js';
import { countOccurrences, fromKeys, sortedGroups, union } from '../../platform/collections.js';
import { kappaMeasure } from '../../stats/agreement.js';
import { estimate, meanMeasure, type Estimate } from '../../stats/bootstrap.js';
import {
  countCodingOutcomes,
  listCodingStatuses,
  type CodingCounts,
  type CodingStatus,
} from './codes.js';
import { openHoldoutQueue, readHeldOutIds, readHoldout, resolveSituation } from './holdout.js';

/** This is below the usual 10,000, as reports are shown often and cover thousands of sessions. */
const resampling = { resamples: 2000 };

/** A proportion, `count` out of `of`, with its interval. */
export interface Share extends Estimate {
  count: number;
  of: number;
}

/** The segments of one session are alike, so the interval resamples whole sessions. */
function estimateShare<T extends { session: string }>(
  items: T[],
  isCounted: (item: T) => boolean,
): Share {
  const tallies = sortedGroups(items, ({ session }) => session).map(
    (group) => [group.filter(isCounted).length, group.length] as const,
  );
  const count = items.filter(isCounted).length;
  return { count, of: items.length, ...estimate(meanMeasure(tallies), resampling) };
}

export interface ReviewerAgreement {
  raw: Share;
  kappa: Estimate;
}

function estimateAgreement(
  segments: { session: string; answers: (string | null)[] }[],
): ReviewerAgreement {
  const items = segments.map(({ session, answers: [first = null, second = null] }) => ({
    session,
    first,
    second,
  }));
  return {
    raw: estimateShare(items, ({ first, second }) => first === second),
    kappa: estimate(kappaMeasure(sortedGroups(items, ({ session }) => session)), resampling),
  };
}

export interface ReviewerProgress {
  reviewer: string;
  done: number;
}

function countByReviewer(statuses: { independent: { reviewer: string }[] }[]): ReviewerProgress[] {
  const names = statuses.flatMap(({ independent }) => independent.map(({ reviewer }) => reviewer));
  return [...countOccurrences(names)]
    .map(([reviewer, done]) => ({ reviewer, done }))
    .sort((a, b) => (a.reviewer < b.reviewer ? -1 : 1));
}

export interface CodingReport {
  /** Says whether the figures come from people's codes or from models'. */
  kind: AnnotatorKind;
  counts: CodingCounts;
  reviewers: ReviewerProgress[];
  /** How often the two reviewers agreed to keep or to exclude, before any discussion. */
  agreement: ReviewerAgreement;
  /** How often each reason for excluding a segment was given. */
  reasons: Record<ExclusionReason, number>;
  /** A screener's precision is the share of its decided flags that the reviewers kept. */
  screeners: { screener: string; precision: Share }[];
}

/** Reports how far coding has come, and how well the reviewers agree. */
export function codingReport(dataset: Dataset, kind: AnnotatorKind = 'person'): CodingReport {
  const statuses = listCodingStatuses(dataset, kind);
  const finished = statuses.filter(({ state }) => state !== 'open');
  const codes = finished.flatMap(({ independent }) => independent);
  const countExcluded = (reason: ExclusionReason) =>
    codes.filter((code) => code.decision === 'exclude' && code.reason === reason).length;
  return {
    kind,
    counts: countCodingOutcomes(dataset, kind),
    reviewers: countByReviewer(statuses),
    agreement: estimateAgreement(
      finished.map(({ candidate, independent }) => ({
        session: candidate.session,
        answers: independent.map(({ decision, first_answer }) => first_answer ?? decision),
      })),
    ),
    reasons: fromKeys(exclusionReasons, countExcluded),
    screeners: estimatePrecisions(statuses),
  };
}

function estimatePrecisions(statuses: CodingStatus[]): CodingReport['screeners'] {
  const flags = statuses.flatMap(({ candidate }) => candidate.flags);
  const screeners = union(flags.map(({ screener }) => screener)).sort();
  const decided = statuses
    .filter(({ outcome }) => outcome === 'kept' || outcome === 'excluded')
    .map(({ candidate, outcome }) => ({ ...candidate, outcome }));
  return screeners.map((screener) => {
    const flagged = decided.filter((each) => each.flags.some((flag) => flag.screener === screener));
    return { screener, precision: estimateShare(flagged, ({ outcome }) => outcome === 'kept') };
  });
}

export interface HoldoutReport extends Omit<HoldoutSample, 'format' | 'segments'> {
  /** Says whether the figures come from people's assignments or from models'. */
  kind: AnnotatorKind;
  size: number;
  reviewers: ReviewerProgress[];
  /** The share of the finished segments that both reviewers assigned to some situation. */
  coverage: Share;
  /** The same share, with each discussion's outcome in place of the two assignments. */
  coverage_after_discussion: Share;
  uncovered: {
    id: string;
    request: string;
    situations: (string | null)[];
    /** The situation that a discussion chose, if there was a discussion. */
    settled?: string | null;
  }[];
  agreement: ReviewerAgreement;
  /** Open segments lack an assignment, disputed ones a discussion, and missing ones their text. */
  pending: Record<'open' | 'disputed' | 'missing', string[]>;
  /** The reviewers whose assignments do not count, because they helped to build the taxonomy. */
  discounted: string[];
}

/** Reports how well the taxonomy covers the held-out segments. It is undefined before a draw. */
export function holdoutReport(
  dataset: Dataset,
  kind: AnnotatorKind = 'person',
): HoldoutReport | undefined {
  const sample = readHoldout(dataset);
  if (!sample) return undefined;
  const queue = openHoldoutQueue(dataset);
  const resolve = (assignment: Assignment) => resolveSituation(dataset, assignment) ?? null;
  const resolveFirst = ({ situation, first_answer = situation }: Assignment) =>
    resolveSituation(dataset, { situation: first_answer }) ?? null;
  const segments = queue.segments.map((segment) => {
    const { state, independent, consensus } = queue.findStatus(segment, kind);
    const settled = state === 'adjudicated' ? resolve(consensus) : undefined;
    return {
      ...segment,
      state,
      independent,
      answers: independent.map(resolve),
      firstAnswers: independent.map(resolveFirst),
      settled,
    };
  });
  const finished = segments.filter(({ state }) => state !== 'open');
  const beforeDiscussion = finished.map((each) => ({ ...each, answers: each.firstAnswers }));
  const isCovered = ({ answers }: { answers: (string | null)[] }) => !answers.includes(null);
  const listIds = (state: AnnotationState) =>
    segments.filter((segment) => segment.state === state).map(({ id }) => id);
  const heldOutIds = [...readHeldOutIds(dataset)];
  const storedIds = new Set(segments.map(({ id }) => id));
  const assignments = queue.store.readAll().filter((assignment) => assignment.kind === kind);
  return {
    kind,
    size: heldOutIds.length,
    seed: sample.seed,
    coded_by: sample.coded_by,
    drawn_from: sample.drawn_from,
    late: sample.late,
    reviewers: countByReviewer(segments),
    coverage: estimateShare(beforeDiscussion, isCovered),
    coverage_after_discussion: estimateShare(finished, (segment) =>
      segment.settled === undefined ? isCovered(segment) : segment.settled !== null,
    ),
    uncovered: finished
      .filter((segment) => !isCovered(segment))
      .map(({ id, request, answers, settled }) => ({ id, request, situations: answers, settled })),
    agreement: estimateAgreement(beforeDiscussion),
    pending: {
      open: listIds('open'),
      disputed: listIds('disputed'),
      missing: heldOutIds.filter((id) => !storedIds.has(id)),
    },
    discounted: union(assignments.map(({ reviewer }) => reviewer)).filter((name) =>
      queue.isBarred(name),
    ),
  };
}
