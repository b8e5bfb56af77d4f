import { Type, type Static } from '@sinclair/typebox';
import { sandboxKinds, treatments } from '../vocabulary.js';
import { ByName, Format, OneOf } from './building-blocks.js';

export const runSchema = Type.Object(
  {
    format: Format,
    name: Type.String(),
    dataset: Type.String(),
    created_at: Type.String(),
    tool_version: Type.String(),
    agents: Type.Array(
      Type.Object({
        name: Type.String(),
        scripted: Type.Boolean(),
        repeats: ByName(Type.Integer({ minimum: 1 }), 'Its episodes on each variant, by pair.'),
      }),
    ),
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
  { title: 'run.json', description: 'The plan of a run.' },
);
export type RunManifest = Static<typeof runSchema>;
