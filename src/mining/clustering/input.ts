// Chooses the segments to cluster, and the text that describes each. That text is either reviewers'
// codes or screeners' flags. The steps of a segment are never embedded.
import type { Dataset } from '../../dataset/dataset.js';
import type { Consolidation } from '../../dataset/schemas/mining.js';
import type { Form } from '../../dataset/vocabulary.js';
import { collapseWhitespace } from '../../platform/text.js';
import { keptSegments } from '../coding/codes.js';
import { readHeldOutIds } from '../coding/holdout.js';
import { listCandidates } from '../screening/screenings.js';

export type Basis = Consolidation['basis'];
export type Coders = Consolidation['coders'];

export interface InputChoice {
  /** The default is codes, or flags if reviewers have not kept any segment yet. */
  basis?: Basis;
  /** Whose codes to use. A model's codes are used only on request. */
  kind?: 'person' | 'model';
}

/** What reviewers or screeners wrote about a segment. */
export interface SegmentDescription {
  id: string;
  /** The codes, or the flagged actions. */
  labels: string[];
  /** The rationales of the codes, or the failures that the flags name. */
  reasons: string[];
  forms: Form[];
  reviewers: string[];
}

export interface ClusterInput {
  basis: Basis;
  coders: Coders;
  /** These are sorted by id, so that the order of import does not affect the tree. */
  descriptions: SegmentDescription[];
  heldOut: number;
}

const listDistinct = (texts: string[]): string[] =>
  [...new Set(texts.map(collapseWhitespace))].filter(Boolean);

export const toEmbeddingText = ({ labels, reasons }: SegmentDescription): string =>
  [...labels, ...reasons].join('\n');

export const toInputChoice = ({
  basis,
  coders,
}: {
  basis: Basis;
  coders: Coders;
}): InputChoice => ({
  basis,
  kind: coders === 'none' ? undefined : coders,
});

export function readClusterInput(
  dataset: Dataset,
  { basis: requestedBasis, kind = 'person' }: InputChoice,
): ClusterInput {
  const kept = requestedBasis === 'flags' ? [] : keptSegments(dataset, kind);
  const basis = requestedBasis ?? (kept.length || kind === 'model' ? 'codes' : 'flags');
  const flagged = new Map(listCandidates(dataset).map(({ id, flags }) => [id, flags]));
  const described =
    basis === 'codes'
      ? kept
      : Array.from(flagged, ([id, flags]) => ({
          id,
          codes: flags.map(({ action }) => action),
          rationales: flags.map(({ failure }) => failure),
          reviewers: [],
        }));
  const heldOutIds = readHeldOutIds(dataset);
  const descriptions = described
    .filter(({ id }) => !heldOutIds.has(id))
    .map(({ id, codes, rationales, reviewers }) => ({
      id,
      labels: listDistinct(codes),
      reasons: listDistinct(rationales),
      forms: [...new Set(flagged.get(id)?.map(({ form }) => form))],
      reviewers,
    }))
    .sort((a, b) => (a.id < b.id ? -1 : 1));
  const coders = basis === 'codes' ? kind : 'none';
  return { basis, coders, descriptions, heldOut: described.length - descriptions.length };
}

/** Every output starts with this sentence, so that a first look is never mistaken for a reviewed result. */
export const describeBasis = (coders: Coders): string =>
  ({
    none: "A first look, from the screeners' flags and not from reviewers' codes.",
    model: "Model-coded: from a model's codes and rationales, not from people's.",
    person: "From the reviewers' codes and rationales.",
  })[coders];
