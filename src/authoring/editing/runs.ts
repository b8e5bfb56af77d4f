import { createScriptedAgent } from '../../agents/scripted.js';
import type { Dataset } from '../../dataset/dataset.js';
import { editMarkdown } from '../../dataset/documents.js';
import { parseMarkdown } from '../../dataset/front-matter.js';
import { underDatasetLock } from '../../dataset/private-folder.js';
import { replySchema } from '../../dataset/schemas/pair.js';
import { readScriptedRun } from '../../dataset/scripted-run.js';
import { variantLabel, type Variant } from '../../dataset/variants.js';
import { perform, type Performance } from '../../episodes/performance.js';
import { InputError } from '../../platform/errors.js';
import { fileEntry } from '../../platform/file-tree.js';
import type { Sandboxes } from '../../sandbox/sandboxes.js';
import { readDraft, textIn, type Draft } from './draft.js';
import { patchFile, runFolder, savedPatch, type Part } from './parts.js';
import { writePairFile } from './write.js';

export interface RunFields {
  commands?: string;
  reply?: string;
  /** false for a run that stops before the task is done. */
  completes?: boolean;
}

export function runFields(draft: Draft, part: Part): Required<RunFields> {
  const folder = runFolder(part);
  const text = textIn(draft, `${folder}/reply.md`);
  const marked =
    /^\s*---/.test(text) && parseMarkdown(`${draft.path}/${folder}/reply.md`, text, replySchema);
  return {
    commands: textIn(draft, `${folder}/commands.sh`).trimEnd(),
    reply: marked ? marked.body : text.trim(),
    completes: marked ? (marked.data.completes ?? true) : true,
  };
}

/** Sets a scripted run's commands and reply. Its patch comes from its working copy. */
export const setRun = underDatasetLock(
  (dataset: Dataset, id: string, part: Part, fields: RunFields): void => {
    const draft = readDraft(dataset, id);
    const now = runFields(draft, part);
    const write = (name: string, text: string) =>
      writePairFile(dataset, id, `${runFolder(part)}/${name}`, text);
    const line = (text: string) => (text.trim() ? `${text.trim()}\n` : '');
    // A new excess run must do the task too, so it starts with the reference's change.
    const change = savedPatch(draft.folder, 'reference');
    const isWritten = (fields.commands ?? fields.reply) !== undefined;
    if (change.length && isWritten && isNewExcess(draft, part) && fields.completes !== false) {
      writePairFile(dataset, id, patchFile(part), change);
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
): Promise<Performance> {
  const agent = createScriptedAgent(
    readScriptedRun(draft.folder, name)[variant],
    variantLabel(variant),
  );
  const oracle = hasOracle(draft) ? draft.oracle : [fileEntry('run.sh', '')];
  const workspace = await sandboxes.workspace(draft, variant);
  const reference = readScriptedRun(draft.folder, 'reference');
  const performed = await perform(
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
