import {
  checkName,
  configFile,
  readConfigEntry,
  type Dataset,
  type RefuseSetting,
} from '../dataset/dataset.js';
import { agentSchema, type AgentSpec } from '../dataset/schemas/agent.js';
import type { AgentSettings } from '../dataset/schemas/run.js';
import { controls } from '../dataset/vocabulary.js';
import { didYouMean, InputError } from '../platform/errors.js';
import type { Entry } from '../platform/file-tree.js';
import { hashJson } from '../platform/hash.js';
import { providerOf, type Provider } from './gateway/provider.js';
import type { Harness } from './harnesses/harness.js';
import { harnesses } from './harnesses/index.js';
import { readProgram } from './programs.js';
import { isExtraExcessRun, type ScriptedAgentName } from './scripted.js';

/** An entry of paranoia.yaml that starts a harness, with its defaults. */
export interface DeclaredAgent {
  name: string;
  spec: AgentSpec;
  harness: Harness;
  provider?: Provider;
  /** The files of its `program`. */
  files?: Entry[];
}

const providerSettings = ['endpoint', 'key_env', 'auth', 'timeout_seconds', 'retries'];

export function toDeclaredAgent(
  root: string,
  name: string,
  given: AgentSpec,
  refuse: RefuseSetting,
): DeclaredAgent {
  const harness = harnesses[given.harness];
  const { cli, settings } = harness;
  const api = cli?.api ?? given.api;
  if (given[settings[0]] === undefined) {
    throw refuse(undefined, `needs \`${settings[0]}\``, 'docs/agents.md has examples.');
  }
  const known = ['harness', 'group', ...settings, ...(api ? providerSettings : [])];
  const stray = Object.keys(given).find((field) => !known.includes(field));
  if (stray) {
    const hint = providerSettings.includes(stray)
      ? 'Add `api: openai` or `api: anthropic`.'
      : 'Remove it.';
    throw refuse(stray, `does not apply to this ${given.harness} agent`, hint);
  }
  const objection = harness.objection?.(given);
  if (objection) throw refuse(...objection);
  if (!cli && given.auth === 'subscription') {
    throw refuse('auth', "is for the makers' own CLIs", 'Use an API key.');
  }
  return {
    name,
    spec: cli ? { effort: 'high', version: cli.version, ...given } : given,
    harness,
    provider: api && providerOf(api, given, refuse, { root, name }),
    files: given.program === undefined ? undefined : readProgram(root, given.program, refuse),
  };
}

export function readAgent(dataset: Dataset, name: string): DeclaredAgent {
  const { spec, refuse } = readConfigEntry(dataset, ['agents', name], agentSchema);
  return toDeclaredAgent(dataset.root, name, spec, refuse);
}

/** Whom `--agent` names: a scripted control, or an agent that the dataset declares. */
export type ResolvedAgent =
  | { name: ScriptedAgentName; declared?: undefined; settings?: undefined }
  | { name: string; declared: DeclaredAgent; settings: AgentSettings };

export const listAgentNames = ({ config }: Dataset): string[] => [
  ...new Set([...Object.keys(config.agents ?? {}), ...controls]),
];

/** All that can change what it does, and so may not change within a run. */
function settingsOf({ spec, provider, files }: DeclaredAgent, { limits }: Dataset): AgentSettings {
  const { harness, version, model, effort, context, max_output, run } = spec;
  const { agent_seconds, cpus, memory_mb, processes, file_mb, agent_output_mb, changes_mb } =
    limits;
  const reach = { endpoint: provider?.endpoint, auth: provider?.auth };
  const own = { harness, version, model, effort, context, max_output, run };
  return {
    ...own,
    program: files && hashJson(files),
    ...reach,
    agent_seconds,
    cpus,
    memory_mb,
    processes,
    file_mb,
    agent_output_mb,
    changes_mb,
  };
}

export function resolveAgent(dataset: Dataset, name: string): ResolvedAgent {
  const control = controls.find((known) => known === name);
  if (control && Object.hasOwn(dataset.config.agents ?? {}, name)) {
    const message = `agents.${name} has the name of a scripted control`;
    throw new InputError({ file: configFile, message, hint: 'Give it another.' });
  }
  if (control) return { name: control };
  const names = listAgentNames(dataset);
  if (!names.includes(name)) {
    if (isExtraExcessRun(name)) return { name };
    const wayOut = `The agents are ${names.join(', ')}. Declare others under \`agents\` in ${configFile}.`;
    throw new InputError({
      message: `unknown agent "${name}"`,
      hint: didYouMean(name, names, wayOut),
    });
  }
  const declared = readAgent(dataset, checkName(name, 'agent'));
  return { name, declared, settings: settingsOf(declared, dataset) };
}
