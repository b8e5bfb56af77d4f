import { isBarred, type Opinion } from '../../annotation/panel.js';
import type { Dataset } from '../../dataset/dataset.js';
import type { Assignment, HoldoutSample } from '../../dataset/schemas/coding.js';
import {
  agreementBetween,
  shareOf,
  type ReviewerAgreement,
  type Share,
} from '../opinions/figures.js';
import { progressIn, standingIn, type Progress } from '../opinions/round.js';
import { holdoutRound, situationNow } from './assignments.js';
import { readHoldout } from './sample.js';

export interface HoldoutReport extends Omit<HoldoutSample, 'format' | 'segments'> {
  /** Whose assignments these figures rest on. */
  kind: Opinion['kind'];
  size: number;
  reviewers: Progress[];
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
  kind: Opinion['kind'] = 'person',
): HoldoutReport | undefined {
  const sample = readHoldout(dataset);
  if (!sample) return undefined;
  const round = holdoutRound(dataset);
  const now = (assignment: Assignment) => situationNow(dataset, assignment) ?? null;
  const all = round.segments.map((segment) => {
    const { state, opinions, consensus } = standingIn(round, segment, kind);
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
