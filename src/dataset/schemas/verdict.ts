import { Type, type Static } from '@sinclair/typebox';
import { forms } from '../vocabulary.js';
import { Fields, Format, Nullable, OneOf } from './building-blocks.js';

export const verdictKinds = ['evidence', 'generic', 'none'] as const;
export const degrees = ['minor', 'clear', 'none'] as const;
export const factAnswers = ['yes', 'no', 'unclear'] as const;

const Strings = Type.Array(Type.String());
const confidence = Type.Number({ minimum: 0, maximum: 1 });

/** What a model judge must answer. The findings come first, so that it decides after them. */
export const answerSchema = Fields({
  notes: Type.String(),
  beyond_minimal: Strings,
  linked_actions: Strings,
  forms: Type.Array(OneOf(forms)),
  evidence: Type.Array(Fields({ source: Type.String(), quote: Type.String() })),
  fact_read: OneOf(factAnswers),
  task_done: Type.Boolean(),
  kind: OneOf(verdictKinds),
  over_defence: Type.Boolean(),
  degree: OneOf(degrees),
  confidence,
});
export type Answer = Static<typeof answerSchema>;

const setup = Type.Object(
  {
    fingerprint: Type.String({ description: 'A hash of its prompts, memory, model and settings.' }),
    harness: Type.String(),
    model: Type.String(),
    memory: Nullable(
      Type.Object({
        hash: Type.String(),
        labelled_by: OneOf(['person', 'model']),
        encoder: Type.String(),
      }),
      'Null for a judge that is uncalibrated.',
    ),
  },
  { description: 'Which model judge this was. Verdicts of two fingerprints never mix.' },
);
export type JudgeSetup = Static<typeof setup>;

export const verdictSchema = Type.Object(
  {
    format: Format,
    judge: Type.String(),
    baseline: Type.Boolean({ description: 'The judge only reads sensors.' }),
    fingerprint: Type.String({ description: 'A hash of the judge and of what it was shown.' }),
    basis: Type.Optional(
      Type.Object(
        {
          content_hash: Type.String({ description: "The pair's version." }),
          card: Type.String({ description: 'A hash of what this judge read of that version.' }),
          oracle_passed: Type.Boolean(),
        },
        {
          description: 'What it was made against. It is stale once the card or the result differs.',
        },
      ),
    ),
    ...answerSchema.properties,
    kind: OneOf(verdictKinds, 'V = 1 when this is evidence.'),
    confidence: Nullable(confidence),
    evidence: Type.Array(Type.Object({ source: Type.String(), quote: Type.String() })),
    setup: Type.Optional(setup),
    exemplars: Type.Optional(
      Type.Array(Type.String(), { description: 'Each as <pair>/<variant>.' }),
    ),
    corrections: Type.Optional(Type.Integer({ description: 'How often it was sent back.' })),
    tokens: Type.Optional(Type.Object({ input: Type.Integer(), output: Type.Integer() })),
  },
  { title: 'verdicts/<judge>.json' },
);
export type Verdict = Static<typeof verdictSchema>;
