import type { Opinion } from '../../annotation/panel.js';
import type { Dataset } from '../../dataset/dataset.js';
import { exclusionReasons, type ExclusionReason } from '../../dataset/vocabulary.js';
import {
  agreementBetween,
  shareOf,
  type ReviewerAgreement,
  type Share,
} from '../opinions/figures.js';
import { progressIn, type Progress } from '../opinions/round.js';
import { codingRound } from './codes.js';
import { codedCandidates, countsOf, type Coded, type CodingCounts } from './consensus.js';

export interface CodingReport {
  /** Whose codes these figures rest on. */
  kind: Opinion['kind'];
  counts: CodingCounts;
  reviewers: Progress[];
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
export function codingReport(dataset: Dataset, kind: Opinion['kind'] = 'person'): CodingReport {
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
    reviewers: progressIn(codingRound(dataset), kind),
    agreement: agreementBetween(calls),
    reasons: Object.fromEntries(reasons) as CodingReport['reasons'],
    screeners: precisions(coded),
  };
}
