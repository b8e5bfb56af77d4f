import { randomBytes } from 'node:crypto';
import { lstatSync, mkdirSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Dataset } from '../../dataset/dataset.js';
import { InputError } from '../../dataset/errors.js';
import type { Entry } from '../../dataset/file-tree.js';

export function refuseTaken({ root }: Dataset, name: string, hint: string): void {
  if (!lstatSync(join(root, 'pairs', name), { throwIfNoEntry: false })) return;
  throw new InputError({ message: `pairs/${name} is there already`, hint });
}

/** Makes a repository's folder appear whole or not at all. A rename replaces none that has files. */
export function writeRepo({ root }: Dataset, name: string, files: Entry[]): void {
  const draft = join(root, 'pairs', `.${randomBytes(4).toString('hex')}.tmp`);
  try {
    for (const { path, type, mode, content } of files) {
      const target = join(draft, path);
      mkdirSync(dirname(target), { recursive: true });
      if (type === 'symlink') symlinkSync(content, target);
      else writeFileSync(target, content, { mode });
    }
    renameSync(draft, join(root, 'pairs', name));
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
}
