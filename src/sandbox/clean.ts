import { existsSync, lstatSync, readdirSync, renameSync, rmdirSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isTempName, tempPathFor } from '../platform/atomic.js';
import {
  cacheEntries,
  cachePath,
  claimsFolder,
  listCacheUsers,
  withCleaningLock,
  type CacheFolder,
} from '../platform/cache.js';
import { EnvironmentError } from '../platform/errors.js';
import { listSubfolders, removeTree } from '../platform/file-tree.js';
import { listLiveClaims } from '../platform/lock.js';
import {
  containerOwners,
  imageRemovals,
  sweepContainers,
  volumeRemovals,
} from './docker/cleanup.js';
import { connectToEngine, type Engine } from './docker/engine.js';
import { listScratchFolders } from './scratch.js';

export interface CleanOptions {
  /** Also containers whose runner may be alive, here or on another machine. */
  all?: boolean;
  images?: boolean;
  cache?: boolean;
}

export interface Cleaned {
  /** Null when no engine answers. */
  containers: number | null;
  images: number;
  /** Those that held agents' programs. They go with the images. */
  volumes: number;
  folders: number;
  /** Whether the whole cache was removed. */
  cache: boolean;
  /** What was left alone, and the running processes that use it. */
  in_use: { what: string; by: string[] }[];
}

async function sweepScratch(): Promise<number> {
  const folders = listScratchFolders().filter(
    ({ path, isAbandoned }) =>
      isAbandoned && lstatSync(path, { throwIfNoEntry: false })?.uid === process.getuid?.(),
  );
  for (const { path } of folders) await removeTree(path);
  return folders.length;
}

/** A runner that was killed before its container started leaves one that cannot remove itself. */
export async function removeAbandoned({ engine }: { engine: boolean }): Promise<void> {
  await sweepScratch();
  if (engine) await sweepContainers((await connectToEngine()).docker);
}

/** A program that calls `clean` after its own work has ended is not in its own way. */
function usersOf(part: CacheFolder): string[] {
  const isAtWork = listScratchFolders().some(({ pid }) => pid === process.pid);
  return listCacheUsers(cachePath(), part, isAtWork);
}

/** The paths that Paranoia made in a part of the cache. Anything else there is the user's. */
function entriesIn(folder: string, [pattern, ...deeper]: readonly RegExp[]): string[] {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) return [];
  const named = (test: (name: string) => boolean) =>
    readdirSync(folder).flatMap((name) => (test(name) ? join(folder, name) : []));
  const matches = (name: string) => pattern?.test(name) ?? false;
  if (deeper.length) return named(matches).flatMap((path) => entriesIn(path, deeper));
  return named((name) => matches(name) || isTempName(name));
}

/** Removes a folder and those above it within the cache, for as long as they are empty. */
function removeEmptyFolders(start: string): void {
  const root = cachePath();
  try {
    for (let folder = start; folder !== root; folder = dirname(folder)) rmdirSync(folder);
  } catch {
    // This folder holds something else.
  }
}

async function sweepCache(): Promise<Cleaned['in_use']> {
  const root = cachePath();
  if (!existsSync(root)) return [];
  const inUse: Cleaned['in_use'] = [];
  // Renaming is quick, so a command that starts meanwhile does not wait for the deletion.
  function setAside(part: CacheFolder): string[] {
    const entries = entriesIn(join(root, part), cacheEntries[part]);
    const by = usersOf(part);
    if (entries.length && by.length) inUse.push({ what: `the cached ${part}`, by });
    return (by.length ? [] : entries).map((path) => {
      const aside = tempPathFor(path);
      renameSync(path, aside);
      return aside;
    });
  }
  for (const part of Object.keys(cacheEntries) as CacheFolder[]) {
    const paths = await withCleaningLock(root, () => setAside(part));
    for (const path of paths) await removeTree(path);
    await withCleaningLock(root, () => {
      if (!usersOf(part).length) new Set(paths.map(dirname)).forEach(removeEmptyFolders);
    });
  }
  return inUse;
}

/** The folders of claims stay behind when their commands end. */
function sweepClaims(): void {
  const folder = claimsFolder(cachePath());
  for (const name of listSubfolders(folder)) {
    if (!listLiveClaims(join(folder, name)).length) removeEmptyFolders(join(folder, name));
  }
}

/**
 * A run needs its images between containers too, when the engine would let them go. So all stay while
 * any command uses Docker: one that shares this cache, or one that has a container on the engine.
 */
async function sweepEngine({ docker }: Engine) {
  let by = await containerOwners(docker);
  async function removeUnlessUsed(removals: (() => Promise<boolean>)[]): Promise<number> {
    let count = 0;
    for (const remove of removals) {
      await withCleaningLock(cachePath(), async () => {
        by = [...new Set([...by, ...usersOf('images')])];
        if (!by.length && (await remove())) count++;
      });
    }
    return count;
  }
  const images = await removeUnlessUsed(await imageRemovals(docker));
  return { images, volumes: await removeUnlessUsed(await volumeRemovals(docker)), by };
}

/** Removes what killed runs left behind, and on request what is cached. What is in use stays. */
export async function clean({ all, images, cache = false }: CleanOptions = {}): Promise<Cleaned> {
  const folders = await sweepScratch();
  const keptInCache = cache ? await sweepCache() : [];
  if (cache) sweepClaims();

  const engine = await connectToEngine().catch((error: unknown) => {
    if (error instanceof EnvironmentError && !images) return undefined;
    throw error;
  });
  const containers = engine ? await sweepContainers(engine.docker, all) : null;
  const swept = engine && images ? await sweepEngine(engine) : { images: 0, volumes: 0, by: [] };
  const scratchOwners = listScratchFolders().flatMap(({ who, isAbandoned }) =>
    isAbandoned ? [] : who,
  );
  const inUse = [
    { what: 'containers', by: engine ? await containerOwners(engine.docker) : [] },
    { what: 'images and volumes', by: swept.by },
    { what: 'scratch folders', by: [...new Set(scratchOwners)] },
    ...keptInCache,
  ];
  return {
    containers,
    images: swept.images,
    volumes: swept.volumes,
    folders,
    cache: cache && !keptInCache.length,
    in_use: inUse.filter(({ by }) => by.length),
  };
}
