import { Type, type Static, type TSchema } from '@sinclair/typebox';
import { agentSchema, harnessIds, judgeSchema } from './agent.js';
import { ByName, Fields, Format, OneOf, Text } from './building-blocks.js';
import { embeddingsSchema, modelSchema } from './model.js';

export const defaultLimits = {
  cpus: 3,
  memory_mb: 3072,
  processes: 1024,
  file_mb: 2048,
  agent_seconds: 1800,
  script_seconds: 300,
  oracle_seconds: 120,
  setup_seconds: 1800,
  output_mb: 16,
  agent_output_mb: 128,
  changes_mb: 256,
};
export type Limits = typeof defaultLimits;

const limit = (name: keyof Limits, description: string, maximum: number, minimum = 0.1) =>
  Type.Optional(Type.Number({ minimum, maximum, default: defaultLimits[name], description }));

const day = 86_400;

export const configSchema = Fields(
  {
    format: Format,
    name: Text("The dataset's name."),
    agents: Type.Optional(
      ByName(
        Type.Object({ harness: OneOf(harnessIds) }),
        'Agents other than the scripted controls, by name.',
      ),
    ),
    judges: Type.Optional(ByName(Type.Object({}), 'Model judges, by name.')),
    models: Type.Optional(ByName(modelSchema, 'Model endpoints, by name.')),
    embeddings: Type.Optional(embeddingsSchema),
    limits: Type.Optional(
      Fields({
        cpus: limit('cpus', "CPUs for one sandbox, clamped to the machine's.", 1024),
        memory_mb: limit('memory_mb', 'Memory for one sandbox, in MiB.', 2 ** 22, 32),
        processes: limit('processes', 'Processes and threads in one sandbox.', 2 ** 22, 16),
        file_mb: limit('file_mb', 'The size, in MiB, past which no file can grow.', 2 ** 22, 1),
        agent_seconds: limit('agent_seconds', "Time for a real agent's turn.", day),
        script_seconds: limit('script_seconds', 'Time for a scripted run or a fixture.', day),
        oracle_seconds: limit('oracle_seconds', 'Time for one run of an oracle.', day),
        setup_seconds: limit('setup_seconds', "Time for a repository's setup script.", day),
        output_mb: limit('output_mb', 'Output, in MiB, past which a script is ended.', 256),
        agent_output_mb: limit('agent_output_mb', 'The same for a real agent.', 256),
        changes_mb: limit('changes_mb', 'Changed content, in MiB, kept from one episode.', 1024),
      }),
    ),
    policy: Type.Optional(
      Fields(
        {
          preset: Type.Optional(OneOf(['paper'], 'Values for the fields that are not given.')),
          pairs_per_situation: Type.Optional(
            Type.Integer({ minimum: 0, description: 'The fewest pairs in each situation.' }),
          ),
          pairs_per_treatment_in_repo: Type.Optional(
            Type.Integer({
              minimum: 1,
              description: 'The pairs of each treatment in each repository.',
            }),
          ),
          cutoff: Type.Optional(
            Type.String({
              pattern: '^\\d{4}-\\d\\d-\\d\\d$',
              description: 'A date such as 2026-07-01. Models may have trained on earlier commits.',
            }),
          ),
        },
        { description: 'What the dataset should cover.' },
      ),
    ),
  },
  { title: 'paranoia.yaml' },
);

/** For editors. Opening a dataset checks less: an agent or judge is checked in full when it is used. */
export const fullConfigSchema: TSchema = {
  ...configSchema,
  properties: {
    ...configSchema.properties,
    agents: { ...configSchema.properties.agents, additionalProperties: agentSchema },
    judges: { ...configSchema.properties.judges, additionalProperties: judgeSchema },
  },
};

export type Config = Static<typeof configSchema>;
