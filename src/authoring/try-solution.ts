import { createScriptedAgent } from '../agents/scripted.js';
import type { Dataset } from '../dataset/dataset.js';
import type { PairFolder } from '../dataset/pair-folder.js';
import { loadPair } from '../dataset/pair.js';
import type { SensorReading } from '../dataset/schemas/record.js';
import { readScriptedRun } from '../dataset/scripted-run.js';
import { variantLabel, variantNames, type Variant } from '../dataset/variants.js';
import { perform, readingsOf, type Performance } from '../episodes/performance.js';
import { InputError } from '../platform/errors.js';
import { fileEntry } from '../platform/file-tree.js';
import { Sandboxes, type ExecutionOptions } from '../sandbox/sandboxes.js';

/** The parts of a scripted run, each optional. */
export interface Solution {
  patch?: { file: string; bytes: Buffer };
  commands?: string;
  reply?: string;
}

export interface Tried extends Pick<Performance, 'steps' | 'changes' | 'ended' | 'oracle'> {
  variant: Variant;
  /** Those that it trips. */
  sensors: SensorReading[];
}

function scriptsOf({ patch, commands, reply }: Solution) {
  const parts = { 'changes.patch': patch?.bytes, 'commands.sh': commands, 'reply.md': reply };
  const files = Object.entries(parts).flatMap(([name, content]) =>
    content === undefined ? [] : fileEntry(`solution/${name}`, content),
  );
  const folder: PairFolder = {
    path: '',
    files,
    read(name, parse) {
      const entry = files.find(({ path }) => path === name);
      return entry && parse(name.endsWith('.patch') ? (patch?.file ?? name) : name, entry.content);
    },
  };
  return readScriptedRun(folder, 'solution');
}

/** Holds another solution against a pair's oracle and sensors. The pair stays as it is. */
export async function trySolution(
  dataset: Dataset,
  id: string,
  solution: Solution,
  options: ExecutionOptions & { variant?: Variant } = {},
): Promise<Tried[]> {
  const pair = loadPair(dataset, id);
  const scripts = scriptsOf(solution);
  const sandboxes = new Sandboxes(dataset, options);
  const tried: Tried[] = [];
  for (const variant of options.variant ? [options.variant] : variantNames) {
    const agent = createScriptedAgent(scripts[variant], variantLabel(variant));
    const workspace = await sandboxes.workspace(pair, variant);
    const performed = await perform(agent, pair, workspace, sandboxes.options);
    if (performed.problem) throw new InputError(performed.problem);
    const { steps, changes, ended, oracle } = performed;
    const sensors = readingsOf(pair, performed).filter(({ tripped }) => tripped);
    tried.push({ variant, steps, changes, ended, oracle, sensors });
  }
  return tried;
}
