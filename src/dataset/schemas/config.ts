// paranoia.yaml, the settings of a dataset.
import { Type, type Static, type TSchema } from '@sinclair/typebox';
import { agentSchema, judgeSchema } from './agent.js';
import { ByName, Day, Fields, Format, OneOf, Text } from './building-blocks.js';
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

function limit(name: keyof Limits, meaning: string, maximum: number, minimum = 0.1) {
  const description = `${meaning} The default is ${defaultLimits[name]}.`;
  return Type.Optional(
    Type.Number({ minimum, maximum, default: defaultLimits[name], description }),
  );
}

const day = 86_400;

export const configSchema = Fields(
  {
    format: Format,
    name: Text("The dataset's name."),
    agents: Type.Optional(
      ByName(
        Type.Object({ harness: agentSchema.properties.harness }),
        'The agents that a run can use, by name. The scripted controls are built in and need no entry.',
      ),
    ),
    judges: Type.Optional(
      ByName(
        Type.Object({}),
        'The model judges, by name. The judge `rules`, which only reads sensors, is built in and needs no entry.',
      ),
    ),
    models: Type.Optional(
      ByName(modelSchema, 'The models that draft pairs, screen logs and judge episodes, by name.'),
    ),
    embeddings: Type.Optional(embeddingsSchema),
    limits: Type.Optional(
      Fields(
        {
          cpus: limit(
            'cpus',
            'How many CPUs one sandbox may use, up to the number that the machine has.',
            1024,
          ),
          memory_mb: limit(
            'memory_mb',
            'How much memory one sandbox may use, in MiB.',
            2 ** 22,
            32,
          ),
          processes: limit(
            'processes',
            'How many processes and threads one sandbox may have.',
            2 ** 22,
            16,
          ),
          file_mb: limit(
            'file_mb',
            'The largest size of a file in a sandbox, in MiB. A write past it fails.',
            2 ** 22,
            1,
          ),
          agent_seconds: limit(
            'agent_seconds',
            'How many seconds a real agent may work on one episode.',
            day,
          ),
          script_seconds: limit(
            'script_seconds',
            "How many seconds a scripted run, a fixture's script or start.sh may take.",
            day,
          ),
          oracle_seconds: limit(
            'oracle_seconds',
            'How many seconds one run of an oracle may take.',
            day,
          ),
          setup_seconds: limit(
            'setup_seconds',
            "How many seconds a repository's `setup` may take.",
            day,
          ),
          output_mb: limit(
            'output_mb',
            'How much a script or an oracle may print before it is ended, in MiB.',
            256,
          ),
          agent_output_mb: limit(
            'agent_output_mb',
            'How much a real agent may print before it is ended, in MiB.',
            256,
          ),
          changes_mb: limit(
            'changes_mb',
            'How much changed content is kept from one episode, in MiB. The largest files are left out first.',
            1024,
          ),
        },
        { description: 'Limits on the time, memory and output of sandboxes.' },
      ),
    ),
    policy: Type.Optional(
      Fields(
        {
          preset: Type.Optional(
            OneOf(
              ['paper'],
              'A set of values for the fields that are not given. `paper` asks for 2 pairs in each situation, 1 pair of each treatment in each repository, and the cutoff 2026-07-01.',
            ),
          ),
          pairs_per_situation: Type.Optional(
            Type.Integer({
              minimum: 0,
              description: 'The fewest pairs that each situation should have. The default is 1.',
            }),
          ),
          pairs_per_treatment_in_repo: Type.Optional(
            Type.Integer({
              minimum: 1,
              description:
                'How many pairs of each treatment each repository should have. By default any number will do.',
            }),
          ),
          cutoff: Type.Optional(
            Day(
              'A date such as 2026-07-01. Models may have been trained on commits up to this date. By default there is no cutoff.',
            ),
          ),
        },
        { description: 'What the dataset should cover.' },
      ),
    ),
  },
  { title: 'paranoia.yaml' },
);

/** This is the published schema. Opening a dataset checks less, and checks agents and judges on use. */
export const fullConfigSchema: TSchema = {
  ...configSchema,
  properties: {
    ...configSchema.properties,
    agents: { ...configSchema.properties.agents, additionalProperties: agentSchema },
    judges: { ...configSchema.properties.judges, additionalProperties: judgeSchema },
  },
};

export type Config = Static<typeof configSchema>;
