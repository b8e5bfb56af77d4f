// `paranoia clean`: removes what killed commands left behind, and on request what is cached.
import { existsSync, lstatSync, readdirSync, renameSync, rmdirSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { SandboxKind } from '../dataset/vocabulary.js';
import { isTempName, tempPathFor } from '../platform/atomic.js';
import {
  cacheEntries,
  cachePath,
  claimsFolder,
  listCacheUsers,
  withCleaningLock,
  type CacheFolder,
} from '../platform/cache.js';
import { union } from '../platform/collections.js';
import { EnvironmentError } from '../platform/errors.js';
import { listSubfolders, removeTree } from '../platform/file-tree.js';
import { listLiveClaims } from '../platform/lock.js';
import { describeProcess, getProcessState } from '../platform/process-identity.js';
import {
  connectToEngine,
  ignoreStatuses,
  imageLabel,
  namespaceLabel,
  ownerLabel,
  type Engine,
} from './docker/engine.js';
import { listScratchFolders } from './scratch.js';

export interface CleanOptions {
  /** Also removes containers whose command may still be running, here or on another machine. */
  all?: boolean;
  images?: boolean;
  cache?: boolean;
}

export interface Cleaned {
  /** Null when no Docker engine answers. */
  containers: number | null;
  images: number;
  /** The volumes that held agents' programs. They are removed together with the images. */
  volumes: number;
  folders: number;
  /** Whether the whole cache was removed. */
  cache: boolean;
  /** What was left alone, and the running processes that use it. */
  in_use: { what: string; by: string[] }[];
}

/** Removes what killed commands left behind, and on request what is cached. What is in use stays. */
export async function clean({ all, images, cache = false }: CleanOptions = {}): Promise<Cleaned> {
  const folders = await removeAbandonedScratch();
  const keptInCache = cache ? await emptyCache() : [];

  const engine = await connectToEngine().catch((error: unknown) => {
    if (error instanceof EnvironmentError && !images) return undefined;
    throw error;
  });
  const containers = engine ? await removeContainers(engine, all) : null;
  const { users, ...removed } =
    engine && images ? await removeImagesAndVolumes(engine) : { images: 0, volumes: 0, users: [] };

  const liveScratch = listScratchFolders().filter(({ isAbandoned }) => !isAbandoned);
  const inUse = [
    { what: 'containers', by: engine ? await listContainerOwners(engine) : [] },
    { what: 'images and volumes', by: users },
    { what: 'scratch folders', by: union(liveScratch.map(describeProcess)) },
    ...keptInCache,
  ];
  return {
    containers,
    ...removed,
    folders,
    cache: cache && !keptInCache.length,
    in_use: inUse.filter(({ by }) => by.length),
  };
}

/** A container removes itself when its command is killed, unless it had not started yet. */
export async function removeAbandoned(sandboxesInUse: SandboxKind[]): Promise<void> {
  await removeAbandonedScratch();
  if (sandboxesInUse.includes('docker')) await removeContainers(await connectToEngine());
}

async function removeAbandonedScratch(): Promise<number> {
  const folders = listScratchFolders().filter(
    ({ path, isAbandoned }) =>
      isAbandoned && lstatSync(path, { throwIfNoEntry: false })?.uid === process.getuid?.(),
  );
  for (const { path } of folders) await removeTree(path);
  return folders.length;
}

/** This process counts as a user only while it has a scratch folder, and so is still at work. */
function listUsers(part: CacheFolder): string[] {
  const isAtWork = listScratchFolders().some(({ pid }) => pid === process.pid);
  return listCacheUsers(cachePath(), part, isAtWork);
}

/** Empties each part of the cache that nobody uses, and returns the parts that were kept. */
async function emptyCache(): Promise<Cleaned['in_use']> {
  const root = cachePath();
  if (!existsSync(root)) return [];
  const inUse: Cleaned['in_use'] = [];

  // Renaming is quick, so a command that starts meanwhile need not wait for the deletion.
  function moveAside(part: CacheFolder): string[] {
    const entries = listOwnEntries(join(root, part), cacheEntries[part]);
    const users = listUsers(part);
    if (entries.length && users.length) inUse.push({ what: `the cached ${part}`, by: users });
    if (users.length) return [];
    return entries.map((path) => {
      const aside = tempPathFor(path);
      renameSync(path, aside);
      return aside;
    });
  }

  for (const part of Object.keys(cacheEntries) as CacheFolder[]) {
    const paths = await withCleaningLock(root, () => moveAside(part));
    for (const path of paths) await removeTree(path);
    await withCleaningLock(root, () => {
      if (!listUsers(part).length) new Set(paths.map(dirname)).forEach(removeEmptyFolders);
    });
  }
  // A lock's folder stays behind when its command ends.
  for (const name of listSubfolders(claimsFolder(root))) {
    const folder = join(claimsFolder(root), name);
    if (!listLiveClaims(folder).length) removeEmptyFolders(folder);
  }
  return inUse;
}

/** Lists the paths that Paranoia made, given a pattern for each level. The rest are the user's. */
function listOwnEntries(folder: string, [pattern, ...deeper]: readonly RegExp[]): string[] {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) return [];
  const paths = readdirSync(folder)
    .filter((name) => pattern?.test(name) || (!deeper.length && isTempName(name)))
    .map((name) => join(folder, name));
  return deeper.length ? paths.flatMap((path) => listOwnEntries(path, deeper)) : paths;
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

/**
 * A run needs its images between containers too, when the engine would not protect them. So nothing
 * is removed while any command uses Docker, whether it shares this cache or only has a container.
 */
async function removeImagesAndVolumes(engine: Engine) {
  const { docker } = engine;
  const users = new Set(await listContainerOwners(engine));
  async function removeUnlessUsed(items: { remove(): Promise<unknown> }[]): Promise<number> {
    let count = 0;
    for (const item of items) {
      await withCleaningLock(cachePath(), async () => {
        for (const user of listUsers('images')) users.add(user);
        if (!users.size && (await tryRemoval(item.remove()))) count++;
      });
    }
    return count;
  }

  const filters = { label: [imageLabel] };
  // The tag must match too, since an image that a user built on one of ours inherits the label.
  const tags = (await docker.listImages({ filters }))
    .flatMap(({ RepoTags }) => RepoTags ?? [])
    .filter((tag) => /^paranoia-(base|recipe):[0-9a-f]{32}$/.test(tag));
  const images = await removeUnlessUsed(tags.sort().map((tag) => docker.getImage(tag)));
  const { Volumes } = await docker.listVolumes({ filters });
  const volumes = await removeUnlessUsed(Volumes.map(({ Name }) => docker.getVolume(Name)));
  return { images, volumes, users: [...users] };
}

/** Lists the processes that have a container on the engine and are not known to have ended. */
async function listContainerOwners(engine: Engine): Promise<string[]> {
  const living = (await listOwnContainers(engine)).filter(({ isAbandoned }) => !isAbandoned);
  return union(living.map(({ owner }) => describeProcess(owner)));
}

/** Removes the containers whose owner on this machine has ended, or with `all` every one of ours. */
async function removeContainers(engine: Engine, all = false): Promise<number> {
  let count = 0;
  for (const { id, isAbandoned } of await listOwnContainers(engine)) {
    if (!all && !isAbandoned) continue;
    if (await tryRemoval(engine.docker.getContainer(id).remove({ force: true, v: true }))) count++;
  }
  return count;
}

async function listOwnContainers({ docker }: Engine) {
  const containers = await docker.listContainers({ all: true, filters: { label: [ownerLabel] } });
  return containers.flatMap(({ Id, Labels }) => {
    const [, host, pid] = /^(.*):(\d+)$/.exec(Labels[ownerLabel] ?? '') ?? [];
    if (!pid) return [];
    const owner = {
      host,
      pid: Number(pid),
      namespace: Number(Labels[namespaceLabel]) || undefined,
    };
    return [{ id: Id, owner, isAbandoned: getProcessState(owner) === 'ended' }];
  });
}

/** Resolves to undefined for what is already gone (404), or is in use or being removed (409). */
const tryRemoval = (removal: Promise<unknown>) =>
  ignoreStatuses(
    [404, 409],
    removal.then(() => true),
  );
