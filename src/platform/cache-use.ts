/**
 * Keeps `clean` away from the parts of the cache that running commands use. A command claims a part
 * when it first touches it, and holds that claim until it ends.
 */
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { errorCode } from './errors.js';
import { addClaim, listLiveClaims, withLock, withLockSync } from './lock.js';

/** Holds a folder of claims for each part of the cache, and the locks of builds. */
export const claimsFolder = (root: string): string => join(root, '.in-use');

const cleaningLock = (root: string): string => join(root, '.cleaning');

/** This process's claim files, by their folders. */
const claims = new Map<string, string>();

let isCleaning = false;

export function claimCachePart(root: string, part: string): void {
  const folder = join(claimsFolder(root), part);
  // The claim is gone if someone has deleted the cache by hand.
  if (existsSync(claims.get(folder) ?? '')) return;
  try {
    // This clears away the claims of killed commands.
    listLiveClaims(folder);
    claims.set(folder, addClaim(folder));
    // A `clean` that looked before the claim was made must finish before the part is used.
    const lock = cleaningLock(root);
    if (!isCleaning && listLiveClaims(lock).length) withLockSync(lock, () => undefined);
  } catch (error) {
    // A read-only cache can still be read.
    if (errorCode(error) !== 'EROFS' && errorCode(error) !== 'EACCES') throw error;
  }
}

/** The processes that use a part of the cache. This process counts only with `includeOwn`. */
export function listCacheUsers(root: string, part: string, includeOwn: boolean): string[] {
  const folder = join(claimsFolder(root), part);
  const found = listLiveClaims(folder).filter(
    ({ file }) => includeOwn || file !== claims.get(folder),
  );
  return [...new Set(found.map(({ who }) => who))];
}

/** While `remove` runs, no command starts to use a part of the cache. So it must be quick. */
export const withCleaningLock = <T>(root: string, remove: () => Promise<T> | T): Promise<T> =>
  withLock(cleaningLock(root), async () => {
    isCleaning = true;
    try {
      return await remove();
    } finally {
      isCleaning = false;
    }
  });
