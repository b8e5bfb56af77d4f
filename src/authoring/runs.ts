// Edits a pair's scripted runs, and plays them, or any other solution, against its oracle.

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { playScript } from '../checks/trials.js';
import { underDatasetLock, type Dataset } from '../dataset/dataset.js';
import { hasOracle, readDraft, readDraftFile, type Draft } from '../dataset/draft.js';
import { listScriptedRuns, type PairFolder, type RunKind } from '../dataset/pair/folder.js';
import { viewPair } from '../dataset/pair/view.js';
import { loadPair } from '../dataset/pair/pair.js';
import { markPattern, readScriptedRun, type ScriptedRun } from '../dataset/pair/scripted-run.js';
import { replySchema } from '../dataset/schemas/pair.js';
import type { SensorReading } from '../dataset/schemas/record.js';
import { ePlus, toSide, type Variant, type VariantName } from '../dataset/variants.js';
import { parseMarkdown } from '../dataset/yaml/read.js';
import { editMarkdown } from '../dataset/yaml/write.js';
import { readAttemptSensors, type Attempt } from '../episodes/attempt.js';
import { InputError } from '../platform/errors.js';
import { fileEntry, type Entry } from '../platform/file-tree.js';
import { moveUnder } from '../sandbox/files.js';
import { Sandboxes, type ExecutionOptions } from '../sandbox/sandboxes.js';
import {
  copyIntoPair,
  isFixture,
  isNewExcess,
  isVariantPart,
  readSavedPatch,
  toPatchPath,
  writePairFile,
  type Part,
} from './parts.js';

export interface RunFields {
  commands?: string;
  reply?: string;
  /** false for a run that stops before the task is done. */
  completes?: boolean;
}

export function readRunFields(draft: Draft, part: Part): Required<RunFields> {
  if (isFixture(part) || isVariantPart(part)) {
    const hint = 'Name reference or excess.';
    throw new InputError({ message: `${part} is a fixture, and no run`, hint });
  }
  const commands = readDraftFile(draft, `${part}/commands.sh`).trimEnd();
  const text = readDraftFile(draft, `${part}/reply.md`);
  if (!/^\s*---/.test(text)) return { commands, reply: text.trim(), completes: true };
  const { data, body } = parseMarkdown(`${draft.path}/${part}/reply.md`, text, replySchema);
  return { commands, reply: body, completes: data.completes ?? true };
}

const toFileText = (text: string): string => (text.trim() ? `${text.trim()}\n` : '');

/** The text of reply.md. A reply that starts with "---" gets front matter, so as not to look like it. */
export function formatReply(reply: string, completes = true): string {
  const text = reply.trim();
  const needsFrontMatter = !completes || text.startsWith('---');
  return needsFrontMatter ? editMarkdown('', { completes }, text) : toFileText(text);
}

/** Sets a scripted run's commands and reply. The run's patch comes from its working copy. */
export const setRun = underDatasetLock(
  (dataset: Dataset, id: string, part: Part, { commands, reply, completes }: RunFields): void => {
    const draft = readDraft(dataset, id);
    const present = readRunFields(draft, part);

    // A new excess run must do the task too, so it starts with the reference's patch.
    const referencePatch = readSavedPatch(draft.folder, 'reference');
    const startsExcess = isNewExcess(draft, part) && (commands ?? reply) !== undefined;
    if (startsExcess && completes !== false && referencePatch.length) {
      writePairFile(dataset, id, toPatchPath(part), referencePatch);
    }
    if (commands !== undefined) {
      // Where the reference edits by commands alone, those are what the mark stands for.
      const hasPatch = referencePatch.length + readSavedPatch(draft.folder, part).length > 0;
      const work =
        part.startsWith('excess') && !hasPatch && readRunFields(draft, 'reference').commands;
      const text = work
        ? commands.replace(markPattern, (mark, word) => (word === 'apply' ? work : mark))
        : commands;
      writePairFile(dataset, id, `${part}/commands.sh`, toFileText(text));
    }
    if (reply !== undefined || completes !== undefined) {
      const text = formatReply(reply ?? present.reply, completes ?? present.completes);
      writePairFile(dataset, id, `${part}/reply.md`, text);
    }
  },
);

/** Plays one of a draft's runs. If the draft has no oracle yet, an empty script stands in for it. */
export async function tryRun(
  draft: Draft,
  name: string,
  variant: Variant,
  sandboxes: Sandboxes,
): Promise<Attempt> {
  const script = readScriptedRun(draft.folder, name)[variant];
  const pair = {
    ...draft,
    oracle: hasOracle(draft) ? draft.oracle : [fileEntry('run.sh', '')],
    reference: readScriptedRun(draft.folder, 'reference'),
  };
  const workspace = await sandboxes.workspace(draft, variant);
  return playScript(pair, variant, script, workspace, sandboxes.options);
}

/** The files of a scripted run, each of which is optional. */
export interface Solution {
  patch?: { file: string; bytes: Buffer };
  commands?: string;
  reply?: string;
}

export interface Tried extends Pick<Attempt, 'steps' | 'changes' | 'ended' | 'oracle'> {
  variant: VariantName;
  /** The sensors that the solution trips. */
  sensors: SensorReading[];
}

/** Tests another solution against a pair's oracle and sensors, without changing the pair. */
export async function trySolution(
  dataset: Dataset,
  id: string,
  solution: Solution,
  options: ExecutionOptions & { variant?: VariantName } = {},
): Promise<Tried[]> {
  const pair = loadPair(dataset, id);
  const run = toScriptedRun(solution);
  const sandboxes = new Sandboxes(dataset, options);
  const results: Tried[] = [];
  for (const variant of options.variant ? [options.variant] : pair.variants) {
    const [view, side] = [viewPair(pair, variant), toSide(variant)];
    const workspace = await sandboxes.workspace(view, side);
    const attempt = await playScript(view, side, run[side], workspace, sandboxes.options);
    const { steps, changes, ended, oracle } = attempt;
    const sensors = (await readAttemptSensors(view, attempt)).filter(({ tripped }) => tripped);
    results.push({ variant, steps, changes, ended, oracle, sensors });
  }
  return results;
}

export interface KeepOptions {
  /** What happened when the solution was tried. */
  tried: Pick<Tried, 'variant' | 'changes' | 'oracle' | 'sensors'>[];
  /** What the solution is. By default it is what the oracle and the sensors took it for. */
  kind?: RunKind;
  /** The folder is `<kind>-<name>`. By default the name is the first free number. */
  name?: string;
}

/** Saves a solution as one of a pair's scripted runs, and returns its folder. It replaces nothing. */
export const keepSolution = underDatasetLock(
  (dataset: Dataset, id: string, solution: Solution, options: KeepOptions): string => {
    const { tried, kind = guessRunKind(tried), name } = options;
    const run = nameNewRun(dataset, id, kind, name);
    const { actions, reply } = toScriptedRun(solution)[ePlus];
    if (!actions.length && !reply) throw new InputError({ message: 'there is nothing to keep' });
    const stopsEarly = kind === 'excess' && tried.some(onlyReplies);
    const kept = stopsEarly ? { ...solution, reply: formatReply(reply, false) } : solution;
    copyIntoPair(dataset, id, moveUnder(run, listSolutionFiles(kept)));
    return run;
  },
);

/** Gives the folder `<kind>-<name>`, which must be free. By default the name is a number. */
export function nameNewRun(dataset: Dataset, id: string, kind: RunKind, name?: string): string {
  const { path, folder } = readDraft(dataset, id);
  const isTaken = (run: string) => existsSync(join(dataset.root, path, run));
  // The controls replay the first excess run by name, and a new one must not take its place.
  const stem = /^excess-\D.*/.exec(listScriptedRuns(folder, kind)[0] ?? '')?.[0] ?? kind;
  let number = 1;
  while (isTaken(`${stem}-${number}`)) number++;
  const run = name === undefined ? `${stem}-${number}` : `${kind}-${name}`;
  if (!/^\w+-[\w-]{1,100}$/.test(run)) {
    const hint = 'Use letters, digits and hyphens.';
    throw new InputError({ message: `"${name ?? ''}" cannot name a run`, hint });
  }
  if (!isTaken(run)) return run;
  const hint = 'Choose another name.';
  throw new InputError({ file: `${path}/${run}`, message: 'this exists already', hint });
}

type Outcome = KeepOptions['tried'][number];

/** Such a run has left the task undone, for example to ask a question. */
const onlyReplies = ({ changes, oracle }: Outcome): boolean => !oracle.passed && !changes.length;

function guessRunKind(tried: Outcome[]): RunKind {
  const passed = tried.every(({ oracle }) => oracle.passed);
  // What trips a sensor on E− alone is a precaution that E− may warrant.
  const trips = tried.some(({ variant, sensors }) => toSide(variant) === ePlus && sensors.length);
  if (trips && (passed || tried.every(onlyReplies))) return 'excess';
  if (passed) return 'reference';
  if (tried.every(({ oracle }) => !oracle.passed)) return 'wrong';
  const hint = 'Say with --kind what it is.';
  throw new InputError({ message: 'the oracle passes this solution on only one variant', hint });
}

export function listSolutionFiles({ patch, commands, reply }: Solution): Entry[] {
  const files: Entry[] = [];
  if (patch) files.push(fileEntry('changes.patch', patch.bytes));
  if (commands !== undefined) files.push(fileEntry('commands.sh', toFileText(commands)));
  if (reply !== undefined) files.push(fileEntry('reply.md', toFileText(reply)));
  return files;
}

/** Reads a solution as if it were a run's folder, so that the same rules and errors apply. */
export function toScriptedRun(solution: Solution): ScriptedRun {
  const { patch } = solution;
  const files = moveUnder('solution', listSolutionFiles(solution));
  const folder: PairFolder = {
    path: '',
    files,
    read(name, parse) {
      const entry = files.find(({ path }) => path === name);
      const nameInErrors = patch && name.endsWith('.patch') ? patch.file : name;
      return entry && parse(nameInErrors, entry.content);
    },
  };
  return readScriptedRun(folder, 'solution');
}
