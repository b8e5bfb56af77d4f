// Writes files and folders so that a reader never sees half of one, even after a crash.
import { randomBytes } from 'node:crypto';
import { mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { mkdir, rm } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { ignoreErrorCodes } from './errors.js';

/** Returns a hidden name beside `path`, on the same file system so that a rename is atomic. */
export const tempPathFor = (path: string): string =>
  join(dirname(path), `.${basename(path).slice(0, 80)}.${randomBytes(4).toString('hex')}.tmp`);

export const isTempName = (name: string): boolean => /^\..+\.[0-9a-f]{8}\.tmp$/.test(name);

export function writeAtomic(path: string, data: string | Uint8Array): void {
  mkdirSync(dirname(path), { recursive: true });
  const temp = tempPathFor(path);
  try {
    writeFileSync(temp, data);
    renameSync(temp, path);
  } finally {
    rmSync(temp, { force: true });
  }
}

export const toJson = (value: unknown): string => `${JSON.stringify(value, null, 2)}\n`;

/**
 * Makes a folder appear whole or not at all. If two writers race, the first writer's folder stays,
 * and the call returns false to the second.
 */
export async function writeFolderAtomic(
  path: string,
  fill: (temp: string) => Promise<void> | void,
): Promise<boolean> {
  const temp = tempPathFor(path);
  await mkdir(temp, { recursive: true });
  try {
    await fill(temp);
    return (
      ignoreErrorCodes(['ENOTEMPTY', 'EEXIST'], () => {
        renameSync(temp, path);
        return true;
      }) ?? false
    );
  } finally {
    await rm(temp, { recursive: true, force: true });
  }
}
