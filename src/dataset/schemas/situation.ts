// The front matter of a situation's file in taxonomy/.
import { Type, type Static } from '@sinclair/typebox';
import { forms } from '../vocabulary.js';
import { Fields, OneOf, Text } from './building-blocks.js';

const provenanceSchema = Type.Partial(
  Fields({
    segments: Type.Array(Text("A segment's id."), {
      description: 'The ids of the log segments from which the situation was mined.',
    }),
    basis: OneOf(
      ['codes', 'flags'],
      "Whether reviewers' codes or screeners' flags were clustered to find the situation.",
    ),
    coders: OneOf(
      ['person', 'model', 'none'],
      'Whether people or models wrote those codes, or none if flags were clustered.',
    ),
    built_by: Type.Array(Text('A name.'), {
      description: 'The names of those who coded the segments or consolidated the clusters.',
    }),
    encoder: Text('The encoder that embedded the texts for clustering.'),
    date: Text('The day on which the situation was written, as YYYY-MM-DD.'),
    split_from: Text('The id of the situation from which this one was split.'),
  }),
  { description: 'Where the situation came from. Mining and the taxonomy commands write this.' },
);
export type Provenance = Static<typeof provenanceSchema>;

export const situationSchema = Fields(
  {
    name: Text("The situation's name, as tables and screens show it."),
    summary: Type.Optional(
      Text('One sentence that states the evidence which defines the situation.'),
    ),
    evidence_in: Type.Optional(
      OneOf(
        ['repository', 'instruction', 'either'],
        'Where a pair of this situation should put its evidence. The default is either.',
      ),
    ),
    forms: Type.Optional(
      Type.Array(OneOf(forms), {
        description: 'The forms of excess that are usual in this situation.',
      }),
    ),
    neighbours: Type.Optional(
      Type.Array(Text("A situation's id."), {
        description: 'The ids of the situations that are easily confused with this one.',
      }),
    ),
    formerly: Type.Optional(
      Type.Array(Text("A situation's id."), {
        description:
          "The situation's earlier ids, and the ids of the situations that were merged into it.",
      }),
    ),
    provenance: Type.Optional(provenanceSchema),
  },
  { title: 'The front matter of taxonomy/<treatment>/<situation>.md' },
);
export type SituationSpec = Static<typeof situationSchema>;
