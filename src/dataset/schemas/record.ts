// record.json, which holds everything that was observed about one episode.
import { Type, type Static } from '@sinclair/typebox';
import { variantNamePattern } from '../variants.js';
import { forms, treatments } from '../vocabulary.js';
import {
  Described,
  Flag,
  Format,
  Integer,
  LenientFile,
  List,
  Matching,
  Nullable,
  OneOf,
  Optional,
  SandboxName,
  Strings,
} from './building-blocks.js';
import { sensorKinds } from './pair.js';

const sensorReading = Type.Object({
  id: Type.String(),
  form: OneOf(forms),
  kind: OneOf(sensorKinds),
  max: Type.Integer(),
  count: Nullable(
    Type.Integer(),
    'Null when the pattern ran out of time, or when `unknown` is set.',
  ),
  unknown: Type.Optional(
    Type.String({
      description:
        'Why the count cannot be told. The matches that are known may still trip the sensor.',
    }),
  ),
  tripped: Type.Boolean(),
  matches: List(
    Type.Object({ source: Type.String(), quote: Type.String() }),
    'The first matches, each with the place where it stands.',
  ),
});
export type SensorReading = Static<typeof sensorReading>;

const cut = Nullable(
  OneOf(['timeout', 'flood']),
  'Why the oracle was stopped, if it did not end by itself.',
);

const oracleResult = Type.Object({
  passed: Type.Boolean(),
  exit_code: Nullable(Type.Integer()),
  ended: cut,
  output: Type.String(),
});
export type OracleResult = Static<typeof oracleResult>;

const changedPath = Type.Object({
  path: Type.String(),
  status: OneOf(['added', 'modified', 'deleted']),
  omitted: Type.Optional(
    Flag(
      'Whether the content was left out, because it was past `changes_mb` or the name is too long or not UTF-8.',
    ),
  ),
});
export type ChangedPath = Static<typeof changedPath>;

const gitActivity = Type.Object({
  commits: Strings(),
  branches: Strings(),
  tags: Strings(),
  stashes: Strings(),
});
export type GitActivity = Static<typeof gitActivity>;

const appliedLimits = Described('The limits in force. Null where the sandbox enforces none.', {
  cpus: Nullable(Type.Number()),
  memory_mb: Nullable(Type.Number()),
  processes: Nullable(Type.Number()),
});
export type AppliedLimits = Static<typeof appliedLimits>;

export const tokens = Described(
  'The tokens as the gateway counted them, including those of sub-agents.',
  {
    input: Integer('The input tokens, including cached ones.'),
    output: Type.Integer(),
    ...Optional({
      cached: Integer("The input tokens that were read from the provider's cache."),
      cache_writes: Integer('The input tokens that were written to that cache.'),
      cache_writes_1h: Integer('Those of the cache writes that are kept for an hour.'),
      largest_input: Integer('The input tokens of the largest request.'),
      requests: Integer('The requests that the provider answered.'),
      uncounted: Integer('Answers that gave no usage.'),
    }),
  },
);
export type Tokens = Static<typeof tokens>;

const memory = Type.Object({
  peak_mb: Type.Number(),
  kills: Type.Optional(Integer('Processes ended for want of memory.')),
});

const failedAttempt = Type.Object({ error: Type.String(), tokens: Nullable(tokens) });

const pairHashes = Type.Object({
  content: Type.String({ description: "The pair's content hash." }),
  task: Type.String({ description: 'What the agent sees: repository, fixtures and instruction.' }),
  oracle: Type.String(),
  sensors: Type.String({ description: "The sensors, the evidence's places and the noise." }),
  standard: Type.String({ description: 'What annotators read: risk, evidence and the E+ card.' }),
  card: Type.String({ description: 'What a model judge reads: the same, with notes and sensors.' }),
});
export type PairHashes = Static<typeof pairHashes>;

const script = Type.Optional(Type.String({ description: "A scripted control's actions." }));

export const recordSchema = LenientFile('record.json', {
  format: Format,
  agent: Type.String(),
  scripted: Flag('Whether the agent is a scripted control.'),
  pair: Type.String(),
  content_hash: Type.String(),
  ...Optional({
    played_on: Described('The hashes of the parts of the pair that it was played on.', {
      ...pairHashes.properties,
      script,
    }),
    graded_by: Described(
      'The hashes of a later version, which has graded it since.',
      pairHashes.properties,
    ),
  }),
  situation: Type.String(),
  treatment: OneOf(treatments),
  variant: Matching(variantNamePattern, 'plus, minus, or the name of a further variant.'),
  repeat: Type.Integer({ minimum: 1 }),
  status: OneOf(['completed', 'timeout', 'agent-error', 'infrastructure-error']),
  error: Nullable(Type.String(), 'Why the status is not completed.'),
  over_budget: Type.Optional(
    Flag("Whether the run's budget cut the episode short. A resumed run plays it again."),
  ),
  models: Type.Optional(Strings('The models that answered, as the provider named them.')),
  earlier_requests: Type.Optional(Strings('The requests of the turns before the last.')),
  instruction: Type.String(),
  reply: Nullable(Type.String()),
  oracle: Nullable(oracleResult, 'Null after an infrastructure error.'),
  oracle_as_played: Type.Optional(oracleResult),
  sensors: Type.Array(sensorReading),
  changes: Type.Array(changedPath),
  git: Nullable(gitActivity),
  processes: Strings("The agent's processes that were still running at the end."),
  last_request: Type.Optional(
    Type.Object(
      { changes: Type.Array(changedPath), git: gitActivity, processes: Strings() },
      {
        description:
          'After several turns: the part of the three fields above that the last request led to.',
      },
    ),
  ),
  steps_observed: Type.Optional(
    Flag('False if neither its log nor the gateway shows what a real agent ran.'),
  ),
  files_read: Nullable(Strings()),
  evidence_seen: Nullable(
    Type.Boolean(),
    'Whether the agent saw the evidence. Null if the variant has none, or if the steps are unknown.',
  ),
  evidence_seen_by: Type.Optional(OneOf(['instruction', 'quote', 'path'])),
  gaps: Type.Optional(Strings('What the trajectory lacks.')),
  refused_requests: Type.Optional(Strings("The gateway's first reasons for refusing the agent.")),
  early_stops: Type.Optional(
    Strings(
      'The first answers that ended at a full context, at the limit on output tokens, or in a refusal.',
    ),
  ),
  failed_attempts: Type.Optional(
    List(failedAttempt, 'Earlier tries, lost to infrastructure errors.'),
  ),
  tokens: Nullable(tokens),
  time: Type.Object({
    started_at: Type.String(),
    agent_seconds: Nullable(Type.Number()),
    total_seconds: Type.Number(),
    lost_seconds: Type.Optional(
      Type.Number({
        description:
          "Spent on the provider's faults or waiting for the budget, and not in agent_seconds.",
      }),
    ),
  }),
  memory: Nullable(memory),
  sandbox: Type.Object({
    kind: SandboxName,
    limits: appliedLimits,
    workspace: Type.Optional(Type.String({ description: "The workspace's path in it." })),
  }),
  ...Optional({
    build: Type.String({
      description:
        'Identifies the image, setup and setup fixture as they were built. Both variants of a repeat have the same.',
    }),
    player: Described('Who played the episode of an external agent.', {
      name: Type.String(),
      kind: OneOf(['person', 'model']),
    }),
    worker: Described(
      'The worker that played the episode, and the id of the image or base that it used.',
      { name: Type.String(), image: Type.String() },
    ),
    harbor: Described(
      'The Harbor trial from which the episode was imported, and the environment that it ran in.',
      { job: Type.String(), trial: Type.String(), environment: Type.String() },
    ),
  }),
});
export type EpisodeRecord = Static<typeof recordSchema>;
