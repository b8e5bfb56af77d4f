// The commands on a part's working copy: pair edit, pair capture and pair search. A working copy is
// a checkout in which the user edits files, and capturing saves those edits as the part's patch.
import { toggleTracking } from '../../authoring/evidence.js';
import { isFixture, isNewExcess } from '../../authoring/parts.js';
import {
  deletePath,
  openEditor,
  openShell,
  readCopyLines,
  resolveInCopy,
  restoreCheckpoint,
  saveCheckpoint,
  searchFiles,
  spliceLines,
} from '../../authoring/working-copy/edit-files.js';
import {
  capture,
  findWorkingCopy,
  listOpenParts,
  openWorkingCopy,
  type Capture,
  type WorkingCopy,
} from '../../authoring/working-copy/working-copy.js';
import { readDraft } from '../../dataset/draft.js';
import { selectPair } from '../../dataset/pair/selection.js';
import { eMinus } from '../../dataset/variants.js';
import { InputError } from '../../platform/errors.js';
import { plural } from '../../platform/text.js';
import { styled } from '../../views/spans.js';
import {
  argument,
  defineCommand,
  flag,
  repeatableFlag,
  required,
  withDefault,
  type Values,
} from '../command.js';
import { pairArgument, sandboxFlag } from '../flags.js';
import { suggestPairCommand } from './pair-new.js';

const partFlag = flag(
  '--part <part>',
  'setup, plus, minus, reference[-NAME], excess[-NAME], wrong-NAME, RUN/minus or variants/NAME',
);

const editFlags = {
  part: required(partFlag),
  editor: flag('--editor [file]', 'open $EDITOR instead of a shell'),
  print: flag('--print', "only print the copy's folder, as happens with no terminal"),
  delete: repeatableFlag(
    '--delete <path[:lines]>',
    'delete a file, a folder, or lines such as a.js:3-5',
  ),
  replace: flag('--replace <path:lines>', 'replace these lines with the text of --with'),
  insert: flag('--insert <path[:line]>', 'insert the text of --with before a line, or at the end'),
  with: flag('--with <text>', 'the new lines'),
  untrack: repeatableFlag(
    '--untrack <path>',
    "leave a path out of the variant's commit, or put it back",
  ),
  discard: flag('--discard', 'first drop the edits that were not captured'),
  sandbox: sandboxFlag,
};

export const pairEditCommand = defineCommand({
  name: 'edit',
  description: "open a part's working copy in a shell, or make a quick edit, and capture it",
  args: { pair: pairArgument },
  flags: editFlags,
  async run({ args, options, dataset, terminal, progress }) {
    const { part, editor, untrack = [], discard, sandbox } = options;
    const id = selectPair(dataset, args.pair);
    const edits = parseQuickEdits(options);
    const copy = await openWorkingCopy(dataset, id, part, { ...progress, sandbox, discard });
    for (const conflict of copy.conflicts) {
      const warning = `The saved patch no longer fits: ${conflict}. See the .rej file.`;
      terminal.note(styled('yellow', warning));
    }

    for (const path of untrack) {
      if (!isFixture(part)) {
        throw new InputError({ message: '--untrack goes with setup, plus or minus' });
      }
      resolveInCopy(copy, path);
      const isTracked = toggleTracking(dataset, id, part === 'setup' ? 'both' : part, path);
      terminal.note(`${path} is now ${isTracked ? 'tracked' : 'untracked'}.`);
    }

    terminal.clearProgress();
    let edit: (() => Promise<void>) | undefined;
    if (edits.length || untrack.length) {
      edit = () => applyQuickEdits(copy, edits);
    } else if (editor) {
      openEditor(copy.folder, editor === true ? '.' : resolveInCopy(copy, editor));
    } else if (terminal.isInteractive && !options.print) {
      openShell(copy);
    } else {
      if (isNewExcess(readDraft(dataset, id), part)) {
        terminal.note(
          "It starts with the reference's edits; `git reset --hard start` there drops them.",
        );
      }
      const command = `paranoia pair capture ${id} --part ${part}`;
      terminal.note(`Edit the files there, then run \`${command}\`.`);
      return { data: copy, render: () => [copy.folder] };
    }

    const captured = await capture(dataset, id, part, { edit });
    // Tracking is saved in pair.md, so "the patch is unchanged" would only confuse after --untrack.
    const isOnlyTracking = untrack.length > 0 && !edits.length && !captured.changed;
    return {
      data: { ...copy, ...captured },
      render: () => [!isOnlyTracking && describeCapture(captured), suggestPairCommand(dataset, id)],
    };
  },
});

/** One use of --delete, --replace or --insert. */
interface QuickEdit {
  path: string;
  /** The first line. Without it, a deletion takes the whole path and an insertion goes at the end. */
  first?: number;
  /** How many lines are removed. */
  count: number;
  /** The new lines, or null for a deletion. */
  text: string | null;
}

/** Parses PATH, PATH:3 or PATH:3-5. */
function parseLineRange(range: string): Omit<QuickEdit, 'text'> {
  const [, path, first, last = first] = /^(.+):(\d+)(?:-(\d+))?$/.exec(range) ?? [];
  if (path === undefined) return { path: range, count: 0 };
  const count = Number(last) - Number(first) + 1;
  if (count < 1) throw new InputError({ message: `the lines of "${range}" run backwards` });
  return { path, first: Number(first), count };
}

function parseQuickEdits(options: Values<typeof editFlags>): QuickEdit[] {
  const { delete: deletions = [], replace, insert, with: text = '' } = options;
  const needsText = replace !== undefined || insert !== undefined;
  if (needsText !== (options.with !== undefined)) {
    throw new InputError({ message: '--with goes with --replace or --insert, and each needs it' });
  }
  const edits: QuickEdit[] = deletions.map((range) => ({ ...parseLineRange(range), text: null }));
  if (replace !== undefined) {
    const range = parseLineRange(replace);
    if (range.first === undefined) {
      throw new InputError({ message: '--replace needs lines', hint: 'Write PATH:3 or PATH:3-5.' });
    }
    edits.push({ ...range, text });
  }
  if (insert !== undefined) edits.push({ ...parseLineRange(insert), count: 0, text });
  // The lowest lines are edited first, so that every line number refers to the original file.
  const getLine = ({ first }: QuickEdit) => first ?? Number.MAX_SAFE_INTEGER;
  return edits.sort((a, b) => getLine(b) - getLine(a));
}

/** If one edit fails, the earlier ones are undone. */
async function applyQuickEdits(copy: WorkingCopy, edits: QuickEdit[]): Promise<void> {
  const before = await saveCheckpoint(copy);
  try {
    for (const { path, first, count, text } of edits) {
      if (first === undefined && text === null) {
        await deletePath(copy, path);
      } else {
        const range = { first: first ?? readCopyLines(copy, path).length + 1, count };
        spliceLines(copy, path, range, text);
      }
    }
  } catch (error) {
    await restoreCheckpoint(copy, before);
    throw error;
  }
}

export const pairCaptureCommand = defineCommand({
  name: 'capture',
  description: "turn working copies' commits and edits into the pair's patches",
  args: {
    pair: argument('[pair]', 'its id (default: that of the working copy that this folder is in)'),
  },
  flags: {
    part: flag('--part <part>', 'which part (default: each that has a working copy)'),
    force: flag('--force', 'overwrite a patch that has changed since the copy was opened'),
  },
  async run({ args, options, dataset }) {
    const target =
      args.pair === undefined
        ? findWorkingCopy(dataset, process.cwd())
        : { id: selectPair(dataset, args.pair), part: undefined };
    if (!target) throw new InputError(noWorkingCopy);
    const { id } = target;
    const onlyPart = options.part ?? target.part;
    const parts = onlyPart === undefined ? listOpenParts(dataset, id) : [onlyPart];
    if (!parts.length) throw new InputError(noWorkingCopy);

    const captured: Capture[] = [];
    for (const part of parts) captured.push(await capture(dataset, id, part, options));
    return {
      data: { captured },
      render: () => [...captured.map(describeCapture), suggestPairCommand(dataset, id)],
    };
  },
});

const noWorkingCopy = {
  message: 'there is no working copy to capture',
  hint: 'Open one with `paranoia pair edit PAIR --part PART`, and name the pair.',
};

function describeCapture({ file, changed, commits, paths, unrelated }: Capture): string {
  if (!changed) return `${file} is unchanged.`;
  if (!paths.length) return `Removed ${file}, which no longer changes anything.`;
  const inCommits = commits ? ` in ${plural(commits, 'commit')}` : '';
  const captured = `Captured ${file}: ${plural(paths.length, 'file')}${inCommits}.`;
  if (!unrelated.length) return captured;
  return [
    captured,
    'These edits do not seem to bear on the fact, so they were not declared as evidence:',
    ...unrelated.map((edit) => `  ${edit}`),
    'Undo them, or make them with `--part setup`, which both variants get.',
  ].join('\n');
}

export const pairSearchCommand = defineCommand({
  name: 'search',
  description: "find text in a part's files",
  args: { pair: pairArgument, text: argument('<text>', 'what to look for') },
  flags: { part: withDefault(partFlag, eMinus), sandbox: sandboxFlag },
  async run({ args, options: { part, sandbox }, dataset, progress }) {
    const id = selectPair(dataset, args.pair);
    const copy = await openWorkingCopy(dataset, id, part, { ...progress, sandbox });
    const lines = await searchFiles(copy, args.text);
    return {
      data: { lines },
      render: () =>
        lines.length
          ? lines.map(({ path, line, text }) => [styled('cyan', `${path}:${line}`), `: ${text}`])
          : ['It is nowhere in these files.'],
    };
  },
});
