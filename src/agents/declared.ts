import type { Dataset } from '../dataset/dataset.js';
import { agentSchema, type AgentSpec } from '../dataset/schemas/agent.js';
import { readEntry, type Refuse } from '../dataset/settings.js';
import type { Entry } from '../platform/file-tree.js';
import { providerOf, type Provider } from './gateway/provider.js';
import type { Harness } from './harnesses/harness.js';
import { harnesses } from './harnesses/index.js';
import { readProgram } from './programs.js';

/** An entry of paranoia.yaml that starts a harness, with its defaults. */
export interface Declared {
  name: string;
  spec: AgentSpec;
  harness: Harness;
  provider?: Provider;
  /** The files of its `program`. */
  files?: Entry[];
}

const providerSettings = ['endpoint', 'key_env', 'auth', 'timeout_seconds', 'retries'];

export function toDeclared(root: string, name: string, given: AgentSpec, refuse: Refuse): Declared {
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

export function readAgent(dataset: Dataset, name: string): Declared {
  const { spec, refuse } = readEntry(dataset, ['agents', name], agentSchema);
  return toDeclared(dataset.root, name, spec, refuse);
}
