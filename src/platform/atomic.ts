import { randomBytes } from 'node:crypto';
import { mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { mkdir, rename, rm } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { errorCode } from './errors.js';

/** A hidden name beside `path`, on the same file system so that a rename is atomic. */
export const tempPathFor = (path: string): string =>
  join(dirname(path), `.${basename(path).slice(0, 80)}.${randomBytes(4).toString('hex')}.tmp`);

export const isTempName = (name: string): boolean => /^\..+\.[0-9a-f]{8}\.tmp$/.test(name);

export function writeAtomic(path: string, data: string | Uint8Array): void {
  mkdirSync(dirname(path), { recursive: true });
  const draft = tempPathFor(path);
  try {
    writeFileSync(draft, data);
    renameSync(draft, path);
  } finally {
    rmSync(draft, { force: true });
  }
}

export const toJson = (value: unknown): string => `${JSON.stringify(value, null, 2)}\n`;

/**
 * Makes a folder appear whole or not at all. When two writers race, the first one's folder stays,
 * and the other gets false.
 */
export async function writeFolderAtomic(
  path: string,
  fill: (draft: string) => Promise<void> | void,
): Promise<boolean> {
  const draft = tempPathFor(path);
  await mkdir(draft, { recursive: true });
  try {
    await fill(draft);
    return await rename(draft, path).then(
      () => true,
      (error: unknown) => {
        if (errorCode(error) !== 'ENOTEMPTY' && errorCode(error) !== 'EEXIST') throw error;
        return false;
      },
    );
  } finally {
    await rm(draft, { recursive: true, force: true });
  }
}
