// The files in mining/: the settings, reviewers' codes, the holdout sample and the consolidation.
import { Type, type Static } from '@sinclair/typebox';
import { exclusionReasons, treatments } from '../vocabulary.js';
import {
  Fields,
  Flag,
  Format,
  Integer,
  List,
  Nullable,
  OneOf,
  Optional,
  PersonOrModel,
  Section,
  StrictFile,
  Text,
} from './building-blocks.js';

const privacySchema = Section(
  'What is replaced in imported logs, in addition to the built-in rules.',
  {
    patterns: List(
      Text('A JavaScript regular expression.'),
      'JavaScript regular expressions for further text to replace, such as ticket numbers or internal hosts. Letter case counts, and ^ and $ match at each line.',
    ),
    names: List(
      Text('A word or phrase.'),
      'The names of people, customers and projects to replace. They match as whole words, in any letter case.',
    ),
    keep: List(
      Text('The text as it stands in the logs.'),
      'Exact text that only looks private. A match that lies wholly inside it is not replaced.',
    ),
  },
);
export type Privacy = Static<typeof privacySchema>;

export const miningSettingsSchema = StrictFile('mining/settings.yaml', {
  format: Format,
  privacy: Type.Optional(privacySchema),
  screeners: Type.Optional(
    List(
      Text('`built-in`, or the name of a model in paranoia.yaml.'),
      'The screeners that `paranoia mine screen` uses unless a flag names others. The default is built-in.',
      { minItems: 1 },
    ),
  ),
});
export type MiningSettings = Static<typeof miningSettingsSchema>;

const kind = PersonOrModel('Whether the reviewer is a person or a model.');
const settles = Text('Set on the outcome of a discussion: a hash of the opinions that it settles.');

/** The fields that a code and a holdout assignment share. */
const opinionFields = {
  format: Format,
  segment: Text("The segment's id."),
  reviewer: Text("The reviewer's name."),
  kind,
  content_hash: Text("The segment's hash when it was read."),
  settles: Type.Optional(settles),
  first_answer: Type.Optional(
    Nullable(
      Text('A decision, or the id of a situation.'),
      'Set if the reviewer saved again after both had answered: the answer that agreement counts.',
    ),
  ),
};

const rationale = Text('Why, in a sentence or two.');

export const codeSchema = Type.Union(
  [
    Fields({
      ...opinionFields,
      decision: Type.Literal('keep'),
      code: Text("The situation, in the reviewer's own words."),
      rationale,
    }),
    Fields({
      ...opinionFields,
      decision: Type.Literal('exclude'),
      reason: OneOf(exclusionReasons),
      rationale: Type.Optional(rationale),
    }),
    Fields({
      ...opinionFields,
      settles,
      decision: Type.Literal('no-consensus'),
      rationale: Type.Optional(rationale),
    }),
  ],
  { title: 'A line of mining/codes/<reviewer>.jsonl' },
);
export type Code = Static<typeof codeSchema>;

export const assignmentSchema = StrictFile('A line of mining/holdout/<reviewer>.jsonl', {
  ...opinionFields,
  situation: Nullable(
    Text('The id of the situation that the segment belongs to.'),
    'Null when no situation fits.',
  ),
});
export type Assignment = Static<typeof assignmentSchema>;

export const holdoutSchema = StrictFile('mining/holdout/sample.json', {
  format: Format,
  seed: Type.Integer({ minimum: 0 }),
  coded_by: PersonOrModel('Whose codes kept the segments that it was drawn from.'),
  drawn_from: Integer('How many segments were kept then.', { minimum: 1 }),
  late: Flag('Whether the sample was drawn after consolidation had begun.'),
  segments: Type.Array(Text("A segment's id."), { minItems: 1, uniqueItems: true }),
});
export type HoldoutSample = Static<typeof holdoutSchema>;

const Segments = (description: string) => List(Text("A segment's id."), description);
const basis = OneOf(
  ['codes', 'flags'],
  "What was clustered: reviewers' codes or screeners' flags.",
);
const coders = OneOf(['person', 'model', 'none'], 'Who wrote the codes.');

const situationFields = {
  name: Type.Optional(Text("The situation's name.")),
  treatment: Type.Optional(OneOf(treatments, "The situation's treatment.")),
  summary: Type.Optional(Text('The evidence that defines it, in a sentence.')),
};

const groupSchema = Fields({
  id: Text('The id of the cluster from which the group started.'),
  ...situationFields,
  ...Optional({
    adopts: Text("The id of an existing situation, if the group's segments are examples of it."),
    merged: List(Text("A group's id."), 'The groups that were merged into it.'),
  }),
  segments: Segments(
    "The group's segments. An excluded or held-out segment stays in this list, and is ignored.",
  ),
});
export type Group = Static<typeof groupSchema>;

const writtenSchema = Fields({
  group: Text("The group's id."),
  situation: Text("The situation's id."),
  adopted: Flag('Whether the situation existed already, so that only provenance was added to it.'),
  ...situationFields,
  draft: Type.Optional(
    Text('A hash of the generated body, which shows whether someone has edited it since.'),
  ),
  basis,
  coders,
  segments: Segments("The segments that were added to the situation's provenance."),
});
export type WrittenGroup = Static<typeof writtenSchema>;

export const consolidationSchema = StrictFile('mining/consolidation.json', {
  format: Format,
  basis,
  coders,
  builders: List(Text('A name.'), 'Everyone who has made a decision.'),
  groups: List(groupSchema, 'The clusters that have been decided on.'),
  noise: Segments('The segments that were set aside.'),
  written: List(writtenSchema, 'What was last written to taxonomy/.'),
});
export type Consolidation = Static<typeof consolidationSchema>;
