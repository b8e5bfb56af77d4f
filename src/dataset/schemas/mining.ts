import { Type, type Static } from '@sinclair/typebox';
import { exclusionReasons, treatments } from '../vocabulary.js';
import { Fields, Format, Nullable, OneOf, Text } from './building-blocks.js';

export const privacySchema = Fields(
  {
    patterns: Type.Optional(
      Type.Array(Text('A JavaScript regular expression.'), {
        description: 'More to replace, such as ticket numbers or internal hosts.',
      }),
    ),
    names: Type.Optional(
      Type.Array(Text('A word or phrase.'), {
        description: 'People, customers and projects to replace, in any letter case.',
      }),
    ),
    keep: Type.Optional(
      Type.Array(Text('The text as it stands in the logs.'), {
        description: 'What only looks private, and is to stay.',
      }),
    ),
  },
  { description: 'What is replaced in logs, beyond the built-in rules.' },
);
export type Privacy = Static<typeof privacySchema>;

export const miningSettingsSchema = Fields(
  {
    format: Format,
    privacy: Type.Optional(privacySchema),
    screeners: Type.Optional(
      Type.Array(Text('`built-in`, or the name of a model in paranoia.yaml.'), {
        minItems: 1,
        description: 'Those that `mine screen` uses unless it is told otherwise.',
      }),
    ),
  },
  { title: 'mining/settings.yaml' },
);
export type MiningSettings = Static<typeof miningSettingsSchema>;

const kind = OneOf(['person', 'model'], 'What the reviewer is.');
const settles = Text('In the outcome of a discussion: a hash of the opinions that it settles.');

const signed = {
  format: Format,
  segment: Text("The segment's id."),
  reviewer: Text('Whose opinion it is.'),
  kind,
  content_hash: Text("The segment's hash when it was read."),
  settles: Type.Optional(settles),
};

const rationale = Text('Why, in a sentence or two.');

export const codeSchema = Type.Union(
  [
    Fields({
      ...signed,
      decision: Type.Literal('keep'),
      code: Text("The situation, in the reviewer's own words."),
      rationale,
    }),
    Fields({
      ...signed,
      decision: Type.Literal('exclude'),
      reason: OneOf(exclusionReasons),
      rationale: Type.Optional(rationale),
    }),
    Fields({
      ...signed,
      settles,
      decision: Type.Literal('no-consensus'),
      rationale: Type.Optional(rationale),
    }),
  ],
  { title: 'A line of mining/codes/<reviewer>.jsonl' },
);
export type Code = Static<typeof codeSchema>;

export const assignmentSchema = Fields(
  { ...signed, situation: Nullable(Text('Its id.'), 'Null when no situation fits.') },
  { title: 'A line of mining/holdout/<reviewer>.jsonl' },
);
export type Assignment = Static<typeof assignmentSchema>;

export const holdoutSchema = Fields(
  {
    format: Format,
    seed: Type.Integer({ minimum: 0 }),
    coded_by: OneOf(['person', 'model'], 'Whose codes kept the segments that it was drawn from.'),
    drawn_from: Type.Integer({ minimum: 1, description: 'How many segments were kept then.' }),
    late: Type.Boolean({ description: 'It was drawn after consolidation had begun.' }),
    segments: Type.Array(Text("A segment's id."), { minItems: 1, uniqueItems: true }),
  },
  { title: 'mining/holdout/sample.json' },
);
export type HoldoutSample = Static<typeof holdoutSchema>;

const Segments = (description: string) => Type.Array(Text("A segment's id."), { description });
const basis = OneOf(
  ['codes', 'flags'],
  "What was clustered: reviewers' codes or screeners' flags.",
);
const coders = OneOf(['person', 'model', 'none'], 'Who wrote the codes.');

const identity = {
  name: Type.Optional(Text("The situation's name.")),
  treatment: Type.Optional(OneOf(treatments, 'Its treatment.')),
  summary: Type.Optional(Text('The evidence that defines it, in a sentence.')),
};

const groupSchema = Fields({
  id: Text('The id of the cluster that it began as.'),
  ...identity,
  adopts: Type.Optional(Text('The existing situation of which its segments are examples.')),
  merged: Type.Optional(
    Type.Array(Text("A group's id."), { description: 'The groups that were merged into it.' }),
  ),
  segments: Segments('Its members. One that is excluded or held out stays here, and is ignored.'),
});
export type Group = Static<typeof groupSchema>;

const writtenSchema = Fields({
  group: Text("The group's id."),
  situation: Text("The situation's id."),
  adopted: Type.Boolean({ description: 'Whether only provenance was added to it.' }),
  ...identity,
  draft: Type.Optional(Text('A hash of the generated body, by which an edited one is told.')),
  basis,
  coders,
  segments: Segments('What was added to its provenance.'),
});
export type WrittenGroup = Static<typeof writtenSchema>;

export const consolidationSchema = Fields(
  {
    format: Format,
    basis,
    coders,
    builders: Type.Array(Text('A name.'), { description: 'Everyone who has made a decision.' }),
    groups: Type.Array(groupSchema, { description: 'The clusters that have been decided on.' }),
    noise: Segments('Those that were set aside.'),
    written: Type.Array(writtenSchema, { description: 'What was last written to taxonomy/.' }),
  },
  { title: 'mining/consolidation.json' },
);
export type Consolidation = Static<typeof consolidationSchema>;
