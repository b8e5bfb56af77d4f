import {
  existsSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join, relative } from 'node:path';
import type { AddedLine } from '../../dataset/pair/patch.js';
import { didYouMean, EnvironmentError, InputError } from '../../platform/errors.js';
import { envOutsideRepository } from '../../platform/git.js';
import { findUpward, isWithin } from '../../platform/locations.js';
import { leavesFolder, normalizePath } from '../../platform/paths.js';
import { runInTerminal } from '../../platform/programs.js';
import { MiB } from '../../platform/text-file.js';
import { isInGit } from '../../sandbox/delta.js';
import { Checkout } from './checkout.js';
import type { WorkingCopy } from './working-copy.js';

type Copy = Pick<WorkingCopy, 'folder'>;

/** The place of a path in a working copy. No link on the way may lead out of it. */
export function resolveInCopy({ folder }: Copy, given: string): string {
  const path = normalizePath(given);
  const full = join(folder, path);
  const existing = findUpward(dirname(full), '.') ?? folder;
  const hint = 'Use a path relative to its root.';
  if (
    !path ||
    leavesFolder(given) ||
    isInGit(path.toLowerCase()) ||
    !isWithin(realpathSync(folder), realpathSync(existing))
  ) {
    throw new InputError({ message: `"${given}" is outside the repository's files`, hint });
  }
  if (statSync(existing).isDirectory()) return full;
  const message = `"${given}" lies under ${relative(folder, existing)}, which is a file`;
  throw new InputError({ message, hint });
}

export async function listFiles({ folder }: Copy): Promise<string[]> {
  const paths = await new Checkout(folder).list('ls-files', '-zco', '--exclude-standard');
  return [...new Set(paths)]
    .filter((path) => lstatSync(join(folder, path), { throwIfNoEntry: false }))
    .sort();
}

/** The lines that hold some text, in any case, across the working copy. */
export async function searchFiles({ folder }: Copy, text: string): Promise<AddedLine[]> {
  const checkout = new Checkout(folder);
  // Not `grep --untracked`, which skips the tracked files that .gitignore names.
  await checkout.stage();
  // Git's status is 1 when it finds nothing.
  const hits = await checkout.git('grep', '-nIiFz', '--no-color', '-e', text).catch(() => '');
  return hits.split('\n').flatMap((hit) => {
    const [path, line, found] = hit.split('\0');
    return path && found !== undefined
      ? [{ path, line: Number(line), text: found.replace(/\r$/, '') }]
      : [];
  });
}

export async function deletePath(copy: Copy, path: string): Promise<void> {
  const full = resolveInCopy(copy, path);
  if (!lstatSync(full, { throwIfNoEntry: false })) {
    const hint = didYouMean(path, await listFiles(copy), 'Paths are relative to the repository.');
    throw new InputError({ message: `no file or folder "${path}"`, hint });
  }
  rmSync(full, { recursive: true });
}

/** Each line with its own ending, in Latin-1, so that what is not edited keeps its bytes. */
function rawLines(copy: Copy, path: string): string[] {
  const full = resolveInCopy(copy, path);
  const stat = lstatSync(full, { throwIfNoEntry: false });
  if (!stat) return [];
  const text = stat.isFile() && stat.size <= 8 * MiB ? readFileSync(full, 'latin1') : '\0';
  if (!text.includes('\0')) return text.match(/[^\n]*\n|[^\n]+/g) ?? [];
  throw new InputError({
    file: path,
    message: 'not a text file of up to 8 MiB',
    hint: 'Edit it in a shell.',
  });
}

export const readLines = (copy: Copy, path: string): string[] =>
  rawLines(copy, path).map((line) => Buffer.from(line.replace(/\r?\n$/, ''), 'latin1').toString());

/** Puts `text` in the place of `count` lines from line `first`. A count of 0 inserts, and null deletes. */
export function spliceLines(
  copy: Copy,
  path: string,
  { first, count }: { first: number; count: number },
  text: string | null,
): void {
  const lines = rawLines(copy, path);
  if (first < 1 || count < 0 || first - 1 + count > lines.length) {
    const message = existsSync(resolveInCopy(copy, path))
      ? `it has ${lines.length} lines`
      : 'no such file';
    throw new InputError({
      file: path,
      message,
      hint: '`paranoia pair search` finds lines by their text.',
    });
  }
  const ending = lines[0]?.endsWith('\r\n') ? '\r\n' : '\n';
  const added =
    text?.split('\n').map((line) => Buffer.from(line).toString('latin1') + ending) ?? [];
  const before = lines.slice(0, first - 1);
  const gap = added.length && !/(^|\n)$/.test(before.at(-1) ?? '') ? [ending] : [];
  const full = resolveInCopy(copy, path);
  mkdirSync(dirname(full), { recursive: true });
  writeFileSync(
    full,
    [...before, ...gap, ...added, ...lines.slice(first - 1 + count)].join(''),
    'latin1',
  );
  new Checkout(copy.folder).insistOn(relative(realpathSync(copy.folder), realpathSync(full)));
}

/** Notes the working copy's files, and gives the id of git's tree for them. */
export async function saveCheckpoint({ folder }: Copy): Promise<string> {
  const checkout = new Checkout(folder);
  await checkout.stage();
  return (await checkout.git('write-tree')).trim();
}

export async function restoreCheckpoint({ folder }: Copy, tree: string): Promise<void> {
  const checkout = new Checkout(folder);
  // Git removes only the files that it knows of.
  await checkout.stage();
  await checkout.git('read-tree', '--reset', '-u', tree);
}

const inTerminal = (script: string, args: string[], cwd: string): number | undefined =>
  runInTerminal(['/bin/sh', '-c', script, 'sh', ...args], { cwd, env: envOutsideRepository() });

/** The variable is the user's own shell text, such as "code --wait". The path stays one word. */
export function openEditor(cwd: string, path: string, line?: number): void {
  const editor = process.env.VISUAL || process.env.EDITOR || 'vi';
  const takesLine = line !== undefined && /(^|\/)(n?vim?|nano|emacs|micro|kak)( |$)/.test(editor);
  const status = inTerminal(`${editor} "$@"`, [...(takesLine ? [`+${line}`] : []), path], cwd);
  if (status === 127)
    throw new EnvironmentError(`${editor} was not found`, 'Name an editor in EDITOR.');
}

export function openShell({ folder }: { folder: string }): void {
  const greeting = 'Edit or commit here as you like. Leaving the shell captures it.';
  inTerminal('echo "$2"; exec "$1"', [process.env.SHELL || '/bin/sh', greeting], folder);
}
