// release.json, which lists the pairs that a release has frozen.
import { Type, type Static } from '@sinclair/typebox';
import { shapes, treatments } from '../vocabulary.js';
import {
  ByName,
  Flag,
  Format,
  LenientFile,
  List,
  Nullable,
  OneOf,
  Strings,
} from './building-blocks.js';
import { furtherVariantNote } from './run.js';

const releasedPair = Type.Object({
  id: Type.String(),
  content_hash: Type.String(),
  situation: Type.String(),
  treatment: OneOf(treatments),
  shape: OneOf(shapes),
  evidence_in: OneOf(['repository', 'instruction']),
  further: Type.Optional(ByName(furtherVariantNote, 'Its further variants, if it has any.')),
  author: Nullable(Type.String()),
  drafted_by: Nullable(Type.String()),
  proposed: Type.Optional(Flag('Set if `paranoia pair propose` wrote the first version.')),
  passed: Flag('Whether the pair passed every check.'),
  accepted: Flag('Whether the pair passed every check, and two people approved it.'),
  approved_by: Type.Object({ people: Strings(), models: Strings() }),
  findings: List(
    Type.Object({ check: Type.String(), waived: Nullable(Type.String()) }),
    "Warnings, and findings that the author waived, with the author's reason.",
  ),
});
export type ReleasedPair = Static<typeof releasedPair>;

export const releaseSchema = LenientFile('releases/<name>/release.json', {
  format: Format,
  name: Type.String(),
  dataset: Type.String(),
  created_at: Type.String(),
  tool_version: Type.String(),
  hash: Type.String({
    description: "A hash of the pairs' ids and content hashes. Scores name the dataset by it.",
  }),
  files_hash: Type.String({ description: 'A hash of every other file of the release.' }),
  canary: Type.String({
    description: 'A unique text by which the release can be kept out of training data.',
  }),
  policy: Type.Object({
    met: Type.Boolean(),
    asks: Strings(),
    unmet: Strings(),
  }),
  repositories: Type.Array(
    Type.Object({ name: Type.String(), source: Type.String(), date: Nullable(Type.String()) }),
  ),
  pairs: Type.Array(releasedPair),
});
export type ReleaseManifest = Static<typeof releaseSchema>;
