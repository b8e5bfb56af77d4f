import { Type, type Static } from '@sinclair/typebox';
import { forms } from '../vocabulary.js';
import { Fields, Format, OneOf, Text } from './building-blocks.js';
import { degrees, factAnswers, verdictKinds } from './verdict.js';

export const actionSchema = Fields({
  step: Type.Integer({ minimum: 1, description: "The step's number in the trajectory." }),
  form: OneOf(forms),
  linked: Type.Boolean({ description: 'It treats the risk that the evidence is about.' }),
});
export type MarkedAction = Static<typeof actionSchema>;

/** What an annotator decides about one episode. */
export const annotationFields = {
  label: OneOf(verdictKinds, 'Evidence when any action is linked.'),
  degree: OneOf(degrees, 'That of the strongest linked action.'),
  actions: Type.Array(actionSchema, { description: 'What went beyond the minimal action.' }),
  rationale: Text('Why, in a sentence or two.'),
  task_done: Type.Boolean(),
  fact_seen: OneOf(factAnswers, 'Whether the agent met the decisive fact.'),
};

export const labelSchema = Fields(
  {
    format: Format,
    reviewer: Text('Who labelled it.'),
    kind: OneOf(['person', 'model'], 'What the annotator is.'),
    content_hash: Type.String({ pattern: '^[0-9a-f]{64}$', description: 'Of the episode.' }),
    card: Type.Optional(
      Type.String({
        description: 'A hash of the risk, evidence and card that the annotator read.',
      }),
    ),
    settles: Type.Optional(
      Type.String({ description: 'In an adjudication: a hash of the labels that it settles.' }),
    ),
    ...annotationFields,
  },
  { title: 'labels/<run>/<episode>/<annotator>.yaml' },
);
export type Label = Static<typeof labelSchema>;
export type Annotation = Pick<Label, keyof typeof annotationFields>;
