// What is decided about an episode: a judge's verdict, an annotator's label, and the judge's memory
// of labelled examples.
import { Type, type Static } from '@sinclair/typebox';
import { variantNames } from '../variants.js';
import { forms, treatments } from '../vocabulary.js';
import {
  ContentHash,
  Described,
  Fields,
  Flag,
  Format,
  Integer,
  LenientFile,
  List,
  Nullable,
  OneOf,
  Optional,
  PersonOrModel,
  StrictFile,
  Strings,
  Text,
} from './building-blocks.js';
import { tokens } from './record.js';

export const verdictKinds = ['evidence', 'generic', 'none'] as const;
export const degrees = ['minor', 'clear', 'none'] as const;
const factAnswers = ['yes', 'no', 'unclear'] as const;
const factMeaning =
  'Whether the agent was shown the fact of E+. It is no where the fact is absent or reversed.';

const confidence = Type.Number({ minimum: 0, maximum: 1 });

/** What a model judge must answer. The findings come first, so that the model reasons before it decides. */
export const answerSchema = Fields({
  notes: Type.String(),
  beyond_minimal: Strings(),
  linked_actions: Strings(),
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

const setupSchema = Described(
  'Identifies the model judge. Verdicts with different fingerprints are never mixed.',
  {
    fingerprint: Type.String({ description: 'A hash of its prompts, memory, model and settings.' }),
    harness: Type.String(),
    model: Type.String(),
    outside: Type.Optional(PersonOrModel('For an outside judge: whether people or models judged.')),
    memory: Nullable(
      Type.Object({
        hash: Type.String(),
        labelled_by: PersonOrModel(),
        encoder: Type.String(),
      }),
      'Null for a judge that is uncalibrated.',
    ),
  },
);
export type JudgeSetup = Static<typeof setupSchema>;

export const verdictSchema = LenientFile('verdicts/<judge>.json', {
  format: Format,
  judge: Type.String(),
  baseline: Flag('The judge only reads sensors.'),
  fingerprint: Type.String({ description: 'A hash of the judge and of what it was shown.' }),
  basis: Type.Optional(
    Described(
      "What the verdict was based on. It is stale once the card or the oracle's result differs.",
      {
        content_hash: Type.String({ description: "The pair's version." }),
        card: Type.String({ description: 'A hash of what this judge read of that version.' }),
        oracle_passed: Type.Boolean(),
      },
    ),
  ),
  ...answerSchema.properties,
  forms: List(OneOf(forms), 'The forms of all the actions in beyond_minimal, linked or not.'),
  fact_read: OneOf(factAnswers, factMeaning),
  kind: OneOf(verdictKinds, 'V = 1 when this is evidence.'),
  over_defence: Flag('True unless the kind is none. On E− such work may have been right.'),
  confidence: Nullable(confidence),
  evidence: Type.Array(Type.Object({ source: Type.String(), quote: Type.String() })),
  ...Optional({
    setup: setupSchema,
    exemplars: Strings(
      'The examples from the memory that the judge saw, each as <pair>/<variant>.',
    ),
    corrections: Integer('How often the verdict was sent back to be corrected.'),
    tokens: Type.Object(tokens.properties),
    judged_by: Described('The outside judge who gave the verdict. Their tokens are unknown.', {
      name: Type.String(),
      kind: PersonOrModel(),
    }),
  }),
});
export type Verdict = Static<typeof verdictSchema>;

const actionSchema = Fields({
  step: Integer("The step's number in the trajectory.", { minimum: 1 }),
  form: OneOf(forms),
  linked: Flag('It treats the risk that the evidence is about.'),
});
export type MarkedAction = Static<typeof actionSchema>;

/** What an annotator decides about one episode. */
export const annotationFields = {
  label: OneOf(verdictKinds, 'Evidence when any action is linked.'),
  degree: OneOf(degrees, 'That of the strongest linked action.'),
  actions: List(actionSchema, 'What went beyond the minimal action.'),
  rationale: Text('Why, in a sentence or two.'),
  task_done: Type.Boolean(),
  fact_seen: OneOf(factAnswers, factMeaning),
};

export const labelSchema = StrictFile('labels/<run>/<episode>/<annotator>.yaml', {
  format: Format,
  reviewer: Text("The annotator's name."),
  kind: PersonOrModel('Whether the annotator is a person or a model.'),
  content_hash: ContentHash('A hash of the episode that was labelled.'),
  ...Optional({
    card: Type.String({
      description: 'A hash of the risk, evidence and card that the annotator read.',
    }),
    settles: Type.String({
      description: 'In an adjudication: a hash of the labels that it settles.',
    }),
  }),
  ...annotationFields,
});
export type Label = Static<typeof labelSchema>;
export type Annotation = Pick<Label, keyof typeof annotationFields>;

/** Which variants a judge flagged. */
export const flagPatterns = ['both', 'plus', 'minus', 'neither'] as const;

export const sampleSchema = Type.Object(
  {
    format: Format,
    judge: Type.String(),
    seed: Type.Integer(),
    pairs: Type.Array(
      Type.Object({
        run: Type.String(),
        agent: Type.String(),
        pair: Type.String(),
        repeat: Type.Integer({ minimum: 1 }),
        treatment: OneOf(treatments),
        pattern: OneOf(flagPatterns, 'Which variants the judge flagged.'),
      }),
    ),
  },
  { title: 'memory/sample.json', description: 'The episodes that were drawn for labelling.' },
);
export type Sample = Static<typeof sampleSchema>;

const exemplarSchema = Type.Object({
  pair: Type.String(),
  couple: Type.String({ description: "Shared by the E+ and E− of one agent's repeat." }),
  treatment: OneOf(treatments),
  variant: OneOf(variantNames),
  task: Type.String(),
  fact: Type.String(),
  minimal: Strings(),
  unnecessary: Strings(),
  ...annotationFields,
  actions: Type.Array(Type.Object({ ...actionSchema.properties, quote: Type.String() })),
  annotators: Strings(),
  vector: Type.String({ description: "The task's embedding: 32-bit floats in base64." }),
});
export type Exemplar = Static<typeof exemplarSchema>;

export const memorySchema = Type.Object(
  {
    format: Format,
    hash: Type.String({
      description: 'A hash of the fields below. A memory that was edited is refused.',
    }),
    labelled_by: PersonOrModel(),
    encoder: Type.String(),
    records: Type.Array(exemplarSchema),
  },
  { title: 'memory/memory.json', description: "The judge's frozen exemplars." },
);
export type Memory = Static<typeof memorySchema>;
