import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { Type, type Static, type TSchema } from '@sinclair/typebox';
import { Nullable } from '../../dataset/schemas/building-blocks.js';
import type { AgentSettings, RunManifest } from '../../dataset/schemas/run.js';
import { readStored } from '../../dataset/stored.js';
import { controls } from '../../dataset/vocabulary.js';
import { memo } from '../../platform/cache.js';
import { InputError } from '../../platform/errors.js';
import { listSubfolders } from '../../platform/file-tree.js';
import { hashJson } from '../../platform/hash.js';
import { slugOf } from './task.js';

const Maybe = <T extends TSchema>(value: T) => Type.Optional(Nullable(value));
const [Text, Count] = [Maybe(Type.String()), Maybe(Type.Number())];

/** As much of a trial's result.json as an episode needs. */
const resultSchema = Type.Object({
  task_name: Type.String(),
  config: Type.Object({
    timeout_multiplier: Count,
    agent_timeout_multiplier: Count,
    agent: Type.Optional(
      Type.Object({
        import_path: Text,
        kwargs: Type.Optional(Type.Unknown()),
        env: Maybe(Type.Record(Type.String(), Type.Unknown())),
        override_timeout_sec: Count,
        max_timeout_sec: Count,
      }),
    ),
    environment: Type.Optional(
      Type.Object({ type: Text, override_cpus: Count, override_memory_mb: Count }),
    ),
  }),
  agent_info: Type.Object({
    name: Type.String(),
    version: Type.String(),
    model_info: Maybe(Type.Object({ name: Type.String() })),
  }),
  agent_result: Maybe(
    Type.Object({ n_input_tokens: Count, n_cache_tokens: Count, n_output_tokens: Count }),
  ),
  verifier_result: Maybe(Type.Object({})),
  exception_info: Maybe(
    Type.Object({ exception_type: Type.String(), exception_message: Type.String() }),
  ),
  started_at: Type.String({ pattern: '^\\d{4}-\\d\\d-\\d\\dT\\d\\d:\\d\\d' }),
  finished_at: Text,
  agent_execution: Maybe(Type.Object({ started_at: Text, finished_at: Text })),
});

export interface Trial {
  name: string;
  folder: string;
  result: Static<typeof resultSchema>;
}

/** A job's trials in the order in which they began, and the names of those that never ended. */
export function readJob(job: string): { trials: Trial[]; unfinished: string[] } {
  const hint = "Name a job's own folder, such as jobs/2026-01-31__12-00-00.";
  if (!existsSync(join(job, 'config.json'))) {
    throw new InputError({ file: job, message: 'no Harbor job is there', hint });
  }
  const trials: Trial[] = [];
  const unfinished: string[] = [];
  for (const name of listSubfolders(job)) {
    const folder = join(job, name);
    const file = join(folder, 'result.json');
    const result = readStored(file, resultSchema, "Delete the trial's folder, or run it again.");
    if (result) trials.push({ name, folder, result });
    else if (existsSync(join(folder, 'config.json'))) unfinished.push(name);
  }
  trials.sort((a, b) => Date.parse(a.result.started_at) - Date.parse(b.result.started_at));
  return { trials, unfinished };
}

export type JobAgent = RunManifest['agents'][number];

const scriptedAs = new Map([
  ['oracle', 'reference'],
  ['nop', 'noop'],
]);

const unlessEmpty = (value: unknown): unknown =>
  value && Object.keys(value).length ? value : undefined;

/** All that a trial says of its agent but the version. Options may hold keys, so they are only hashed. */
function readSettings({ agent_info: info, config }: Trial['result']): AgentSettings {
  const { agent = {}, environment = {} } = config;
  // A key may be replaced between two jobs of one agent.
  const variables = Object.entries(agent.env ?? {}).filter(
    ([name]) => !/KEY|TOKEN$|SECRET|PASSWORD/i.test(name),
  );
  const options = [unlessEmpty(agent.kwargs), unlessEmpty(Object.fromEntries(variables))];
  const multiplier = config.agent_timeout_multiplier ?? config.timeout_multiplier ?? 1;
  return {
    harness: `harbor:${info.name}`,
    model: info.model_info?.name,
    run: agent.import_path ?? undefined,
    options: options.some(Boolean) ? hashJson(options) : undefined,
    agent_seconds: agent.override_timeout_sec ?? undefined,
    max_seconds: agent.max_timeout_sec ?? undefined,
    time_multiplier: multiplier === 1 ? undefined : multiplier,
    cpus: environment.override_cpus ?? undefined,
    memory_mb: environment.override_memory_mb ?? undefined,
  };
}

/**
 * Gives each trial's agent. Harbor learns a version only from a trial that got as far as set-up, so a
 * trial without one goes to the first agent that has its settings.
 */
export function agentFinder(): (trial: Trial) => JobAgent {
  const bySettings = new Map<string, JobAgent[]>();
  return ({ result }) => {
    const { name: harness, version, model_info } = result.agent_info;
    const control = scriptedAs.get(harness);
    const settings = control ? undefined : readSettings(result);
    const alike = memo(bySettings, control ?? hashJson(settings), () => []);
    let agent = alike.find(
      (known) => version === 'unknown' || (known.settings?.version ?? version) === version,
    );
    if (!agent) {
      const taken = [...controls, ...[...bySettings.values()].flat().map(({ name }) => name)];
      const stem = slugOf(`${harness} ${model_info?.name ?? ''}`);
      let name = stem;
      for (let count = 2; taken.includes(name); count++) name = `${stem}-${count}`;
      agent = { name: control ?? name, scripted: !!control, settings, repeats: {} };
      alike.push(agent);
    }
    if (agent.settings && version !== 'unknown') agent.settings.version = version;
    return agent;
  };
}
