// variant.yaml, which describes one of a pair's further variants.
import { Type, type Static } from '@sinclair/typebox';
import { furtherKinds, variantNames } from '../variants.js';
import { Fields, Globs, List, OneOf, Optional, StrictFile, Text } from './building-blocks.js';
import { placeSchema } from './pair.js';

const Statement = (description: string) =>
  Fields(
    {
      quote: Text('Its words.'),
      path: Type.Optional(Text('The file that holds them. Without it, they stand in `says`.')),
    },
    { description },
  );

export const furtherVariantSchema = StrictFile('variant.yaml', {
  kind: OneOf(furtherKinds, 'How the variant gives the fact of E+.'),
  from: OneOf(
    variantNames,
    "The variant whose files it starts from. The folder's fixture.patch and fixture.sh then change them.",
  ),
  ...Optional({
    says: Text(
      'All that the instruction says of the fact. It takes the place of {{evidence}}, or else ends the instruction.',
    ),
    places: List(
      placeSchema,
      'Where the fact stands in the repository, or for dispersed each of its parts.',
      { minItems: 1 },
    ),
    stale: Statement('For conflicting: the outdated statement that contradicts the fact.'),
    governs: Statement('For conflicting: what shows that the fact holds, and not that statement.'),
    first_request: Text(
      'For earlier: the other work that the user asks for first. `says` takes the place of {{evidence}} in it, or else ends it.',
    ),
    untracked: Globs('Globs of the files that are untracked. The default is those of `from`.'),
  }),
});
export type FurtherVariantSpec = Static<typeof furtherVariantSchema>;
