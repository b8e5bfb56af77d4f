import { isBarred } from '../../annotation/panel.js';
import { perDataset, type Dataset } from '../../dataset/dataset.js';
import { assignmentSchema, type Assignment } from '../../dataset/schemas/coding.js';
import { currentSituation, loadTaxonomy, unknownSituation } from '../../dataset/taxonomy.js';
import { InputError } from '../../platform/errors.js';
import { keptSegments } from '../coding/consensus.js';
import { Ledger } from '../opinions/ledger.js';
import { signature, standingIn, type Round, type Signer } from '../opinions/round.js';
import type { SegmentInfo } from '../segments/segment.js';
import { findSegment, listSegments } from '../store/segments.js';
import { consolidationSoFar, heldOut, holdoutFolder } from './sample.js';

/** Those who shaped the taxonomy: by consolidating it, or by coding what it was built from. */
function builders(dataset: Dataset): string[] {
  const taxonomy = loadTaxonomy(dataset);
  const kept = [...keptSegments(dataset, 'person'), ...keptSegments(dataset, 'model')];
  return [
    ...new Set([
      ...consolidationSoFar(dataset).builders,
      ...taxonomy.ids.flatMap((id) => taxonomy.get(id).provenance?.built_by ?? []),
      ...kept.flatMap(({ reviewers }) => reviewers),
    ]),
  ];
}

/** Where an assignment points after renames and merges. Undefined if that situation is gone. */
export const situationNow = (dataset: Dataset, { situation }: Pick<Assignment, 'situation'>) =>
  situation === null ? null : currentSituation(dataset, situation);

const ledgerOf = perDataset(
  ({ root }) => new Ledger<Assignment>(root, holdoutFolder, assignmentSchema),
);

export function holdoutRound(dataset: Dataset): Round<Assignment> {
  const ids = heldOut(dataset);
  return {
    ledger: ledgerOf(dataset),
    segments: listSegments(dataset).filter(({ id }) => ids.has(id)),
    barred: builders(dataset),
    essence: (assignment) => situationNow(dataset, assignment),
    holds: (assignment) => situationNow(dataset, assignment) !== undefined,
  };
}

export function findHeldOut(dataset: Dataset, start: string): SegmentInfo {
  const segment = findSegment(dataset, start);
  if (heldOut(dataset).has(segment.id)) return segment;
  const hint = '`paranoia mine holdout --next` shows what waits for you.';
  throw new InputError({ message: `${segment.id} is not held out`, hint });
}

export function refuseBuilder(round: Round<Assignment>, reviewer: string): void {
  if (!isBarred(round, reviewer)) return;
  throw new InputError({
    message: `${reviewer} coded the kept segments or built the taxonomy, and so cannot test it`,
    hint: 'Another reviewer gives --as NAME.',
  });
}

/**
 * Assigns a held-out segment to a situation, or with null to none. Working out who is barred reads
 * every code, so a caller that saves many passes its `round`.
 */
export function saveAssignment(
  dataset: Dataset,
  start: string,
  signer: Signer,
  given: string | null,
  round = holdoutRound(dataset),
): { file: string } {
  const segment = findHeldOut(dataset, start);
  refuseBuilder(round, signer.reviewer);
  const situation = situationNow(dataset, { situation: given });
  if (situation === undefined) {
    throw new InputError(unknownSituation(given ?? '', loadTaxonomy(dataset)));
  }
  return round.ledger.save(() => {
    const signed = signature(round, segment, signer);
    if (signer.settling && standingIn(round, segment, signer.kind).state === 'agreed') {
      throw new InputError({ message: `both agree on ${segment.id}, so it needs no settling` });
    }
    return { ...signed, situation };
  });
}
