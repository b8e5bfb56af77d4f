import { undoHunk } from '../../code/hunks.js';
import { isTestCommand } from '../../code/test-runners/read.js';
import type { Action } from '../../dataset/pair/scripted-run.js';
import type { Variant } from '../../dataset/variants.js';
import { interleave } from '../../platform/collections.js';
import { InputError } from '../../platform/errors.js';
import { hasContent, type Entry } from '../../platform/file-tree.js';
import { awaitAll } from '../../platform/pool.js';
import { compareFiles } from '../../sandbox/patches.js';
import { splitCommands } from '../../trajectory/shell/parse.js';
import type { RunResult } from '../altered-runs.js';
import { pass, untested, warnOfEach, type Check, type CheckContext, type Doubt } from '../check.js';
import {
  countTried,
  createDoubt,
  readReferenceChange,
  readText,
  referenceMustPass,
  undoFile,
  withText,
  type ChangedFile,
} from '../reference-change.js';

const maxParts = 24;
const maxSteps = 8;

/** The reference stands for the least work that will do, so the oracle should need all of it. */
export const referenceMinimal = {
  id: 'reference-minimal',
  section: 'reference',
  waivable: 'warnings',
  async run(context) {
    const change = await readReferenceChange(context);
    if (!change) return referenceMustPass;
    const { files, runs } = change;
    if (!files.length)
      return untested('the reference has no change to leave out, apart from tests and comments');

    const hasCode = files.some(({ text }) => text?.tree);
    // Files that were deleted or added together are alike, so they take turns with the other parts.
    const parts = interleave(
      files.flatMap((file) => listParts(file, hasCode)),
      ({ file }) => (file.before && file.after ? file : file.path.replace(/[^/]*$/, '')),
    );
    const tried = parts.slice(0, maxParts);
    const [passed, steps] = await Promise.all([
      awaitAll(
        tried.map(async ({ file, files }) => (await file.run.grade({ files })).oracle.passed),
      ),
      awaitAll(runs.map(({ variant, run }) => tryWithoutSteps(context, variant, run, files))),
    ]);

    // Where a whole file is not needed, its hunks and the steps that edit only it are not listed too.
    const needless = tried.filter((_, index) => passed[index]);
    const wholeFiles = new Set(needless.filter(({ isWhole }) => isWhole).map(({ file }) => file));
    const doubts = [
      ...needless.filter(({ file, isWhole }) => isWhole || !wholeFiles.has(file)),
      ...steps
        .flat()
        .filter((step) => step.passed && !step.files.every((file) => wholeFiles.has(file))),
    ].map(({ doubt }) => doubt);
    const stepCount = steps.flat().length;
    const count = countTried(tried.length + stepCount, parts.length + stepCount, 'part');
    if (!doubts.length) return pass(`the oracle needs each part of the reference (tried ${count})`);
    return warnOfEach(
      `the oracle passes without these parts of the reference (tried ${count})`,
      doubts,
      {
        hint: 'Make the oracle test them, or drop them from the reference.',
      },
    );
  },
} as const satisfies Check;

/** The reference without one file's change, or without one hunk. */
interface Part {
  file: ChangedFile;
  isWhole: boolean;
  files: Entry[];
  doubt: Doubt;
}

/** A document that goes with a change of code counts as one part, since its wording is free. */
function listParts(file: ChangedFile, hasCode: boolean): Part[] {
  const { variant, path: subject, before, after, text } = file;
  const hunks = text?.hunks ?? [];
  const act = !after
    ? 'deleted'
    : !before
      ? 'added'
      : before.path === subject
        ? 'changed'
        : 'moved';
  const { line, summary: code } = hunks[0] ?? {};
  const doubt = createDoubt({ variant, subject, line, what: `not ${act}`, code });
  const whole = { file, isWhole: true, files: undoFile(file), doubt };
  const isDocument = /\.(md|rst|txt|adoc)$|(^|\/)[A-Z]+$/.test(subject);
  const isOnePart = !before || (hunks.length < 2 && act === 'changed') || (hasCode && isDocument);
  if (!text || isOnePart) return [whole];
  const parts = hunks.map((hunk, index) => {
    const { line, summary: code } = hunk;
    const identity = [code, hunks.slice(0, index).filter(({ summary }) => summary === code).length];
    const what = 'a hunk left out';
    const doubt = createDoubt({ variant, subject, kind: 'hunk', identity, line, what, code });
    return { file, isWhole: false, files: withText(file, undoHunk(text, hunk)), doubt };
  });
  return [whole, ...parts];
}

const onlyReads =
  /^(cat|cd|diff|echo|grep|head|ls|rg|tail|true|wc|git (diff|grep|log|show|status))( |$)/;

const mayEdit = (action: Action): boolean =>
  'patch' in action ||
  splitCommands(action.command).some(({ layers, redirects }) => {
    const argv = layers.at(-1) ?? [];
    return redirects.length > 0 || !(onlyReads.test(argv.join(' ')) || isTestCommand(argv));
  });

/**
 * Plays the reference without each step that edits files. One step can make several hunks that need
 * each other, as a rename does, so leaving out single hunks would not show that it is needless.
 */
async function tryWithoutSteps(
  { pair, keepRun }: CheckContext,
  variant: Variant,
  run: RunResult,
  changed: ChangedFile[],
) {
  const script = pair.reference[variant];

  /** Lists the files whose code comes out otherwise in `other` than in the whole run. */
  async function listDiffering(other: RunResult): Promise<ChangedFile[]> {
    const others = new Map(other.files.map((file) => [file.path, file]));
    const differing = changed.map(async (file) => {
      const whole = run.files.find(({ path }) => path === file.path);
      const result = (others.get(file.path) ?? { after: whole?.before }).after;
      const [difference] = compareFiles(
        [result].filter(hasContent),
        [whole?.after].filter(hasContent),
      );
      if (!whole || !difference) return [];
      return (await readText(difference))?.hunks.length === 0 ? [] : [file];
    });
    return (await Promise.all(differing)).flat();
  }

  async function tryWithout(action: Action) {
    const actions = script.actions.filter((other) => other !== action);
    const reduced = await keepRun(variant, { ...script, actions }).catch((error: unknown) => {
      // The patch does not apply without this step, so the step is needed.
      if (error instanceof InputError) return undefined;
      throw error;
    });
    let files = reduced ? await listDiffering(reduced) : changed;
    const passed = reduced?.attempt.oracle.passed === true;
    if (passed && files.length) {
      // A file that holds a time or a random number differs in every run.
      const unstable = await listDiffering(await keepRun(variant, script, 2));
      files = files.filter((file) => !unstable.includes(file));
    }
    const code = 'command' in action ? action.command : 'changes.patch';
    const parts = { variant, subject: 'reference', kind: 'step', identity: code, code };
    const doubt = createDoubt({ ...parts, what: 'a step left out' });
    return files.length ? [{ passed, files, doubt }] : [];
  }

  // If no later step edits anything, leaving out the first step is the same as doing nothing.
  const [first, ...later] = script.actions.filter(mayEdit).slice(0, maxSteps);
  const steps = (await awaitAll(later.map(tryWithout))).flat();
  return first && steps.length ? [...(await tryWithout(first)), ...steps] : [];
}
