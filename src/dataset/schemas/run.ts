import { Type, type Static } from '@sinclair/typebox';
import { sandboxKinds, treatments } from '../vocabulary.js';
import { ByName, Format, OneOf } from './building-blocks.js';
import { defaultLimits } from './config.js';

const agentSettings = Type.Unsafe<Record<string, string | number | undefined>>({
  type: 'object',
  additionalProperties: { anyOf: [{ type: 'string' }, { type: 'number' }] },
  description: "A real agent's harness, version, model and limits. A resume may change none.",
});
export type AgentSettings = Static<typeof agentSettings>;

/** The limits that the settings of a run of release 0.1.0 lack. Their defaults stand in for them. */
const laterLimits = ['file_mb', 'agent_output_mb', 'changes_mb'] as const;

export const withLaterLimits = (settings: AgentSettings): AgentSettings => ({
  ...Object.fromEntries(laterLimits.map((name) => [name, defaultLimits[name]])),
  ...settings,
});

export const runSchema = Type.Object(
  {
    format: Format,
    name: Type.String(),
    dataset: Type.String(),
    release: Type.Optional(Type.String({ description: 'The release that its pairs are from.' })),
    created_at: Type.String(),
    tool_version: Type.String(),
    seed: Type.Optional(Type.Integer({ description: 'It fixes the order of the episodes.' })),
    request: Type.Optional(
      Type.String({ description: 'For a run with no --name: a hash of what was asked for.' }),
    ),
    agents: Type.Array(
      Type.Object({
        name: Type.String(),
        scripted: Type.Boolean(),
        settings: Type.Optional(agentSettings),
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
        image: Type.Optional(
          Type.String({ description: "The image's id, or without Docker a hash of the base." }),
        ),
      }),
    ),
  },
  { title: 'run.json', description: 'The plan of a run.' },
);
export type RunManifest = Static<typeof runSchema>;

export const spendingSchema = Type.Object(
  {
    format: Format,
    episodes: ByName(Type.Integer({ minimum: 0 }), 'All tokens spent on an episode, by its id.'),
  },
  {
    title: 'spending.json',
    description: "The run's episodes that used more tokens than their records say.",
  },
);
