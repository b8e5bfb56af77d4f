import { isBy, type Reviewer } from '../../annotation/panel.js';
import { perDataset, type Dataset } from '../../dataset/dataset.js';
import { codeSchema, type Code } from '../../dataset/schemas/coding.js';
import type { ExclusionReason } from '../../dataset/vocabulary.js';
import { InputError } from '../../platform/errors.js';
import { collapseWhitespace } from '../../platform/text.js';
import { groupBy } from '../../stats/summary.js';
import { Ledger } from '../opinions/ledger.js';
import { signature, standingIn, type Round, type Signer } from '../opinions/round.js';
import { listCandidates, type Candidate } from '../screening/screenings.js';
import { findSegment } from '../store/segments.js';

export type Decision =
  | { decision: 'keep'; code: string; rationale: string }
  | { decision: 'exclude'; reason: ExclusionReason; rationale?: string }
  | { decision: 'no-consensus'; rationale?: string };

export const codingRound = perDataset((dataset): Round<Code, Candidate> => ({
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

function tidied(given: Decision): Decision {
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
  decision: Decision,
): { file: string } {
  const round = codingRound(dataset);
  const candidate = findCandidate(dataset, segment);
  if (decision.decision === 'no-consensus' && !signer.settling) {
    const message = 'only a discussion ends without consensus';
    throw new InputError({ message, hint: 'Add --settle.' });
  }
  return round.ledger.save(() => {
    const signed = signature(round, candidate, signer);
    const { state, opinions } = standingIn(round, candidate, signer.kind);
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
export function codesBy(dataset: Dataset, reviewer: Reviewer): { code: string; uses: number }[] {
  const codes = codingRound(dataset)
    .ledger.all()
    .flatMap((each) =>
      each.decision === 'keep' && !each.settles && isBy(each, reviewer) ? each.code : [],
    );
  return Array.from(groupBy(codes, String), ([code, all]) => ({ code, uses: all.length })).sort(
    (a, b) => b.uses - a.uses || (a.code < b.code ? -1 : 1),
  );
}
