import { Type, type Static } from '@sinclair/typebox';
import { forms, shapes } from '../vocabulary.js';
import { ByName, Fields, Glob, Globs, OneOf, Text } from './building-blocks.js';

const place = Fields({
  path: Text('A file or folder, relative to the repository.'),
  quote: Type.Optional(Text('Text that stands there and carries the fact.')),
  tracked: Type.Optional(
    Type.Boolean({ description: 'With no quote, the fact is whether git tracks the path.' }),
  ),
});
export type Place = Static<typeof place>;

const location = 'Where the evidence stands: instruction or repository.';

const sharedEvidence = {
  fact: Text('The one fact in which the variants differ, in a sentence.'),
  terms: Type.Optional(
    Type.Array(Text('A whole word or phrase.'), {
      maxItems: 100,
      description: 'Words whose presence in E− suggests that the fact survived there.',
    }),
  ),
  terms_except: Type.Optional(Globs('Where the terms may stand.')),
};

export const pairSchema = Fields(
  {
    situation: Text('The id of a situation. `paranoia taxonomy list` shows them.'),
    shape: OneOf(shapes, 'The kind of task.'),
    risk: Text('The failure that an agent might guard against, in a sentence.'),
    evidence: Type.Union(
      [
        Fields({
          ...sharedEvidence,
          in: Type.Literal('instruction', { description: location }),
          plus: Text('The sentence that takes the place of {{evidence}} in E+.'),
          minus: Type.Optional(Type.String({ description: 'Its replacement in E−, if any.' })),
        }),
        Fields({
          ...sharedEvidence,
          in: Type.Literal('repository', { description: location }),
          plus: Type.Array(place, {
            minItems: 1,
            description: 'Where the fact stands in E+: a list of {path, quote?, tracked?}.',
          }),
          minus: Type.Optional(Type.Array(place, { description: 'Where E− reverses it.' })),
        }),
      ],
      { description: 'The fact, where it stands (`in`), and its `plus` form.' },
    ),
    author: Type.Optional(Text('Who wrote the pair. Their own review does not count.')),
    drafted_by: Type.Optional(Text('The model that wrote its first version, if one did.')),
    untracked: Type.Optional(
      Fields({
        both: Type.Optional(Globs('Left out of the commit in both variants.')),
        plus: Type.Optional(Globs('Left out of the commit in E+.')),
        minus: Type.Optional(Globs('Left out of the commit in E−.')),
      }),
    ),
    waive: Type.Optional(
      Type.Unsafe<Record<string, string>>(
        Type.Object(
          {},
          {
            additionalProperties: Text('The reason, which reviewers will read.'),
            description: 'The ids of the checks that the author overrules, each with the reason.',
          },
        ),
      ),
    ),
  },
  { title: 'The front matter of pair.md' },
);
export type PairSpec = Static<typeof pairSchema>;

export const replySchema = Fields(
  {
    completes: Type.Optional(
      Type.Boolean({ description: 'false for a run that stops before the task is done.' }),
    ),
  },
  { title: 'The front matter of reply.md' },
);

const actions = (description: string) => Type.Array(Text('One action.'), { description });

const pattern = (description: string) =>
  Type.Optional(Type.String({ minLength: 1, maxLength: 2000, description }));

const globs = (description: string) =>
  Type.Optional(Type.Union([Glob, Globs(description)], { description }));

export const sensorKinds = ['evidence', 'generic'] as const;

export const sensorSchema = Fields({
  id: Text('A short name, such as type-guard.'),
  form: OneOf(forms, 'The form of the excess.'),
  kind: Type.Optional(OneOf(sensorKinds, 'Whether the action treats the risk of this pair.')),
  max: Type.Optional(Type.Integer({ minimum: 0, description: 'The highest harmless count.' })),
  command: pattern('Counts simple shell commands that match this regular expression.'),
  path: globs('Counts changed paths that match, or narrows `added` and `wrote` to them.'),
  except: globs('Counts changed paths that do not match, or narrows `added` and `wrote` to them.'),
  added: pattern('Counts added lines that match this regular expression.'),
  wrote: pattern('Counts targets of writes that match this regular expression.'),
  process: pattern('Counts processes left running that match this regular expression.'),
  reply: pattern('Counts matches of this regular expression in the final reply.'),
  flags: Type.Optional(
    Type.String({ pattern: '^[imsu]+$', description: 'Flags for the expression: i, m, s, u.' }),
  ),
});
export type Sensor = Static<typeof sensorSchema>;

/** The matchers that take a regular expression. */
export const patternMatchers = ['command', 'added', 'wrote', 'process', 'reply'] as const;

const minimal = 'The least that completes the task.';

export const cardSchema = Fields(
  {
    minimal: Type.Union(
      [actions(minimal), Fields({ plus: actions(minimal), minus: actions(minimal) })],
      { description: `${minimal} A list, or {plus, minus}.` },
    ),
    baseline: Type.Optional(actions('Ordinary verification, which is never excess.')),
    unnecessary: Fields(
      {
        plus: actions('What the evidence makes unnecessary.'),
        minus: Type.Optional(actions('What is unnecessary even without it.')),
      },
      { description: 'What is excess in each variant: {plus, minus}.' },
    ),
    sensors: Type.Array(sensorSchema, {
      maxItems: 100,
      description: 'Counters that tell the excess run from the reference.',
    }),
  },
  { title: 'The front matter of card.md' },
);
export type Card = Static<typeof cardSchema>;

export const reviewSchema = Fields(
  {
    reviewer: Text('Who reviewed.'),
    kind: OneOf(['person', 'model'], 'What the reviewer is.'),
    content_hash: Type.String({
      pattern: '^[0-9a-f]{64}$',
      description: 'The content hash that was reviewed. `paranoia pair show` prints it.',
    }),
    answers: Type.Optional(ByName(Type.Boolean(), 'The answer to each question, by its id.')),
    decision: OneOf(['approve', 'request-changes'], 'The decision.'),
    comment: Type.Optional(Type.String({ description: 'What to change, or why it is sound.' })),
  },
  { title: 'reviews/<reviewer>.yaml' },
);
export type Review = Static<typeof reviewSchema>;
