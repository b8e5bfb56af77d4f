// In coding, two reviewers read each flagged segment. Each either excludes it, or keeps it under a
// code: a few words of their own that name the situation.

import { isBy, type Annotator, type AnnotatorKind } from '../../annotation/annotator.js';
import { perDataset, type Dataset } from '../../dataset/dataset.js';
import { codeSchema, type Code } from '../../dataset/schemas/mining.js';
import type { ExclusionReason } from '../../dataset/vocabulary.js';
import { countOccurrences, union, uniqueBy } from '../../platform/collections.js';
import { InputError } from '../../platform/errors.js';
import { collapseWhitespace } from '../../platform/text.js';
import { listCandidates, type Candidate } from '../screening/screenings.js';
import { findSegment, getListedId } from '../store/segments.js';
import { SegmentQueue, type Signer } from './segment-queue.js';
import { openSegmentStore } from './segment-store.js';

export type CodeDecision =
  | { decision: 'keep'; code: string; rationale: string }
  | { decision: 'exclude'; reason: ExclusionReason; rationale?: string }
  | { decision: 'no-consensus'; rationale?: string };

export const openCodingQueue = perDataset((dataset) => {
  const store = openSegmentStore<Code>(dataset.root, 'mining/codes', codeSchema);
  return new SegmentQueue(dataset, store, listCandidates(dataset), {
    barred: [],
    pickAnswer: ({ decision }) => decision,
    // Two reviewers who both keep a segment may still have to agree on its code.
    canAdjudicateAgreed: true,
  });
});

/** Finds a flagged segment by its id, or by the start of its id. */
export function findCandidate(dataset: Dataset, idPrefix: string): Candidate {
  const id = getListedId(dataset, findSegment(dataset, idPrefix).id);
  const candidate = listCandidates(dataset).find((each) => each.id === id);
  if (candidate) return candidate;
  const hint = 'Only what `paranoia mine screen` flags is coded.';
  throw new InputError({ message: `no screener has flagged ${id}`, hint });
}

/** Saves a reviewer's decision to keep or exclude a segment, in place of their earlier one. */
export function saveCode(
  dataset: Dataset,
  segment: string,
  signer: Signer,
  decision: CodeDecision,
): { file: string } {
  const queue = openCodingQueue(dataset);
  const candidate = findCandidate(dataset, segment);
  if (decision.decision === 'no-consensus' && !signer.settling) {
    const message = 'only a discussion ends without consensus';
    throw new InputError({ message, hint: 'Add --settle.' });
  }
  return queue.save(candidate, signer, (signed) => {
    const { independent } = queue.findStatus(candidate, signer.kind);
    if (signer.settling) refuseOverruling(independent, decision);
    return { ...signed, ...normalizeDecision(decision) } as Code;
  });
}

/** When both reviewers made the same decision, a discussion may only choose the code of a keep. */
function refuseOverruling([first, ...others]: Code[], { decision }: CodeDecision): void {
  if (!first || others.some((other) => other.decision !== first.decision)) return;
  if (first.decision === 'keep' && decision === 'keep') return;
  throw new InputError({
    message: `both reviewers ${first.decision} ${first.segment}`,
    hint: 'A discussion settles a dispute, or gives two keeps one code.',
  });
}

function normalizeDecision(given: CodeDecision): CodeDecision {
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

const filterKeeps = (codes: Code[]) => codes.filter((code) => code.decision === 'keep');

/** Lists the codes that a reviewer has used, starting with the most used. */
export function listCodesBy(dataset: Dataset, reviewer: Annotator) {
  const keeps = filterKeeps(openCodingQueue(dataset).store.readAll()).filter(
    (each) => !each.settles && isBy(each, reviewer),
  );
  const getKey = ({ segment, code }: (typeof keeps)[number]) =>
    getListedId(dataset, segment) + code;
  const codes = uniqueBy(keeps, getKey).map(({ code }) => code);
  return [...countOccurrences(codes.sort())].map(([code, uses]) => ({ code, uses }));
}

export type CodingStatus = ReturnType<typeof findCodingStatus>;
export type CodingCounts = ReturnType<typeof countCodingOutcomes>;

const outcomes = { keep: 'kept', exclude: 'excluded', 'no-consensus': 'no_consensus' } as const;

export function findCodingStatus(dataset: Dataset, candidate: Candidate, kind: AnnotatorKind) {
  const status = openCodingQueue(dataset).findStatus(candidate, kind);
  const outcome = status.consensus ? outcomes[status.consensus.decision] : status.state;
  return { ...status, candidate, outcome };
}

export const listCodingStatuses = (dataset: Dataset, kind: AnnotatorKind): CodingStatus[] =>
  openCodingQueue(dataset).segments.map((candidate) => findCodingStatus(dataset, candidate, kind));

export function countCodingOutcomes(dataset: Dataset, kind: AnnotatorKind = 'person') {
  const statuses = listCodingStatuses(dataset, kind);
  const counts = { open: 0, disputed: 0, kept: 0, excluded: 0, no_consensus: 0 };
  for (const { outcome } of statuses) counts[outcome]++;
  return { candidates: statuses.length, ...counts };
}

export interface KeptSegment {
  id: string;
  /** The code that a discussion chose, or else the codes of the two reviewers. */
  codes: string[];
  rationales: string[];
  reviewers: string[];
}

/** Lists the segments that people, or models, have kept by consensus. They are sorted by id. */
export const keptSegments = (dataset: Dataset, kind: AnnotatorKind = 'person'): KeptSegment[] =>
  listCodingStatuses(dataset, kind)
    .filter(({ outcome }) => outcome === 'kept')
    .map(({ candidate, state, independent, consensus }) => {
      const deciding = state === 'adjudicated' ? [consensus] : independent;
      const all = [...deciding, ...independent];
      return {
        id: candidate.id,
        codes: union(filterKeeps(deciding).map(({ code }) => code)),
        rationales: union(filterKeeps(all).map(({ rationale }) => rationale)),
        reviewers: union(all.map(({ reviewer }) => reviewer)).sort(),
      };
    });

/** Lists the disputed segments, and then those that both reviewers keep under different codes. */
export function listToDiscuss(dataset: Dataset, kind: AnnotatorKind): Candidate[] {
  const statuses = listCodingStatuses(dataset, kind);
  const disputed = statuses.filter(({ state }) => state === 'disputed');
  const withTwoCodes = statuses.filter(
    ({ state, independent }) =>
      state === 'agreed' &&
      union(filterKeeps(independent).map(({ code }) => code.toLowerCase())).length > 1,
  );
  return [...disputed, ...withTwoCodes].map(({ candidate }) => candidate);
}
