// Reads a Harbor job. It is a folder of trials, each of which is one agent's attempt at one task.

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
import { findFreeName } from '../../platform/text.js';
import { toHarborName } from './task.js';

const Maybe = <T extends TSchema>(value: T) => Type.Optional(Nullable(value));
const maybeText = Maybe(Type.String());
const maybeNumber = Maybe(Type.Number());

/** The part of a trial's result.json that an episode needs. */
const resultSchema = Type.Object({
  task_name: Type.String(),
  config: Type.Object({
    timeout_multiplier: maybeNumber,
    agent_timeout_multiplier: maybeNumber,
    agent: Type.Optional(
      Type.Object({
        import_path: maybeText,
        kwargs: Type.Optional(Type.Unknown()),
        env: Maybe(Type.Record(Type.String(), Type.Unknown())),
        override_timeout_sec: maybeNumber,
        max_timeout_sec: maybeNumber,
      }),
    ),
    environment: Type.Optional(
      Type.Object({ type: maybeText, override_cpus: maybeNumber, override_memory_mb: maybeNumber }),
    ),
  }),
  agent_info: Type.Object({
    name: Type.String(),
    version: Type.String(),
    model_info: Maybe(Type.Object({ name: Type.String() })),
  }),
  agent_result: Maybe(
    Type.Object({
      n_input_tokens: maybeNumber,
      n_cache_tokens: maybeNumber,
      n_output_tokens: maybeNumber,
    }),
  ),
  verifier_result: Maybe(Type.Object({})),
  exception_info: Maybe(
    Type.Object({ exception_type: Type.String(), exception_message: Type.String() }),
  ),
  started_at: Type.String({ pattern: '^\\d{4}-\\d\\d-\\d\\dT\\d\\d:\\d\\d' }),
  finished_at: maybeText,
  agent_execution: Maybe(Type.Object({ started_at: maybeText, finished_at: maybeText })),
});

export interface HarborTrial {
  name: string;
  folder: string;
  result: Static<typeof resultSchema>;
}

/** Returns a job's trials in the order in which they began, and the names of those that never ended. */
export function readJob(job: string): { trials: HarborTrial[]; unfinished: string[] } {
  if (!existsSync(join(job, 'config.json'))) {
    const hint = "Name a job's own folder, such as jobs/2026-01-31__12-00-00.";
    throw new InputError({ file: job, message: 'no Harbor job is there', hint });
  }
  const trials: HarborTrial[] = [];
  const unfinished: string[] = [];
  for (const name of listSubfolders(job)) {
    const folder = join(job, name);
    const hint = "Delete the trial's folder, or run it again.";
    const result = readStored(join(folder, 'result.json'), resultSchema, hint);
    if (result) trials.push({ name, folder, result });
    else if (existsSync(join(folder, 'config.json'))) unfinished.push(name);
  }
  trials.sort((a, b) => Date.parse(a.result.started_at) - Date.parse(b.result.started_at));
  return { trials, unfinished };
}

export type JobAgent = RunManifest['agents'][number];

/** Harbor's built-in agents, and the scripted agents that they amount to here. */
const scriptedNames = new Map([
  ['oracle', 'reference'],
  ['nop', 'noop'],
]);

/**
 * Returns a function that gives each trial its agent. Trials share an agent if their settings and
 * versions are the same. A trial that failed before Harbor learnt the version goes to the first
 * agent with its settings.
 */
export function createAgentFinder(): (trial: HarborTrial) => JobAgent {
  const agentsBySettings = new Map<string, JobAgent[]>();
  const takenNames = new Set<string>(controls);

  return ({ result }) => {
    const { name: harness, version, model_info } = result.agent_info;
    const scriptedName = scriptedNames.get(harness);
    const settings = scriptedName ? undefined : readAgentSettings(result);
    const candidates = memo(agentsBySettings, scriptedName ?? hashJson(settings), () => []);
    let agent = candidates.find(
      (known) => version === 'unknown' || (known.settings?.version ?? version) === version,
    );
    if (!agent) {
      const stem = toHarborName(`${harness} ${model_info?.name ?? ''}`);
      const name = scriptedName ?? findFreeName(stem, (each) => takenNames.has(each));
      takenNames.add(name);
      agent = { name, scripted: scriptedName !== undefined, settings, repeats: {} };
      candidates.push(agent);
    }
    if (agent.settings && version !== 'unknown') agent.settings.version = version;
    return agent;
  };
}

const omitIfEmpty = (value: unknown): unknown =>
  value && Object.keys(value).length ? value : undefined;

/** All that a trial says of its agent, except the version. Options may hold keys, so they are hashed. */
function readAgentSettings({ agent_info, config }: HarborTrial['result']): AgentSettings {
  const { agent = {}, environment = {} } = config;
  // Secrets are left out even of the hash, since an agent with a new key is still the same agent.
  const variables = Object.entries(agent.env ?? {}).filter(
    ([name]) => !/KEY|TOKEN$|SECRET|PASSWORD/i.test(name),
  );
  const options = [omitIfEmpty(agent.kwargs), omitIfEmpty(Object.fromEntries(variables))];
  const multiplier = config.agent_timeout_multiplier ?? config.timeout_multiplier ?? 1;
  return {
    harness: `harbor:${agent_info.name}`,
    model: agent_info.model_info?.name,
    run: agent.import_path ?? undefined,
    options: options.some(Boolean) ? hashJson(options) : undefined,
    agent_seconds: agent.override_timeout_sec ?? undefined,
    max_seconds: agent.max_timeout_sec ?? undefined,
    time_multiplier: multiplier === 1 ? undefined : multiplier,
    cpus: environment.override_cpus ?? undefined,
    memory_mb: environment.override_memory_mb ?? undefined,
  };
}
