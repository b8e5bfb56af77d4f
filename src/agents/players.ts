import { configFile, type Dataset } from '../dataset/dataset.js';
import { checkName } from '../dataset/names.js';
import type { AgentSettings } from '../dataset/schemas/run.js';
import { controls } from '../dataset/vocabulary.js';
import { didYouMean, InputError } from '../platform/errors.js';
import { hashJson } from '../platform/hash.js';
import { isFurtherExcess, type Scripted } from './controls.js';
import { readAgent, type Declared } from './declared.js';

/** Whom `--agent` names: a scripted control, or an agent that the dataset declares. */
export type Player =
  | { name: Scripted; declared?: undefined; settings?: undefined }
  | { name: string; declared: Declared; settings: AgentSettings };

export const playerNames = ({ config }: Dataset): string[] => [
  ...new Set([...Object.keys(config.agents ?? {}), ...controls]),
];

/** All that can change what it does, and so may not change within a run. */
function settingsOf({ spec, provider, files }: Declared, { limits }: Dataset): AgentSettings {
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

export function choosePlayer(dataset: Dataset, name: string): Player {
  const control = controls.find((known) => known === name);
  if (control && Object.hasOwn(dataset.config.agents ?? {}, name)) {
    const message = `agents.${name} has the name of a scripted control`;
    throw new InputError({ file: configFile, message, hint: 'Give it another.' });
  }
  if (control) return { name: control };
  const names = playerNames(dataset);
  if (!names.includes(name)) {
    if (isFurtherExcess(name)) return { name };
    const wayOut = `The agents are ${names.join(', ')}. Declare others under \`agents\` in ${configFile}.`;
    throw new InputError({
      message: `unknown agent "${name}"`,
      hint: didYouMean(name, names, wayOut),
    });
  }
  const declared = readAgent(dataset, checkName(name, 'agent'));
  return { name, declared, settings: settingsOf(declared, dataset) };
}
