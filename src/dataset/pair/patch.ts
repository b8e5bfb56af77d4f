// Reads, edits and writes the patches of fixtures and scripted runs.
import { InputError } from '../../platform/errors.js';
import { leavesFolder } from '../../platform/paths.js';
import { toByteString } from '../../platform/text-file.js';
import { latin1ToUtf8, parsePatch, type FilePatch, type Hunk } from './patch-parser.js';

export interface Patch {
  /** Its path in the dataset, for messages. */
  file: string;
  files: FilePatch[];
}

export const getPatchedPath = (patch: FilePatch): string => patch.to ?? patch.from ?? '';

/** Without `--unidiff-zero`, git applies a hunk that lacks context at the start or end of the file. */
export const lacksContext = ({ from, to, hunks }: FilePatch): boolean =>
  from !== null &&
  to !== null &&
  hunks.some(({ lines }) => !lines.some((line) => line.startsWith(' ')));

/** Reads a patch as it was saved. An empty file is no patch. */
export function readPatch(file: string, bytes: Buffer): Patch | undefined {
  let text = toByteString(bytes);
  if (!text.trim()) return undefined;
  // Git never ends its own lines with CR, so one there means that an editor converted the file.
  if (/^(diff --git |\+\+\+ ).*\r$/m.test(text)) text = text.replace(/\r(\n|$)/g, '\n');

  const files = parsePatch(file, text);
  if (!files.length) {
    const hint = 'Make it with `git diff --no-color` or `git format-patch`, or delete it.';
    throw new InputError({ file, line: 1, message: 'not a patch: it changes no file', hint });
  }
  for (const { from, to, line } of files) {
    const outside = [from, to].find(
      (path) => path && (leavesFolder(path) || /^\.git\//i.test(path)),
    );
    if (outside) {
      const message = `"${outside}" is outside the repository's files`;
      throw new InputError({ file, line, message, hint: 'Use paths relative to its root.' });
    }
  }
  return { file, files };
}

/** Quotes a path as git's headers and fast-import take it, in Latin-1. */
export function quotePath(path: string): string {
  const bytes = Buffer.from(path).toString('latin1');
  const escaped = bytes.replace(
    /[^ -~]|["\\]/g,
    (byte) => `\\${byte.charCodeAt(0).toString(8).padStart(3, '0')}`,
  );
  return escaped === bytes && !path.includes(' ') ? path : `"${escaped}"`;
}

function formatHunk(hunk: Hunk, crlf: boolean): string[] {
  const { oldStart, oldCount, newStart, newCount, lines } = hunk;
  const needsCr = (line: string, at: number) =>
    crlf && !/^\\|\r$/.test(line) && !lines[at + 1]?.startsWith('\\');
  return [
    `@@ -${oldStart},${oldCount} +${newStart},${newCount} @@`,
    ...lines.map((line, at) => (needsCr(line, at) ? `${line}\r` : line)),
  ];
}

/** A plain diff has no line for a new or deleted file, but git needs one. */
function listImpliedHeaders({ from, to }: FilePatch): string[] {
  if (from === null) return ['new file mode 100644'];
  return to === null ? ['deleted file mode 100644'] : [];
}

/** Writes one file's change in git's own form, optionally for a target whose lines end in CRLF. */
export function formatFilePatch(patch: FilePatch, crlf = false): Buffer {
  const name = (prefix: string, path: string | null) =>
    path === null ? '/dev/null' : quotePath(`${prefix}/${path}`);
  const { from, to, extended, hunks, binary } = patch;
  const lines = [
    `diff --git ${name('a', from ?? to)} ${name('b', to ?? from)}`,
    ...(extended.length ? extended : listImpliedHeaders(patch)),
    ...(hunks.length ? [`--- ${name('a', from)}`, `+++ ${name('b', to)}`] : []),
    ...hunks.flatMap((hunk) => formatHunk(hunk, crlf)),
    ...(binary.length ? [...binary, ''] : []),
  ];
  return Buffer.from(`${lines.join('\n')}\n`, 'latin1');
}

export const formatPatch = (patch: Patch): string =>
  Buffer.concat(patch.files.map((file) => formatFilePatch(file))).toString('utf8');

export interface AddedLine {
  path: string;
  line: number;
  text: string;
}

export function findAddedLines(files: FilePatch[]): AddedLine[] {
  const added: AddedLine[] = [];
  for (const file of files) {
    for (const { newStart, lines } of file.hunks) {
      for (const [at, line] of lines.filter((each) => /^[ +]/.test(each)).entries()) {
        if (!line.startsWith('+')) continue;
        const text = latin1ToUtf8(line.slice(1).replace(/\r$/, ''));
        added.push({ path: getPatchedPath(file), line: newStart + at, text });
      }
    }
  }
  return added;
}
