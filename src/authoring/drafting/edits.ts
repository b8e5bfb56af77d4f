import { isUtf8 } from 'node:buffer';
import { didYouMean } from '../../platform/errors.js';
import { fileEntry, type Entry } from '../../platform/file-tree.js';
import { escapes, isUnder, plainPath } from '../../platform/paths.js';
import { clip } from '../../platform/text.js';
import type { Edit } from './proposal.js';

/** A repository's files by path. Edits happen here in memory, so none can reach the disk. */
export type Tree = ReadonlyMap<string, Entry>;

export const textIn = ({ type, content }: Entry): string | undefined =>
  type === 'file' && isUtf8(content) && !content.includes(0) ? content.toString() : undefined;

export const noSuchFile = (tree: Tree, path: string): string =>
  `there is no such file. ${didYouMean(path, tree.keys(), '')}`.trim();

type Files = Map<string, Entry>;

function replaceIn(files: Files, path: string, find: string, replace: string) {
  const entry = files.get(path);
  if (!entry) return noSuchFile(files, path);
  const text = textIn(entry);
  if (text === undefined) return 'it is not a text file';
  // The model is shown LF line ends, whatever the file has.
  const isCrlf = text.includes('\r\n') && (!find.includes('\n') || !text.includes(find));
  const fit = (part: string) => (isCrlf ? part.replace(/\r?\n/g, '\r\n') : part);
  const parts = text.split(fit(find));
  if (parts.length !== 2) {
    const quoted = JSON.stringify(clip(find, 120));
    return parts.length === 1
      ? `${quoted} is not in the file; copy the text exactly, spaces included`
      : `${quoted} is there ${parts.length - 1} times; include more of the text around it`;
  }
  files.set(path, fileEntry(path, parts.join(fit(replace)), entry.mode));
  return undefined;
}

function write(files: Files, path: string, content: string, executable?: boolean) {
  const clash = [...files.keys()].find(
    (other) => other !== path && (isUnder(other, path) || isUnder(path, other)),
  );
  if (clash) return `${clash} is in the way`;
  const old = files.get(path);
  const runs = executable ?? (old?.type === 'file' && (old.mode & 0o100) > 0);
  files.set(path, fileEntry(path, content, runs ? 0o755 : 0o644));
  return undefined;
}

function remove(files: Files, path: string) {
  const doomed = [...files.keys()].filter((other) => isUnder(path, other));
  for (const other of doomed) files.delete(other);
  return doomed.length ? undefined : noSuchFile(files, path);
}

/** Makes the edit, or says why it cannot be made. */
function make(files: Files, edit: Edit): string | undefined {
  const path = plainPath(edit.path);
  if (!path || escapes(edit.path) || /(^|\/)\.git(\/|$)|[\p{Cc}\\]/iu.test(path)) {
    return "the path is not among the repository's files";
  }
  if ('delete' in edit) return remove(files, path);
  if ('content' in edit) return write(files, path, edit.content, edit.executable);
  return replaceIn(files, path, edit.find, edit.replace);
}

/** The tree after those of the edits that can be made, and what is wrong with the others. */
export function applyEdits(before: Tree, edits: Edit[]): { tree: Tree; problems: string[] } {
  const tree = new Map(before);
  const problems = edits.flatMap((edit, at) => {
    const problem = make(tree, edit);
    return problem ? [`edit ${at + 1}, ${clip(edit.path, 200)}: ${problem}`] : [];
  });
  return { tree, problems };
}
