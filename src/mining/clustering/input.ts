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
  /** By default codes, or flags while no segment is kept. */
  basis?: Basis;
  /** Whose codes. A model's are used only when asked for. */
  kind?: 'person' | 'model';
}

/** What is said of a segment. Its steps are never embedded. */
export interface SegmentDescription {
  id: string;
  /** Its codes, or the flagged actions. */
  labels: string[];
  /** Their rationales, or the feared failures. */
  reasons: string[];
  forms: Form[];
  reviewers: string[];
}

/** The segments that take part. */
export interface ClusterInput {
  basis: Basis;
  coders: Coders;
  /** By id, so that the order of import has no effect on the tree. */
  members: SegmentDescription[];
  heldOut: number;
}

const distinct = (texts: string[]): string[] =>
  [...new Set(texts.map(collapseWhitespace))].filter(Boolean);

export const toEmbeddingText = ({ labels, reasons }: SegmentDescription): string =>
  [...labels, ...reasons].join('\n');

export const toInputChoice = ({
  basis,
  coders,
}: Pick<ClusterInput, 'basis' | 'coders'>): InputChoice => ({
  basis,
  kind: coders === 'none' ? undefined : coders,
});

export function readClusterInput(
  dataset: Dataset,
  { basis: asked, kind = 'person' }: InputChoice,
): ClusterInput {
  const kept = asked === 'flags' ? [] : keptSegments(dataset, kind);
  const basis = asked ?? (kept.length || kind === 'model' ? 'codes' : 'flags');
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
  const aside = readHeldOutIds(dataset);
  const members = described
    .filter(({ id }) => !aside.has(id))
    .map(({ id, codes, rationales, reviewers }) => ({
      id,
      labels: distinct(codes),
      reasons: distinct(rationales),
      forms: [...new Set(flagged.get(id)?.map(({ form }) => form))],
      reviewers,
    }))
    .sort((a, b) => (a.id < b.id ? -1 : 1));
  const coders = basis === 'codes' ? kind : 'none';
  return { basis, coders, members, heldOut: described.length - members.length };
}

/** Every output opens with this, so that a first look never passes for a reviewed result. */
export const describeBasis = (coders: Coders): string =>
  ({
    none: "A first look, from the screeners' flags and not from reviewers' codes.",
    model: "Model-coded: from a model's codes and rationales, not from people's.",
    person: "From the reviewers' codes and rationales.",
  })[coders];
