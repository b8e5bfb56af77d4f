import {
  isBy,
  type AnnotationStatus,
  type Annotator,
  type SignedAnnotation,
} from '../../annotation/consensus.js';
import { perDataset, type Dataset } from '../../dataset/dataset.js';
import { codeSchema, type Code } from '../../dataset/schemas/mining.js';
import type { ExclusionReason } from '../../dataset/vocabulary.js';
import { groupBy } from '../../platform/collections.js';
import { InputError } from '../../platform/errors.js';
import { collapseWhitespace } from '../../platform/text.js';
import { listCandidates, type Candidate } from '../screening/screenings.js';
import { findSegment } from '../store/segments.js';
import { Ledger } from './segment-files.js';
import { findSegmentStatus, signSegment, type SegmentQueue, type Signer } from './segment-queue.js';

export type CodeDecision =
  | { decision: 'keep'; code: string; rationale: string }
  | { decision: 'exclude'; reason: ExclusionReason; rationale?: string }
  | { decision: 'no-consensus'; rationale?: string };

export const openCodingQueue = perDataset((dataset): SegmentQueue<Code, Candidate> => ({
  ledger: new Ledger(dataset.root, 'mining/codes', codeSchema),
  segments: listCandidates(dataset),
  barred: [],
  essence: ({ decision }) => decision,
}));

export function findCandidate(dataset: Dataset, start: string): Candidate {
  const { id } = findSegment(dataset, start);
  const candidate = listCandidates(dataset).find((each) => each.id === id);
  if (candidate) return candidate;
  const hint = 'Only what `paranoia mine screen` flags is coded.';
  throw new InputError({ message: `no screener has flagged ${id}`, hint });
}

function tidied(given: CodeDecision): CodeDecision {
  const rationale = given.rationale?.replace(/\r\n?/g, '\n').trim() || undefined;
  if (given.decision === 'no-consensus') return { decision: 'no-consensus', rationale };
  if (given.decision === 'exclude') return { decision: 'exclude', reason: given.reason, rationale };
  const code = collapseWhitespace(given.code);
  if (code && rationale) return { decision: 'keep', code, rationale };
  throw new InputError({
    message: `a kept segment needs a ${code ? 'rationale' : 'code'}`,
    hint: code ? 'Say what in the record shows the excess.' : 'Describe the situation briefly.',
  });
}

/** Records a decision in place of that reviewer's earlier one. */
export function saveCode(
  dataset: Dataset,
  segment: string,
  signer: Signer,
  decision: CodeDecision,
): { file: string } {
  const round = openCodingQueue(dataset);
  const candidate = findCandidate(dataset, segment);
  if (decision.decision === 'no-consensus' && !signer.settling) {
    const message = 'only a discussion ends without consensus';
    throw new InputError({ message, hint: 'Add --settle.' });
  }
  return round.ledger.save(() => {
    const signed = signSegment(round, candidate, signer);
    const { state, opinions } = findSegmentStatus(round, candidate, signer.kind);
    const areAll = (wanted: string) => opinions.every((each) => each.decision === wanted);
    if (signer.settling && state !== 'open') {
      if (areAll('exclude') || (areAll('keep') && decision.decision !== 'keep')) {
        throw new InputError({
          message: `both reviewers ${areAll('keep') ? 'keep' : 'exclude'} ${candidate.id}`,
          hint: 'A discussion settles a dispute, or gives two keeps one code.',
        });
      }
    }
    return { ...signed, ...tidied(decision) } as Code;
  });
}

/** The codes that a reviewer has used, the most used first. */
export function listCodesBy(
  dataset: Dataset,
  reviewer: Annotator,
): { code: string; uses: number }[] {
  const codes = openCodingQueue(dataset)
    .ledger.all()
    .flatMap((each) =>
      each.decision === 'keep' && !each.settles && isBy(each, reviewer) ? each.code : [],
    );
  return Array.from(groupBy(codes, String), ([code, all]) => ({ code, uses: all.length })).sort(
    (a, b) => b.uses - a.uses || (a.code < b.code ? -1 : 1),
  );
}

export type CodingOutcome = 'open' | 'disputed' | 'kept' | 'excluded' | 'no_consensus';
export type CodingCounts = Record<'candidates' | CodingOutcome, number>;
export type Coded = AnnotationStatus<Code> & { candidate: Candidate; outcome: CodingOutcome };

export interface KeptSegment {
  id: string;
  /** The one code that a discussion gave it, or else its reviewers' own. */
  codes: string[];
  rationales: string[];
  reviewers: string[];
}

const outcomes = { keep: 'kept', exclude: 'excluded', 'no-consensus': 'no_consensus' } as const;

export function findCodingStatus(
  dataset: Dataset,
  candidate: Candidate,
  kind: SignedAnnotation['kind'],
): Coded {
  const standing = findSegmentStatus(openCodingQueue(dataset), candidate, kind);
  const outcome = standing.consensus ? outcomes[standing.consensus.decision] : standing.state;
  return { ...standing, candidate, outcome };
}

export const codedCandidates = (dataset: Dataset, kind: SignedAnnotation['kind']): Coded[] =>
  openCodingQueue(dataset).segments.map((candidate) => findCodingStatus(dataset, candidate, kind));

export function countsOf(coded: Coded[]): CodingCounts {
  const counts = { open: 0, disputed: 0, kept: 0, excluded: 0, no_consensus: 0 };
  for (const { outcome } of coded) counts[outcome]++;
  return { candidates: coded.length, ...counts };
}

export const countCodingOutcomes = (
  dataset: Dataset,
  kind: SignedAnnotation['kind'] = 'person',
): CodingCounts => countsOf(codedCandidates(dataset, kind));

const distinct = (texts: string[]) => [...new Set(texts)];
const keeps = (codes: Code[]) => codes.filter((code) => code.decision === 'keep');

/** The segments that reviewers of one kind have kept by consensus, by id. */
export const keptSegments = (
  dataset: Dataset,
  kind: SignedAnnotation['kind'] = 'person',
): KeptSegment[] =>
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
export function listToDiscuss(dataset: Dataset, kind: SignedAnnotation['kind']): Candidate[] {
  const coded = codedCandidates(dataset, kind);
  const hasTwoCodes = ({ state, opinions }: Coded) =>
    state === 'agreed' &&
    distinct(keeps(opinions).map(({ code }) => code.toLowerCase())).length > 1;
  return [...coded.filter(({ state }) => state === 'disputed'), ...coded.filter(hasTwoCodes)].map(
    ({ candidate }) => candidate,
  );
}
