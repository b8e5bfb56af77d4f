import { Type, type Static } from '@sinclair/typebox';
import { forms } from '../vocabulary.js';
import { Fields, Glob, Globs, OneOf, Text } from './building-blocks.js';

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
