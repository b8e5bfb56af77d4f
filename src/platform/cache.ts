// The cache on disk: where it is, what it holds, and how `clean` is kept away from parts in use.
// It belongs to the user and not to a dataset, because a dataset may be read-only, and a stranger's
// dataset must not arrive with its checks already passed.
import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { deserialize, serialize } from 'node:v8';
import { writeAtomic } from './atomic.js';
import { ignoreErrorCodes } from './errors.js';
import { hashJson } from './hash.js';
import { addClaim, listLiveClaims, withLock, withLockSync } from './lock.js';

/** The build script puts a hash of the program here. */
export const buildId = process.env.PARANOIA_BUILD ?? 'source';

const hexName = (length: number, ending = '') => new RegExp(`^[0-9a-f]{${length}}${ending}$`);

/**
 * The parts of the cache, each with a pattern for the names at each depth. `clean` removes only
 * matching files, since PARANOIA_CACHE may name a folder where the user has a `git` of their own.
 * Nothing writes `checks`, `models` or `studio` any more, but `clean` frees what 0.1.0 left there.
 */
export const cacheEntries = {
  agents: [/^([0-9a-f]{32}|(anthropic-ai-claude-code|openai-codex)-.*\b(linux|musl)\b.*)$/],
  archives: [hexName(64)],
  bases: [hexName(32)],
  checks: [hexName(64)],
  critiques: [hexName(64, '\\.json')],
  dendrograms: [hexName(64)],
  encoders: [/./, /./, hexName(40)],
  git: [hexName(24)],
  images: [hexName(64, '\\.json')],
  layers: [hexName(64)],
  models: [hexName(64, '\\.json')],
  queue: [hexName(32)],
  standing: [hexName(64)],
  studio: [hexName(64, '(\\.json)?')],
  trials: [hexName(64)],
  vectors: [hexName(2), hexName(64)],
  wordings: [hexName(64)],
};
export type CacheFolder = keyof typeof cacheEntries;

/** Returns a path in the cache, and marks its part as in use until this process ends. */
export function cachePath(...path: [] | [CacheFolder, ...string[]]): string {
  const { PARANOIA_CACHE, XDG_CACHE_HOME } = process.env;
  const root = PARANOIA_CACHE || join(XDG_CACHE_HOME || join(homedir(), '.cache'), 'paranoia');
  if (path[0]) claimCachePart(resolve(root), path[0]);
  return resolve(root, ...path);
}

/** How a cache names and encodes its files. */
interface CacheFormat<T> {
  toPath: (key: unknown) => string;
  encode: (value: T) => string | Uint8Array;
  decode: (bytes: Buffer) => T;
}

/** This format takes any value. The build is part of each key, so no result outlives its code. */
const defaultFormat = <T>(): CacheFormat<T> => ({
  toPath: (key) => hashJson([buildId, key]),
  encode: serialize,
  decode: (bytes) => deserialize(bytes) as T,
});

/** Keeps results on disk. A key is plain data that holds everything that the result depends on. */
export class Cache<T> {
  constructor(
    private readonly folder: CacheFolder,
    private readonly format: CacheFormat<T> = defaultFormat(),
  ) {}

  get(key: unknown): T | undefined {
    try {
      return this.format.decode(readFileSync(this.locate(key)));
    } catch {
      // A file that is absent, cut short or written by a newer Node is a miss.
      return undefined;
    }
  }

  set(key: unknown, value: T): void {
    writeAtomic(this.locate(key), this.format.encode(value));
  }

  private locate(key: unknown): string {
    return cachePath(this.folder, this.format.toPath(key));
  }
}

/** This folder holds the claims on each part of the cache, and the locks of builds. */
export const claimsFolder = (root: string): string => join(root, '.in-use');

const cleaningLock = (root: string): string => join(root, '.cleaning');

/** Maps the folder of each part's claims to this process's claim file there. */
const ownClaims = new Map<string, string>();

let isCleaning = false;

function claimCachePart(root: string, part: string): void {
  const folder = join(claimsFolder(root), part);
  // The claim is gone if someone has deleted the cache by hand.
  if (existsSync(ownClaims.get(folder) ?? '')) return;
  // A read-only cache takes no claim, but can still be read.
  ignoreErrorCodes(['EROFS', 'EACCES'], () => {
    // Listing the claims removes those of killed commands.
    listLiveClaims(folder);
    ownClaims.set(folder, addClaim(folder));
    // A `clean` that started before the claim was made must finish before the part is used.
    const lock = cleaningLock(root);
    if (!isCleaning && listLiveClaims(lock).length) withLockSync(lock, () => undefined);
  });
}

/** Names the processes that use a part of the cache. This process counts only with `includeOwn`. */
export function listCacheUsers(root: string, part: string, includeOwn: boolean): string[] {
  const folder = join(claimsFolder(root), part);
  const own = ownClaims.get(folder);
  const claims = listLiveClaims(folder).filter(({ file }) => includeOwn || file !== own);
  return [...new Set(claims.map(({ who }) => who))];
}

/** Other commands wait to use the cache while `remove` runs, so `remove` must be quick. */
export const withCleaningLock = <T>(root: string, remove: () => Promise<T> | T): Promise<T> =>
  withLock(cleaningLock(root), async () => {
    isCleaning = true;
    try {
      return await remove();
    } finally {
      isCleaning = false;
    }
  });

/** Returns the value that `store` has for `key`, and calls `make` only if there is none yet. */
export function memo<K, V>(store: Map<K, V>, key: K, make: () => V): V {
  if (!store.has(key)) store.set(key, make());
  return store.get(key) as V;
}
