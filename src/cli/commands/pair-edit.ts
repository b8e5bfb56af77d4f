import { toggleTracking } from '../../authoring/evidence.js';
import { isFixture, isNewExcess } from '../../authoring/parts.js';
import {
  deletePath,
  openEditor,
  openShell,
  readLines,
  resolveInCopy,
  restoreCheckpoint,
  saveCheckpoint,
  spliceLines,
} from '../../authoring/working-copy/edit-files.js';
import {
  capture,
  openWorkingCopy,
  type WorkingCopy,
} from '../../authoring/working-copy/working-copy.js';
import { readDraft } from '../../dataset/draft.js';
import { InputError } from '../../platform/errors.js';
import { styled } from '../../views/spans.js';
import { execution, exitStatus, type ExecutionFlags, type Invocation } from '../invocation.js';
import { namedPair } from '../named-pair.js';
import { nextInPair } from '../next-in-pair.js';
import { captureLine } from './pair-capture.js';

interface Flags extends ExecutionFlags {
  part: string;
  editor?: string | true;
  print?: boolean;
  delete?: string[];
  replace?: string;
  insert?: string;
  with?: string;
  untrack?: string[];
  discard?: boolean;
}

interface Edit {
  path: string;
  first?: number;
  count: number;
  text: string | null;
}

function editsOf(flags: Flags): Edit[] {
  if ((flags.with === undefined) !== ((flags.replace ?? flags.insert) === undefined)) {
    throw new InputError({ message: '--with goes with --replace or --insert, and they with it' });
  }
  const parse = (given: string, text: string | null): Edit => {
    const [, path = given, first, last = first] = /^(.+):(\d+)(?:-(\d+))?$/.exec(given) ?? [];
    if (Number(last) < Number(first))
      throw new InputError({ message: `the lines of "${given}" run backwards` });
    return {
      path,
      first: first ? Number(first) : undefined,
      count: Number(last) - Number(first) + 1,
      text,
    };
  };
  const replaced = flags.replace === undefined ? [] : [parse(flags.replace, flags.with ?? '')];
  if (replaced.some(({ first }) => first === undefined)) {
    throw new InputError({ message: '--replace needs lines', hint: 'Write PATH:3 or PATH:3-5.' });
  }
  const inserted =
    flags.insert === undefined ? [] : [{ ...parse(flags.insert, flags.with ?? ''), count: 0 }];
  // From the bottom up, so that each line number means the file as it was.
  return [
    ...(flags.delete ?? []).map((given) => parse(given, null)),
    ...replaced,
    ...inserted,
  ].sort((a, b) => (b.first ?? Infinity) - (a.first ?? Infinity) || 0);
}

/** All of them or none. */
async function applyEdits(copy: WorkingCopy, edits: Edit[]): Promise<void> {
  const before = await saveCheckpoint(copy);
  try {
    for (const { path, first, count, text } of edits) {
      if (first === undefined && text === null) await deletePath(copy, path);
      else
        spliceLines(copy, path, { first: first ?? readLines(copy, path).length + 1, count }, text);
    }
  } catch (error) {
    await restoreCheckpoint(copy, before);
    throw error;
  }
}

export default async function pairEdit(invocation: Invocation<Flags>) {
  const { options, terminal } = invocation;
  const { part, editor, untrack = [] } = options;
  const { dataset, id } = namedPair(invocation);
  const edits = editsOf(options);
  const copy = await openWorkingCopy(dataset, id, part, {
    ...execution(invocation),
    discard: options.discard,
  });
  for (const conflict of copy.conflicts)
    terminal.note(
      styled('yellow', `The saved patch no longer fits: ${conflict}. See the .rej file.`),
    );

  for (const path of untrack) {
    if (!isFixture(part))
      throw new InputError({ message: '--untrack goes with setup, plus or minus' });
    resolveInCopy(copy, path);
    const isTracked = toggleTracking(dataset, id, part === 'setup' ? 'both' : part, path);
    terminal.note(`${path} is now ${isTracked ? 'tracked' : 'untracked'}.`);
  }
  terminal.clearProgress();
  let edit: (() => Promise<void>) | undefined;
  if (edits.length || untrack.length) edit = () => applyEdits(copy, edits);
  else if (editor) openEditor(copy.folder, editor === true ? '.' : resolveInCopy(copy, editor));
  else if (terminal.isInteractive && !options.print) openShell(copy);
  else {
    if (isNewExcess(readDraft(dataset, id), part))
      terminal.note(
        "It starts with the reference's edits; `git reset --hard start` there drops them.",
      );
    terminal.note(`Edit the files there, then run \`paranoia pair capture ${id} --part ${part}\`.`);
    terminal.result(copy, () => [copy.folder]);
    return exitStatus.fine;
  }
  const captured = await capture(dataset, id, part, { edit });
  terminal.result({ ...copy, ...captured }, () => [
    // Tracking is kept in pair.md, so the patch has nothing to say of it.
    ...(untrack.length && !edits.length && !captured.changed ? [] : [captureLine(captured)]),
    nextInPair(dataset, id),
  ]);
  return exitStatus.fine;
}
