// The front matter of a situation's file in taxonomy/.
import { Type, type Static } from '@sinclair/typebox';
import { forms } from '../vocabulary.js';
import { Fields, List, OneOf, Optional, StrictFile, Text } from './building-blocks.js';

const provenanceSchema = Type.Partial(
  Fields({
    segments: List(
      Text("A segment's id."),
      'The ids of the log segments from which the situation was mined.',
    ),
    basis: OneOf(
      ['codes', 'flags'],
      "Whether reviewers' codes or screeners' flags were clustered to find the situation.",
    ),
    coders: OneOf(
      ['person', 'model', 'none'],
      'Whether people or models wrote those codes, or none if flags were clustered.',
    ),
    built_by: List(
      Text('A name.'),
      'The names of those who coded the segments or consolidated the clusters.',
    ),
    encoder: Text('The encoder that embedded the texts for clustering.'),
    date: Text('The day on which the situation was written, as YYYY-MM-DD.'),
    split_from: Text('The id of the situation from which this one was split.'),
  }),
  { description: 'Where the situation came from. Mining and the taxonomy commands write this.' },
);
export type Provenance = Static<typeof provenanceSchema>;

export const situationSchema = StrictFile(
  'The front matter of taxonomy/<treatment>/<situation>.md',
  {
    name: Text("The situation's name, as tables and screens show it."),
    ...Optional({
      summary: Text('One sentence that states the evidence which defines the situation.'),
      evidence_in: OneOf(
        ['repository', 'instruction', 'either'],
        'Where a pair of this situation should put its evidence. The default is either.',
      ),
      forms: List(OneOf(forms), 'The forms of excess that are usual in this situation.'),
      neighbours: List(
        Text("A situation's id."),
        'The ids of the situations that are easily confused with this one.',
      ),
      formerly: List(
        Text("A situation's id."),
        "The situation's earlier ids, and the ids of the situations that were merged into it.",
      ),
      provenance: provenanceSchema,
    }),
  },
);
export type SituationSpec = Static<typeof situationSchema>;
