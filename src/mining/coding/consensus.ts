import type { Standing } from '../../annotation/adjudication.js';
import type { Opinion } from '../../annotation/panel.js';
import type { Dataset } from '../../dataset/dataset.js';
import type { Code } from '../../dataset/schemas/coding.js';
import { standingIn } from '../opinions/round.js';
import type { Candidate } from '../screening/screenings.js';
import { codingRound } from './codes.js';

export type Outcome = 'open' | 'disputed' | 'kept' | 'excluded' | 'no_consensus';
export type CodingCounts = Record<'candidates' | Outcome, number>;
export type Coded = Standing<Code> & { candidate: Candidate; outcome: Outcome };

export interface KeptSegment {
  id: string;
  /** The one code that a discussion gave it, or else its reviewers' own. */
  codes: string[];
  rationales: string[];
  reviewers: string[];
}

const outcomes = { keep: 'kept', exclude: 'excluded', 'no-consensus': 'no_consensus' } as const;

export function codedAs(dataset: Dataset, candidate: Candidate, kind: Opinion['kind']): Coded {
  const standing = standingIn(codingRound(dataset), candidate, kind);
  const outcome = standing.consensus ? outcomes[standing.consensus.decision] : standing.state;
  return { ...standing, candidate, outcome };
}

export const codedCandidates = (dataset: Dataset, kind: Opinion['kind']): Coded[] =>
  codingRound(dataset).segments.map((candidate) => codedAs(dataset, candidate, kind));

export function countsOf(coded: Coded[]): CodingCounts {
  const counts = { open: 0, disputed: 0, kept: 0, excluded: 0, no_consensus: 0 };
  for (const { outcome } of coded) counts[outcome]++;
  return { candidates: coded.length, ...counts };
}

export const codingCounts = (dataset: Dataset, kind: Opinion['kind'] = 'person'): CodingCounts =>
  countsOf(codedCandidates(dataset, kind));

const distinct = (texts: string[]) => [...new Set(texts)];
const keeps = (codes: Code[]) => codes.filter((code) => code.decision === 'keep');

/** The segments that reviewers of one kind have kept by consensus, by id. */
export const keptSegments = (dataset: Dataset, kind: Opinion['kind'] = 'person'): KeptSegment[] =>
  codedCandidates(dataset, kind)
    .filter(({ outcome }) => outcome === 'kept')
    .map(({ candidate, state, opinions, consensus }) => {
      const ruling = state === 'adjudicated' ? [consensus] : [];
      const all = [...ruling, ...opinions];
      return {
        id: candidate.id,
        codes: distinct(keeps(ruling.length ? ruling : opinions).map(({ code }) => code)),
        rationales: distinct(keeps(all).map(({ rationale }) => rationale)),
        reviewers: distinct(all.map(({ reviewer }) => reviewer)).sort(),
      };
    });

/** What a discussion has before it: the disputes, then the pairs of keeps whose codes differ. */
export function toDiscuss(dataset: Dataset, kind: Opinion['kind']): Candidate[] {
  const coded = codedCandidates(dataset, kind);
  const hasTwoCodes = ({ state, opinions }: Coded) =>
    state === 'agreed' &&
    distinct(keeps(opinions).map(({ code }) => code.toLowerCase())).length > 1;
  return [...coded.filter(({ state }) => state === 'disputed'), ...coded.filter(hasTwoCodes)].map(
    ({ candidate }) => candidate,
  );
}
