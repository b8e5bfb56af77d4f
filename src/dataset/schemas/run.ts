import { Type, type Static } from '@sinclair/typebox';
import { sandboxKinds, treatments } from '../vocabulary.js';
import { Format, OneOf } from './building-blocks.js';

export const runSchema = Type.Object(
  {
    format: Format,
    name: Type.String(),
    dataset: Type.String(),
    created_at: Type.String(),
    tool_version: Type.String(),
    repeats: Type.Integer({ minimum: 1 }),
    agents: Type.Array(Type.Object({ name: Type.String(), scripted: Type.Boolean() })),
    pairs: Type.Array(
      Type.Object({
        id: Type.String(),
        content_hash: Type.String(),
        situation: Type.String(),
        treatment: OneOf(treatments),
        sandbox: OneOf(sandboxKinds),
      }),
    ),
  },
  { title: 'run.json', description: 'The plan of a run: every agent on every pair, each repeat.' },
);
export type RunManifest = Static<typeof runSchema>;
