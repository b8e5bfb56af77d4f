import { lstatSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { join, relative } from 'node:path';
import type { Dataset } from '../dataset/dataset.js';
import { editYaml } from '../dataset/documents.js';
import { findIgnored, trackIgnoredFiles } from '../dataset/source-folder.js';
import { tempPathFor, writeAtomic } from '../platform/atomic.js';
import { InputError } from '../platform/errors.js';
import type { Entry } from '../platform/file-tree.js';
import { readText } from '../platform/text-file.js';
import { withFolders } from '../sandbox/delta.js';
import { writeEntries } from '../sandbox/local/files.js';

export function refuseTaken({ root }: Dataset, name: string, hint: string): void {
  if (!lstatSync(join(root, 'pairs', name), { throwIfNoEntry: false })) return;
  throw new InputError({ message: `pairs/${name} is there already`, hint });
}

/**
 * A project may track files that its .gitignore names, and the dataset's git may ignore others.
 * This lists such files of a new snapshot under `source.keep`, and has git take them in the next commit.
 * It returns their paths in the dataset.
 */
export function keepIgnoredFiles({ root }: Dataset, name: string, folder: string, files: Entry[]) {
  const file = `pairs/${name}/repo.yaml`;
  const keep = findIgnored(folder, files);
  const text = readText(join(root, file), file, 'Restore it.');
  writeAtomic(join(root, file), editYaml(text, { 'source.keep': keep.length ? keep : undefined }));
  trackIgnoredFiles(folder, files);
  return keep.map((path) => relative(root, join(folder, path)));
}

/** Makes a repository's folder appear whole or not at all. A rename replaces none that has files. */
export function writeRepo({ root }: Dataset, name: string, files: Entry[]): void {
  const folder = join(root, 'pairs', name);
  const draft = tempPathFor(folder);
  mkdirSync(draft, { recursive: true });
  try {
    writeEntries(draft, withFolders(files));
    renameSync(draft, folder);
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
}
