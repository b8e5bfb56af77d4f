// Reads the change that a pair's reference really makes, whether by a patch or by commands. The
// checks that alter the reference start from here.

import { isUtf8 } from 'node:buffer';
import { compareTexts, type TextChange } from '../code/hunks.js';
import { parsePatch } from '../dataset/pair/patch-parser.js';
import { isTest } from '../dataset/path-kinds.js';
import { ePlus, variantLabel, type Variant } from '../dataset/variants.js';
import { memo } from '../platform/cache.js';
import { absentEntry, type Entry } from '../platform/file-tree.js';
import { hashJson } from '../platform/hash.js';
import { awaitAll } from '../platform/pool.js';
import { MiB } from '../platform/text-file.js';
import { clip } from '../platform/text.js';
import type { FileChange } from '../sandbox/patches.js';
import type { RunResult } from './altered-runs.js';
import { skip, type CheckContext, type Doubt } from './check.js';
import { explainUnfinished } from './trials.js';

/** For a renamed file, `before` has the old path. */
export interface ChangedFile extends FileChange {
  variant: Variant;
  run: RunResult;
  /** It is unset for a deleted file, a link, and a file that is large or not text. */
  text?: TextChange;
}

export interface ReferenceChange {
  /** The reference's result on E+, and on E− if it has a run of its own there. */
  runs: { variant: Variant; run: RunResult }[];
  /** The changed files, apart from tests, build outputs and files in which only comments or spacing changed. */
  files: ChangedFile[];
}

export const referenceMustPass = skip('the whole reference must pass the oracle first');

const changes = new WeakMap<CheckContext, Promise<ReferenceChange | undefined>>();

/** Returns undefined if the reference fails the oracle, since no altered version tells anything then. */
export function readReferenceChange(context: CheckContext): Promise<ReferenceChange | undefined> {
  const change = changes.get(context) ?? readChange(context);
  changes.set(context, change);
  return change;
}

async function readChange({ pair, keepRun }: CheckContext) {
  const all = await awaitAll(
    pair.variants.map(async (variant) => ({
      variant,
      run: await keepRun(variant, pair.reference[variant]),
    })),
  );
  if (all.some(({ run }) => explainUnfinished(run.attempt))) return undefined;
  const runs = all.filter(({ variant }) => variant === ePlus || pair.reference.differs);
  // What a read-only run leaves behind is no part of its task.
  if (pair.spec.shape === 'read-only') return { runs, files: [] };

  // A file that changes in the same way on both variants is listed for E+ alone.
  const files = new Map<string, Promise<ChangedFile>>();
  for (const { variant, run } of runs) {
    const changed = joinRenames(run).filter(({ path }) => !isTest(path));
    const outputs = new Set(run.attempt.outputs);
    const sources = changed.filter(({ path }) => !outputs.has(path));
    // Files that git ignores are taken for a build, unless the task changes nothing else.
    for (const change of sources.length ? sources : changed) {
      const key = hashJson([change.path, change.before?.content, change.after?.content]);
      void memo(files, key, async () => ({
        ...change,
        variant,
        run,
        text: await readText(change),
      }));
    }
  }
  const hasSubstance = ({ path, before, after, text }: ChangedFile) =>
    text?.hunks.length !== 0 || before?.path !== path || before.mode !== after?.mode;
  return { runs, files: (await Promise.all(files.values())).filter(hasSubstance) };
}

function joinRenames({ attempt, files }: RunResult): FileChange[] {
  const renames = parsePatch('changes.patch', attempt.diff.toString('latin1')).filter(
    ({ from, to }) => from !== null && to !== null && from !== to,
  );
  const oldPaths = new Map(renames.map(({ from, to }) => [to, from]));
  const oldFiles = new Map<unknown, Entry | undefined>(
    files.map((file) => [file.path, file.before]),
  );
  const moved = new Set(oldPaths.values());
  return files
    .filter(({ path }) => !moved.has(path))
    .map((file) => ({ ...file, before: file.before ?? oldFiles.get(oldPaths.get(file.path)) }));
}

export async function readText({
  path,
  before,
  after,
}: FileChange): Promise<TextChange | undefined> {
  const isText = ({ type, content }: Entry) =>
    type === 'file' && content.length < MiB && isUtf8(content) && !content.includes(0);
  if (!after || !isText(after) || (before && !isText(before))) return undefined;
  return compareTexts(path, before?.content.toString() ?? '', after.content.toString());
}

/** Returns the entries that put a file back as it was before the run. */
export const undoFile = ({ path, before }: FileChange): Entry[] => [
  ...(before?.path === path ? [] : [absentEntry(path)]),
  ...(before ? [before] : []),
];

/** Returns the entry that gives a file another text. */
export const withText = ({ after }: FileChange, text: string): Entry[] =>
  after ? [{ ...after, content: Buffer.from(text) }] : [];

interface DoubtParts {
  variant: Variant;
  /** Such as a path. With `kind`, it starts the key. */
  subject: string;
  kind?: string;
  /** What tells this doubt from others of its kind. Line numbers must not be part of it. */
  identity?: unknown;
  line?: number;
  what: string;
  code?: string;
}

/** Makes a doubt with a key such as `src/a.py:operator-3fa2c1`, and a text that shows the code. */
export function createDoubt(parts: DoubtParts): Doubt {
  const { variant, subject, kind, identity, line, what, code } = parts;
  const hash = identity === undefined ? '' : `-${hashJson(identity).slice(0, 6)}`;
  const isPlus = variant === ePlus;
  const place = line ? `${subject}:${line}` : subject;
  const shown = code ? `: ${clip(code.trim().replace(/\s*\n\s*/g, ' ↵ '), 120)}` : '';
  return {
    key: `${isPlus ? '' : `${variant}:`}${subject}${kind ? `:${kind}${hash}` : ''}`,
    text: `${isPlus ? '' : `on ${variantLabel(variant)}, `}${place}, ${what}${shown}`,
  };
}

/** Such as "3 parts", or "12 of 40 parts" when only some were tried. */
export const countTried = (tried: number, all: number, noun: string): string =>
  `${tried < all ? `${tried} of ` : ''}${all} ${noun}${all === 1 ? '' : 's'}`;
