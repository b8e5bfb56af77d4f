// The files at the top of a run's folder: its plan in run.json, and spending.json.
import { Type, type Static } from '@sinclair/typebox';
import { variantRoles } from '../variants.js';
import { treatments } from '../vocabulary.js';
import { ByName, Format, Integer, OneOf, Optional, SandboxName } from './building-blocks.js';
import { defaultLimits } from './config.js';

const agentSettings = Type.Unsafe<Record<string, string | number | undefined>>({
  type: 'object',
  additionalProperties: { anyOf: [{ type: 'string' }, { type: 'number' }] },
  description:
    "A real agent's harness, version, model and limits. A run does not resume if one has changed.",
});
export type AgentSettings = Static<typeof agentSettings>;

/** Runs that version 0.1.0 stored lack these newer limits, which are then read as their defaults. */
const laterLimits = ['file_mb', 'agent_output_mb', 'changes_mb'] as const;

export const withLaterLimits = (settings: AgentSettings): AgentSettings => ({
  ...Object.fromEntries(laterLimits.map((name) => [name, defaultLimits[name]])),
  ...settings,
});

/** What scores need to know of a further variant. */
export const furtherVariantNote = Type.Object({
  role: OneOf(variantRoles),
  evidence_in: OneOf(['instruction', 'repository', 'both']),
});
export type FurtherVariantNote = Static<typeof furtherVariantNote>;

export const runSchema = Type.Object(
  {
    format: Format,
    name: Type.String(),
    dataset: Type.String(),
    release: Type.Optional(Type.String({ description: 'The release that its pairs are from.' })),
    created_at: Type.String(),
    tool_version: Type.String(),
    ...Optional({
      seed: Integer('The seed that fixes the order of the episodes.'),
      request: Type.String({
        description: 'For a run with no --name: a hash of what was asked for.',
      }),
    }),
    agents: Type.Array(
      Type.Object({
        name: Type.String(),
        scripted: Type.Boolean(),
        settings: Type.Optional(agentSettings),
        ...Optional({
          unknown_model: OneOf(
            ['refuse', 'accept'],
            "The agent's setting of this name. With accept, its CLI may not have known its model.",
          ),
          masked_names: Type.Array(Type.String({ minLength: 1 }), {
            description:
              'For a harness that was passed to the library: the names to hide from judges and annotators.',
          }),
        }),
        repeats: ByName(
          Type.Integer({ minimum: 1 }),
          'For each pair, how many episodes the agent plays on each variant.',
        ),
        variants: Type.Optional(
          ByName(
            ByName(Type.Integer({ minimum: 1 }), 'How many episodes it plays on each variant.'),
            'Takes the place of `repeats` for each pair on which it plays anything but E+ and E− alike.',
          ),
        ),
      }),
    ),
    pairs: Type.Array(
      Type.Object({
        id: Type.String(),
        content_hash: Type.String(),
        situation: Type.String(),
        treatment: OneOf(treatments),
        sandbox: SandboxName,
        further: Type.Optional(ByName(furtherVariantNote, 'The further variants that are played.')),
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

const claim = Type.Object({
  name: Type.String(),
  role: OneOf(['player', 'judge']),
  pair: Type.String(),
  episode: Type.String(),
  at: Type.String(),
  abandoned: Type.Optional(
    Type.Boolean({ description: 'They left it, or were idle for too long.' }),
  ),
});
export type Claim = Static<typeof claim>;

export const claimsSchema = Type.Object(
  { format: Format, claims: Type.Array(claim) },
  {
    title: 'claims.json',
    description: "Which outside players and judges have been given which of the run's episodes.",
  },
);
