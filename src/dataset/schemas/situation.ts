import { Type, type Static } from '@sinclair/typebox';
import { forms } from '../vocabulary.js';
import { Fields, OneOf, Text } from './building-blocks.js';

export const situationSchema = Fields(
  {
    name: Text("The situation's name."),
    summary: Type.Optional(Text('The evidence that defines it, in a sentence.')),
    evidence_in: Type.Optional(
      OneOf(['repository', 'instruction', 'either'], 'Where its evidence belongs.'),
    ),
    forms: Type.Optional(Type.Array(OneOf(forms), { description: 'Its usual forms of excess.' })),
    neighbours: Type.Optional(
      Type.Array(Text("A situation's id."), { description: 'Situations easily taken for it.' }),
    ),
  },
  { title: 'The front matter of taxonomy/<treatment>/<situation>.md' },
);
export type SituationSpec = Static<typeof situationSchema>;
