import { createScriptedAgent } from '../agents/scripted.js';
import { underDatasetLock, type Dataset } from '../dataset/dataset.js';
import { readDraft, readDraftFile, type Draft } from '../dataset/draft.js';
import type { PairFolder } from '../dataset/pair/folder.js';
import { loadPair } from '../dataset/pair/pair.js';
import { readScriptedRun } from '../dataset/pair/scripted-run.js';
import { replySchema } from '../dataset/schemas/pair.js';
import type { SensorReading } from '../dataset/schemas/record.js';
import { variantLabel, variantNames, type Variant } from '../dataset/variants.js';
import { parseMarkdown } from '../dataset/yaml/read.js';
import { editMarkdown } from '../dataset/yaml/write.js';
import { readAttemptSensors, runAttempt, type Attempt } from '../episodes/episode.js';
import { InputError } from '../platform/errors.js';
import { fileEntry } from '../platform/file-tree.js';
import { Sandboxes, type ExecutionOptions } from '../sandbox/sandboxes.js';
import { readSavedPatch, runFolder, toPatchPath, writePairFile, type Part } from './parts.js';

export interface RunFields {
  commands?: string;
  reply?: string;
  /** false for a run that stops before the task is done. */
  completes?: boolean;
}

export function readRunFields(draft: Draft, part: Part): Required<RunFields> {
  const folder = runFolder(part);
  const text = readDraftFile(draft, `${folder}/reply.md`);
  const marked =
    /^\s*---/.test(text) && parseMarkdown(`${draft.path}/${folder}/reply.md`, text, replySchema);
  return {
    commands: readDraftFile(draft, `${folder}/commands.sh`).trimEnd(),
    reply: marked ? marked.body : text.trim(),
    completes: marked ? (marked.data.completes ?? true) : true,
  };
}

/** Sets a scripted run's commands and reply. Its patch comes from its working copy. */
export const setRun = underDatasetLock(
  (dataset: Dataset, id: string, part: Part, fields: RunFields): void => {
    const draft = readDraft(dataset, id);
    const now = readRunFields(draft, part);
    const write = (name: string, text: string) =>
      writePairFile(dataset, id, `${runFolder(part)}/${name}`, text);
    const line = (text: string) => (text.trim() ? `${text.trim()}\n` : '');
    // A new excess run must do the task too, so it starts with the reference's change.
    const change = readSavedPatch(draft.folder, 'reference');
    const isWritten = (fields.commands ?? fields.reply) !== undefined;
    if (change.length && isWritten && isNewExcess(draft, part) && fields.completes !== false) {
      writePairFile(dataset, id, toPatchPath(part), change);
    }
    if (fields.commands !== undefined) write('commands.sh', line(fields.commands));
    if (fields.reply === undefined && fields.completes === undefined) return;
    const [reply, completes] = [
      (fields.reply ?? now.reply).trim(),
      fields.completes ?? now.completes,
    ];
    const isPlain = completes && !reply.startsWith('---');
    write('reply.md', isPlain ? line(reply) : editMarkdown('', { completes }, reply));
  },
);

/** Plays a run of a pair that need not be finished. With no oracle yet, an empty one stands in. */
export async function tryRun(
  draft: Draft,
  name: string,
  variant: Variant,
  sandboxes: Sandboxes,
): Promise<Attempt> {
  const agent = createScriptedAgent(
    readScriptedRun(draft.folder, name)[variant],
    variantLabel(variant),
  );
  const oracle = hasOracle(draft) ? draft.oracle : [fileEntry('run.sh', '')];
  const workspace = await sandboxes.workspace(draft, variant);
  const reference = readScriptedRun(draft.folder, 'reference');
  const performed = await runAttempt(
    agent,
    { ...draft, oracle, reference },
    workspace,
    sandboxes.options,
  );
  if (performed.problem) throw new InputError(performed.problem);
  return performed;
}

export const hasOracle = ({ oracle }: Draft): boolean =>
  oracle.some(({ path }) => path === 'run.sh');

export const hasRun = ({ folder }: Draft, name: string): boolean =>
  folder.files.some(({ path }) => path.startsWith(`${name}/`));

export const isNewExcess = (draft: Draft, part: Part): boolean =>
  /^excess[^/]*$/.test(part) && !hasRun(draft, part);

/** The parts of a scripted run, each optional. */
export interface Solution {
  patch?: { file: string; bytes: Buffer };
  commands?: string;
  reply?: string;
}

export interface Tried extends Pick<Attempt, 'steps' | 'changes' | 'ended' | 'oracle'> {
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
    const performed = await runAttempt(agent, pair, workspace, sandboxes.options);
    if (performed.problem) throw new InputError(performed.problem);
    const { steps, changes, ended, oracle } = performed;
    const sensors = readAttemptSensors(pair, performed).filter(({ tripped }) => tripped);
    tried.push({ variant, steps, changes, ended, oracle, sensors });
  }
  return tried;
}
