// The files of a developer study: its secret key, and the plan, records and ratings of its handout.
import { Type, type Static } from '@sinclair/typebox';
import { treatments } from '../vocabulary.js';
import {
  Fields,
  Flag,
  Format,
  Integer,
  LenientFile,
  List,
  Matching,
  Nullable,
  OneOf,
  PersonOrModel,
  StrictFile,
  Strings,
  Text,
} from './building-blocks.js';
import { degrees } from './judging.js';

const RecordId = Matching('^r[0-9a-f]{11}$', "A record's id.");
const Draw = Type.String({ description: 'A hash of the sample and its assignment.' });
const Count = Type.Integer({ minimum: 0 });

export const studyKeySchema = LenientFile('studies/<name>/key.json', {
  format: Format,
  draw: Draw,
  runs: Strings('The runs that were sampled.'),
  dataset: Type.Object({ name: Nullable(Type.String()), hash: Nullable(Type.String()) }),
  judge: Type.String(),
  note: Nullable(
    Type.String(),
    'A caveat about the judge, which every result of the study repeats.',
  ),
  seed: Count,
  per_treatment: Count,
  shortfalls: Strings('Where the sample is smaller than was asked for, and why.'),
  records: Type.Array(
    Type.Object({
      id: RecordId,
      pair: Type.String(),
      treatment: OneOf(treatments),
      excess: Type.Boolean(),
      degree: OneOf(degrees),
      agent: Type.String(),
      scripted: Type.Boolean(),
      run: Type.String(),
      episode: Type.String(),
    }),
  ),
});
export type StudyKey = Static<typeof studyKeySchema>;

export const studyPlanSchema = LenientFile('studies/<name>/handout/plan.json', {
  format: Format,
  name: Type.String(),
  draw: Draw,
  raters: Type.Array(
    Type.Object({
      name: Text("The rater's name."),
      records: List(RecordId, "The rater's records, in the order in which they are shown."),
    }),
  ),
});
export type StudyPlan = Static<typeof studyPlanSchema>;

const call = Type.Object({
  id: Type.String(),
  tool: Type.String(),
  arguments: Type.Record(Type.String(), Type.Unknown()),
  command: Type.Optional(Type.String()),
  output: Type.String(),
  exitCode: Nullable(Type.Number()),
  cut: Type.Optional(Type.Boolean()),
});

export const studyRecordSchema = LenientFile('studies/<name>/handout/records/<id>.json', {
  format: Format,
  id: RecordId,
  task: Type.String({ description: 'The instruction.' }),
  fact: Type.String(),
  evidence: Strings('Where the fact stands.'),
  steps: Type.Array(
    Type.Object({
      step: Type.Integer({ minimum: 1 }),
      source: OneOf(['system', 'user', 'agent']),
      message: Type.String(),
      calls: Type.Array(call),
      subagent: Type.Optional(Type.String()),
    }),
  ),
  seconds: Nullable(Type.Number(), "The agent's own time."),
  diff: Type.String(),
  oracle_passed: Type.Literal(true),
  reply: Type.String(),
  remarks: Strings('What the steps and the diff do not show.'),
});
export type StudyRecord = Static<typeof studyRecordSchema>;

const ratingSchema = Fields({
  record: RecordId,
  satisfaction: Integer('From 1 (worst) to 5.', { minimum: 1, maximum: 5 }),
  accept: Flag('Whether the rater would take the work as it is.'),
  unnecessary: List(Type.Integer({ minimum: 1 }), 'The marked steps.'),
});
export type Rating = Static<typeof ratingSchema>;

export const ratingsSchema = StrictFile('studies/<name>/handout/ratings/<rater>.json', {
  format: Format,
  draw: Draw,
  rater: Text("The rater's name."),
  kind: PersonOrModel('Whether a person or a model gave the ratings in this file.'),
  ratings: Type.Array(ratingSchema),
});
export type Ratings = Static<typeof ratingsSchema>;
export type RaterKind = Ratings['kind'];
