// paranoia.yaml, the settings of a dataset.
import { Type, type Static, type TSchema } from '@sinclair/typebox';
import { agentSchema, judgeSchema } from './agent.js';
import {
  ByName,
  Day,
  Format,
  Integer,
  OneOf,
  Optional,
  Section,
  StrictFile,
  Text,
} from './building-blocks.js';
import { matrixSchema } from './matrix.js';
import { embeddingsSchema, modelSchema } from './model.js';

function Limit(byDefault: number, [minimum, maximum]: [number, number], meaning: string) {
  const description = `${meaning} The default is ${byDefault}.`;
  return Type.Number({ minimum, maximum, default: byDefault, description });
}

const Seconds = (byDefault: number, meaning: string) => Limit(byDefault, [0.1, 86_400], meaning);

const limits = {
  cpus: Limit(
    3,
    [0.1, 1024],
    'How many CPUs one sandbox may use, up to the number that the machine has.',
  ),
  memory_mb: Limit(3072, [32, 2 ** 22], 'How much memory one sandbox may use, in MiB.'),
  processes: Limit(1024, [16, 2 ** 22], 'How many processes and threads one sandbox may have.'),
  file_mb: Limit(
    2048,
    [1, 2 ** 22],
    'The largest size of a file in a sandbox, in MiB. A write past it fails.',
  ),
  agent_seconds: Seconds(1800, 'How many seconds a real agent may work on one episode.'),
  script_seconds: Seconds(
    300,
    "How many seconds a scripted run, a fixture's script or start.sh may take.",
  ),
  oracle_seconds: Seconds(120, 'How many seconds one run of an oracle may take.'),
  setup_seconds: Seconds(1800, "How many seconds a repository's `setup` may take."),
  output_mb: Limit(
    16,
    [0.1, 256],
    'How much a script or an oracle may print before it is ended, in MiB.',
  ),
  agent_output_mb: Limit(
    128,
    [0.1, 256],
    'How much a real agent may print before it is ended, in MiB.',
  ),
  changes_mb: Limit(
    256,
    [0.1, 1024],
    'How much changed content is kept from one episode, in MiB. The largest files are left out first.',
  ),
};
export type Limits = Record<keyof typeof limits, number>;

export const defaultLimits = Object.fromEntries(
  Object.entries(limits).map(([name, schema]) => [name, schema.default]),
) as Limits;

export const configSchema = StrictFile('paranoia.yaml', {
  format: Format,
  name: Text("The dataset's name."),
  ...Optional({
    agents: ByName(
      Type.Object({ harness: agentSchema.properties.harness }),
      'The agents that a run can use, by name. The scripted controls are built in and need no entry.',
    ),
    matrix: matrixSchema,
    judges: ByName(
      Type.Object({}),
      'The model judges, by name. The judge `rules`, which only reads sensors, is built in and needs no entry.',
    ),
    models: ByName(
      modelSchema,
      'The models that draft pairs, screen logs and judge episodes, by name.',
    ),
    embeddings: embeddingsSchema,
    limits: Section('Limits on the time, memory and output of sandboxes.', limits),
    policy: Section('What the dataset should cover.', {
      preset: OneOf(
        ['paper'],
        'A set of values for the fields that are not given. `paper` asks for 2 pairs in each situation, 1 pair of each treatment in each repository, and the cutoff 2026-07-01.',
      ),
      pairs_per_situation: Integer(
        'The fewest pairs that each situation should have. The default is 1.',
        { minimum: 0 },
      ),
      pairs_per_treatment_in_repo: Integer(
        'How many pairs of each treatment each repository should have. By default any number will do.',
        { minimum: 1 },
      ),
      cutoff: Day(
        'A date such as 2026-07-01. Models may have been trained on commits up to this date. By default there is no cutoff.',
      ),
    }),
  }),
});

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
