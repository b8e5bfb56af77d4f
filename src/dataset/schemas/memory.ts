import { Type, type Static } from '@sinclair/typebox';
import { variantNames } from '../variants.js';
import { treatments } from '../vocabulary.js';
import { Format, OneOf } from './building-blocks.js';
import { actionSchema, annotationFields } from './label.js';

const Strings = Type.Array(Type.String());

/** Which variants a judge flagged. */
export const patterns = ['both', 'plus', 'minus', 'neither'] as const;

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
        pattern: OneOf(patterns, 'Which variants the judge flagged.'),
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
  minimal: Strings,
  unnecessary: Strings,
  ...annotationFields,
  actions: Type.Array(Type.Object({ ...actionSchema.properties, quote: Type.String() })),
  annotators: Strings,
  vector: Type.String({ description: "The task's embedding: 32-bit floats in base64." }),
});
export type Exemplar = Static<typeof exemplarSchema>;

export const memorySchema = Type.Object(
  {
    format: Format,
    hash: Type.String({ description: 'Of the fields below. An edit voids the memory.' }),
    labelled_by: OneOf(['person', 'model']),
    encoder: Type.String(),
    records: Type.Array(exemplarSchema),
  },
  { title: 'memory/memory.json', description: "The judge's frozen exemplars." },
);
export type Memory = Static<typeof memorySchema>;
