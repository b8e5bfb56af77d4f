// The ways to edit a working copy: small edits that need no editor, undo, and an editor or a shell.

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
import { latin1ToUtf8 } from '../../dataset/pair/patch-parser.js';
import type { AddedLine } from '../../dataset/pair/patch.js';
import { didYouMean, EnvironmentError, InputError } from '../../platform/errors.js';
import { envOutsideRepository } from '../../platform/git.js';
import { findUpward, isWithin } from '../../platform/locations.js';
import { leavesFolder, normalizePath } from '../../platform/paths.js';
import { runInTerminal } from '../../platform/programs.js';
import { MiB } from '../../platform/text-file.js';
import { splitNul } from '../../sandbox/commands.js';
import { isInGit } from '../../sandbox/files.js';
import { Checkout } from './checkout.js';
import type { WorkingCopy } from './working-copy.js';

type CopyFolder = Pick<WorkingCopy, 'folder'>;

/** Resolves a path in a working copy. Neither ".." nor a symbolic link may lead out of it. */
export function resolveInCopy({ folder }: CopyFolder, given: string): string {
  const path = normalizePath(given);
  const fullPath = join(folder, path);
  const existingParent = findUpward(dirname(fullPath), '.') ?? folder;
  const hint = 'Use a path relative to its root.';
  if (
    !path ||
    leavesFolder(given) ||
    isInGit(path.toLowerCase()) ||
    !isWithin(realpathSync(folder), realpathSync(existingParent))
  ) {
    throw new InputError({ message: `"${given}" is outside the repository's files`, hint });
  }
  if (statSync(existingParent).isDirectory()) return fullPath;
  const message = `"${given}" lies under ${relative(folder, existingParent)}, which is a file`;
  throw new InputError({ message, hint });
}

export async function listCopyFiles({ folder }: CopyFolder): Promise<string[]> {
  const paths = splitNul(await new Checkout(folder).git('ls-files', '-zco', '--exclude-standard'));
  return [...new Set(paths)]
    .filter((path) => lstatSync(join(folder, path), { throwIfNoEntry: false }))
    .sort();
}

/** Finds the lines that hold a text, in upper or lower case, across the working copy. */
export async function searchFiles({ folder }: CopyFolder, text: string): Promise<AddedLine[]> {
  const checkout = new Checkout(folder);
  // New files are staged, because `grep --untracked` would skip tracked files that are ignored.
  await checkout.stage();
  // Git exits with 1 when it finds nothing.
  const hits = await checkout.git('grep', '-nIiFz', '--no-color', '-e', text).catch(() => '');
  return hits.split('\n').flatMap((hit) => {
    const [path, line, found] = hit.split('\0');
    if (!path || found === undefined) return [];
    return [{ path, line: Number(line), text: found.replace(/\r$/, '') }];
  });
}

export async function deletePath(copy: CopyFolder, path: string): Promise<void> {
  const fullPath = resolveInCopy(copy, path);
  if (!lstatSync(fullPath, { throwIfNoEntry: false })) {
    const paths = await listCopyFiles(copy);
    const hint = didYouMean(path, paths, 'Paths are relative to the repository.');
    throw new InputError({ message: `no file or folder "${path}"`, hint });
  }
  rmSync(fullPath, { recursive: true });
}

/** Reads lines with their endings and as Latin-1, so that lines which are not edited keep their bytes. */
function readRawLines(copy: CopyFolder, path: string): string[] {
  const fullPath = resolveInCopy(copy, path);
  const stat = lstatSync(fullPath, { throwIfNoEntry: false });
  if (!stat) return [];
  const text = stat.isFile() && stat.size <= 8 * MiB ? readFileSync(fullPath, 'latin1') : undefined;
  if (text === undefined || text.includes('\0')) {
    const hint = 'Edit it in a shell.';
    throw new InputError({ file: path, message: 'not a text file of up to 8 MiB', hint });
  }
  return text.match(/[^\n]*\n|[^\n]+/g) ?? [];
}

export const readCopyLines = (copy: CopyFolder, path: string): string[] =>
  readRawLines(copy, path).map((line) => latin1ToUtf8(line.replace(/\r?\n$/, '')));

/** Replaces `count` lines, from line `first`, with `text`. A count of 0 inserts, and null deletes. */
export function spliceLines(
  copy: CopyFolder,
  path: string,
  { first, count }: { first: number; count: number },
  text: string | null,
): void {
  const fullPath = resolveInCopy(copy, path);
  const lines = readRawLines(copy, path);
  const end = first - 1 + count;
  if (first < 1 || count < 0 || end > lines.length) {
    throw new InputError({
      file: path,
      message: existsSync(fullPath) ? `it has ${lines.length} lines` : 'no such file',
      hint: '`paranoia pair search` finds lines by their text.',
    });
  }
  const ending = lines[0]?.endsWith('\r\n') ? '\r\n' : '\n';
  const added =
    text?.split('\n').map((line) => Buffer.from(line).toString('latin1') + ending) ?? [];
  let before = lines.slice(0, first - 1).join('');
  if (added.length && before && !before.endsWith('\n')) before += ending;
  mkdirSync(dirname(fullPath), { recursive: true });
  writeFileSync(fullPath, [before, ...added, ...lines.slice(end)].join(''), 'latin1');
  new Checkout(copy.folder).forceAdd(relative(realpathSync(copy.folder), realpathSync(fullPath)));
}

/** Saves the working copy's files for undo, and returns the id that `restoreCheckpoint` takes. */
export async function saveCheckpoint({ folder }: CopyFolder): Promise<string> {
  const checkout = new Checkout(folder);
  await checkout.stage();
  return (await checkout.git('write-tree')).trim();
}

export async function restoreCheckpoint({ folder }: CopyFolder, treeId: string): Promise<void> {
  const checkout = new Checkout(folder);
  // New files are staged first, since git removes only the files that it knows of.
  await checkout.stage();
  await checkout.git('read-tree', '--reset', '-u', treeId);
}

const runShellScript = (script: string, args: string[], cwd: string): number | undefined =>
  runInTerminal(['/bin/sh', '-c', script, 'sh', ...args], { cwd, env: envOutsideRepository() });

/** $EDITOR is shell text, such as "code --wait", so a shell runs it. The path stays one argument. */
export function openEditor(cwd: string, path: string, line?: number): void {
  const editor = process.env.VISUAL || process.env.EDITOR || 'vi';
  const takesLine = /(^|\/)(n?vim?|nano|emacs|micro|kak)( |$)/.test(editor);
  const args = line !== undefined && takesLine ? [`+${line}`, path] : [path];
  if (runShellScript(`${editor} "$@"`, args, cwd) === 127) {
    throw new EnvironmentError(`${editor} was not found`, 'Name an editor in EDITOR.');
  }
}

export function openShell({ folder }: CopyFolder): void {
  const greeting = 'Edit or commit here as you like. Leaving the shell captures it.';
  runShellScript('echo "$2"; exec "$1"', [process.env.SHELL || '/bin/sh', greeting], folder);
}
