import { chmodSync, existsSync, readdirSync, rmdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Dataset } from '../../dataset/dataset.js';
import { editMarkdown, type Edits } from '../../dataset/documents.js';
import { writeAtomic } from '../../platform/atomic.js';
import type { Entry } from '../../platform/file-tree.js';
import { readText } from '../../platform/text-file.js';
import { parseDraftCard, parseDraftTask } from './draft.js';

/** Writes one of a pair's files. Empty content removes it, and a folder that this empties. */
export function writePairFile(
  { root }: Dataset,
  id: string,
  name: string,
  content: string | Buffer,
): void {
  const path = join(root, 'pairs', id, name);
  if (content.length) {
    writeAtomic(path, content);
    return;
  }
  rmSync(path, { force: true });
  const folder = dirname(path);
  if (existsSync(folder) && !readdirSync(folder).length) rmdirSync(folder);
}

/** Copies files into a pair as they are: an empty one is kept, and so is a script's mode. */
export function copyIntoPair({ root }: Dataset, id: string, files: Entry[]): void {
  for (const { path, content, mode } of files) {
    const target = join(root, 'pairs', id, path);
    writeAtomic(target, content);
    if (mode & 0o100) chmodSync(target, 0o755);
  }
}

/** An edit that the next read would refuse is refused before anything is written. */
const editor =
  (name: string, parse: (file: string, text: string) => unknown) =>
  (dataset: Dataset, id: string, edits: Edits, body?: string): void => {
    const file = `pairs/${id}/${name}`;
    const path = join(dataset.root, file);
    const before = existsSync(path) ? readText(path, file, 'Restore it.') : '';
    if (before.trim()) parse(file, before);
    const after = editMarkdown(before, edits, body);
    parse(file, after);
    if (after !== before) writeAtomic(path, after);
  };

export const editTask = editor('pair.md', parseDraftTask);
export const editCard = editor('card.md', parseDraftCard);
