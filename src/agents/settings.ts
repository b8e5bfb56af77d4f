// Turns the name in `--agent` into a scripted control, or into an agent from paranoia.yaml with its
// harness and provider.

import {
  checkName,
  configFile,
  readConfigEntry,
  type Dataset,
  type RefuseSetting,
} from '../dataset/dataset.js';
import { listMatrixCells, peekAgent } from '../dataset/matrix.js';
import { agentSchema, type AgentSpec, type ApiId } from '../dataset/schemas/agent.js';
import { Fields, OneOf } from '../dataset/schemas/building-blocks.js';
import type { AgentSettings } from '../dataset/schemas/run.js';
import { controls, selectiveControls } from '../dataset/vocabulary.js';
import { union } from '../platform/collections.js';
import { didYouMean, InputError } from '../platform/errors.js';
import type { Entry } from '../platform/file-tree.js';
import { hashJson } from '../platform/hash.js';
import { externalHarness } from './external.js';
import { findMakerApi, resolveProvider, type Provider } from './gateway/provider.js';
import { claudeCodeHarness } from './harnesses/claude-code.js';
import { codexHarness } from './harnesses/codex.js';
import { commandHarness } from './harnesses/command.js';
import { geminiCliHarness } from './harnesses/gemini-cli.js';
import type { Cli, Harness, HarnessKind } from './harnesses/harness.js';
import { miniSweAgentHarness } from './harnesses/mini-swe-agent.js';
import { openCodeHarness } from './harnesses/opencode.js';
import { listCellNames, listMatrixNames, readCell } from './matrix.js';
import { readProgramFiles } from './programs.js';
import { isExtraExcessRun, type ScriptedAgentName } from './scripted.js';

export const builtInHarnesses: readonly HarnessKind[] = [
  claudeCodeHarness,
  codexHarness,
  geminiCliHarness,
  miniSweAgentHarness,
  openCodeHarness,
  commandHarness,
  externalHarness,
];

export interface HarnessOptions {
  /** Further harnesses that `harness:` in paranoia.yaml may name. They override built-in ones. */
  harnesses?: readonly Harness[];
}

/** An entry under `agents` or `judges` in paranoia.yaml that runs a harness. */
export interface DeclaredAgent {
  name: string;
  /** The entry's settings, with the defaults filled in. */
  spec: AgentSpec;
  /** True when the entry names no `version`, so that an upgrade of Paranoia may change it. */
  hasDefaultVersion: boolean;
  harness: HarnessKind;
  provider?: Provider;
  /** The files in the folder that the `program` setting names. */
  files?: Entry[];
}

/**
 * A scripted control, which has only a name, or an agent that the dataset declares. `declared` is
 * what runs the agent, and `settings` is what run.json stores about it.
 */
export type ResolvedAgent =
  | { name: ScriptedAgentName; declared?: undefined; settings?: undefined }
  | { name: string; declared: DeclaredAgent; settings: AgentSettings };

export const listHarnesses = (options: HarnessOptions = {}): HarnessKind[] => [
  ...(options.harnesses ?? []),
  ...builtInHarnesses,
];

/** Names the entries under `agents`, and the cells of `matrix` that can run. */
export const listDeclaredNames = (dataset: Dataset, options?: HarnessOptions): string[] =>
  union(Object.keys(dataset.config.agents ?? {}), listCellNames(dataset, listHarnesses(options)));

export const listAgentNames = (dataset: Dataset): string[] =>
  union(listDeclaredNames(dataset), controls);

/** These two external agents need no declaration. An entry of the same name replaces either. */
export const playerKinds = ['person', 'model'] as const;

function createPlayerAgent(name: string, model?: string): DeclaredAgent | undefined {
  const players = playerKinds.find((kind) => kind === name);
  if (!players) return undefined;
  const spec = { harness: 'external', players, model: players === 'model' ? model : undefined };
  return { name, spec, hasDefaultVersion: false, harness: externalHarness };
}

export function resolveAgent(
  dataset: Dataset,
  name: string,
  options: HarnessOptions & { queue?: string; model?: string; sandbox?: string | string[] } = {},
): ResolvedAgent {
  const control = controls.find((known) => known === name);
  const isDeclared = peekAgent(dataset.config, name) !== undefined;
  if (control && isDeclared) {
    const message = `agents.${name} has the name of a scripted control`;
    throw new InputError({ file: configFile, message, hint: 'Give the agent another name.' });
  }
  if (control) return { name: control };
  const declared = isDeclared
    ? readAgent(dataset, checkName(name, 'agent'), options)
    : createPlayerAgent(name, options.model);
  if (declared) {
    if (
      options.queue !== undefined &&
      options.harnesses?.some((each) => each === declared.harness)
    ) {
      throw new InputError({
        message: `the harness of ${name} cannot be sent to a queue, whose workers have only the built-in harnesses`,
        hint: 'Run this agent without `queue`.',
      });
    }
    if (options.queue !== undefined && declared.harness === externalHarness) {
      const hint = 'Run this agent without --queue.';
      throw new InputError({ message: `the players of ${name} work on this machine`, hint });
    }
    if ([options.sandbox].flat().includes('host') && declared.harness === externalHarness) {
      throw new InputError({
        message: `the host sandbox would show the players of ${name} the dataset and all your files`,
        hint: 'Use `--sandbox bwrap` or `--sandbox docker`.',
      });
    }
    return { name, declared, settings: collectRunSettings(declared, dataset) };
  }
  const selective = selectiveControls.find((known) => known === name);
  if (selective) return { name: selective };
  if (isExtraExcessRun(name)) return { name };
  const names = listAgentNames(dataset);
  const advice = `The agents are ${names.join(', ')}. Declare others under \`agents\` in ${configFile}.`;
  throw new InputError({
    message: `unknown agent "${name}"`,
    hint: didYouMean(name, [...names, ...selectiveControls, ...listMatrixNames(dataset)], advice),
  });
}

export function readAgent(
  dataset: Dataset,
  name: string,
  options: HarnessOptions = {},
): DeclaredAgent {
  const harnesses = listHarnesses(options);
  // The stored schema allows any harness, since only the caller knows which harnesses there are.
  const harness = OneOf([...new Set(harnesses.map(({ id }) => id))]);
  const schema = Fields({ ...agentSchema.properties, harness });
  const cell = listMatrixCells(dataset.config).find((each) => each.name === name);
  const { spec, refuse } =
    cell && !dataset.config.agents?.[name]
      ? readCell(dataset, cell, harnesses)
      : readConfigEntry(dataset, ['agents', name], schema);
  return toDeclaredAgent(dataset.root, name, spec, refuse, harnesses);
}

const providerSettings = ['endpoint', 'key_env', 'auth', 'price', 'timeout_seconds', 'retries'];

/** Checks an entry's settings against its harness, and fills in the defaults. */
export function toDeclaredAgent(
  root: string,
  name: string,
  spec: AgentSpec,
  refuse: RefuseSetting,
  harnesses = builtInHarnesses,
): DeclaredAgent {
  // The schemas of agents and judges both allow only the ids of these harnesses.
  const harness = harnesses.find(({ id }) => id === spec.harness) as HarnessKind;
  const { cli, requiredSettings, optionalSettings } = harness;
  const api = cli ? chooseApi(cli, spec, refuse) : spec.api;
  const missing = requiredSettings.find((setting) => spec[setting] === undefined);
  if (missing) throw refuse(undefined, `needs \`${missing}\``, 'docs/agents.md has examples.');
  const allowed = ['harness', 'group', ...requiredSettings, ...optionalSettings];
  if (api) allowed.push(...providerSettings);
  if (cli) allowed.push('api', 'unknown_model');
  const unexpected = Object.keys(spec).find((setting) => !allowed.includes(setting));
  if (unexpected) {
    const hint = providerSettings.includes(unexpected)
      ? 'Add `api: openai`, `api: anthropic` or `api: gemini`.'
      : 'Remove it.';
    throw refuse(unexpected, `does not apply to this ${spec.harness} agent`, hint);
  }
  const filled = cli ? fillCliDefaults(cli, { ...spec, api }) : spec;
  harness.checkSettings?.(filled, refuse);
  if (spec.auth === 'subscription' && !cli?.takesSubscription) {
    throw refuse(
      'auth',
      `cannot be subscription for ${spec.harness}`,
      'Only Claude Code and Codex take one. Use an API key.',
    );
  }
  return {
    name,
    spec: filled,
    hasDefaultVersion: filled.version !== spec.version,
    harness,
    provider: api && resolveProvider(api, spec, refuse, { root, name }),
    files: spec.program === undefined ? undefined : readProgramFiles(root, spec.program, refuse),
  };
}

function chooseApi({ apis }: Cli, spec: AgentSpec, refuse: RefuseSetting): ApiId {
  const { api, model = '' } = spec;
  if (api && !apis.includes(api)) {
    throw refuse('api', `cannot be ${api}`, `${spec.harness} speaks only ${apis.join(', ')}.`);
  }
  return api ?? apis.find((each) => each === findMakerApi(model)) ?? apis[0];
}

function fillCliDefaults({ version }: Cli, { effort = 'high', ...spec }: AgentSpec): AgentSpec {
  return { version, ...spec, effort: effort === 'default' ? undefined : effort };
}

/** Collects everything that can affect what the agent does, and so must not change within a run. */
function collectRunSettings(agent: DeclaredAgent, { limits }: Dataset): AgentSettings {
  const { spec, harness, provider, files } = agent;
  return {
    harness: spec.harness,
    version: spec.version,
    model: spec.model,
    effort: spec.effort,
    context: spec.context,
    max_output: spec.max_output,
    run: spec.run,
    resume: spec.resume,
    players: spec.players,
    program: files ? hashJson(files) : harness.cli?.hashDependencies?.(),
    api: harness.cli && harness.cli.apis.length > 1 ? spec.api : undefined,
    endpoint: provider?.endpoint,
    auth: provider?.auth,
    agent_seconds: spec.players === 'person' ? undefined : limits.agent_seconds,
    cpus: limits.cpus,
    memory_mb: limits.memory_mb,
    processes: limits.processes,
    file_mb: limits.file_mb,
    agent_output_mb: limits.agent_output_mb,
    changes_mb: limits.changes_mb,
  };
}
