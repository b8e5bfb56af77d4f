// A base or an agent's program can be a folder in the cache, which sandboxes read while they run.
// If the folder is deleted meanwhile, the agent or the oracle fails through no fault of its own. So
// each such folder holds a list of its contents, and is checked against it before and after each use.
import { lstatSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { writeFolderAtomic } from '../platform/atomic.js';
import { cachePath, claimsFolder, memo } from '../platform/cache.js';
import { removeTree } from '../platform/file-tree.js';
import { withLock } from '../platform/lock.js';
import type { ProgressOptions } from '../platform/progress.js';
import { SandboxError, type CacheEntry } from './sandbox.js';

const listFile = 'folders.json';

type FolderList = [path: string, modified: number, entryCount: number][];

/** Finds the whole folder, or builds it. A command that comes during a build waits for that build. */
export async function openCachedFolder(
  path: string,
  fill: (draft: string) => Promise<void> | void,
  progress: ProgressOptions,
) {
  async function build() {
    await removeTree(path);
    await writeFolderAtomic(path, async (draft) => {
      writeFileSync(join(draft, listFile), '');
      await fill(draft);
      // With this flag the write fails if the draft was deleted while it was being filled.
      writeFileSync(join(draft, listFile), JSON.stringify(listFolders(draft)), { flag: 'r+' });
    });
    const built = findWholeFolder(path, { cached: false });
    if (!built) throw createLossError(path);
    return built;
  }
  const find = () => findWholeFolder(path, { cached: true });
  return find() ?? withBuildLock(basename(path), async () => find() ?? build(), progress);
}

/** `cached` says whether an earlier command built the folder. */
function findWholeFolder(path: string, { cached }: { cached: boolean }) {
  const buildStamp = readBuildStamp(path);
  const list = tryRead(() => JSON.parse(readFileSync(join(path, listFile), 'utf8')) as FolderList);
  if (!list || !isWhole(path, list)) return undefined;
  let isDamaged = false;
  return {
    cached,
    get isLost(): boolean {
      return isDamaged || readBuildStamp(path) !== buildStamp;
    },
    verify(): void {
      isDamaged = this.isLost || !isWhole(path, list);
      if (isDamaged) throw createLossError(path);
    },
  };
}

const createLossError = (path: string) =>
  new SandboxError(`${path} was deleted from the cache while it was in use`);

function tryRead<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

function listFolders(root: string, path = ''): FolderList {
  const entries = tryRead(() => readdirSync(join(root, path), { withFileTypes: true }));
  if (!entries) return [];
  const folders = entries.filter((entry) => entry.isDirectory());
  return [
    [path, lstatSync(join(root, path)).mtimeMs, entries.length],
    ...folders.flatMap(({ name }) => listFolders(root, join(path, name))),
  ];
}

/** Extra entries are fine, since in the host sandbox a program may write bytecode beside itself. */
function isWhole(root: string, list: FolderList): boolean {
  return list.every(([path, modified, entryCount]) => {
    const folder = join(root, path);
    return tryRead(
      () => lstatSync(folder).mtimeMs === modified || readdirSync(folder).length >= entryCount,
    );
  });
}

/** The stamp differs between two builds of the same folder. */
function readBuildStamp(root: string): string | undefined {
  const stat = lstatSync(join(root, listFile), { throwIfNoEntry: false });
  return stat && `${stat.ino} ${stat.mtimeMs}`;
}

/** Lets one command at a time build something, so that none replaces what another is using. */
export function withBuildLock<T>(
  name: string,
  build: () => Promise<T>,
  { signal, onStep }: ProgressOptions,
): Promise<T> {
  return withLock(join(claimsFolder(cachePath()), `build-${name}`), build, {
    signal,
    onWait: (who) => onStep?.(`waiting for a build by ${who}`),
  });
}

/** Works like `memo`, but makes the value again once its folder in the cache has been lost. */
export async function memoUntilLost<K, V extends { cacheEntry?: CacheEntry }>(
  store: Map<K, Promise<V>>,
  key: K,
  make: () => Promise<V>,
): Promise<V> {
  const earlier = memo(store, key, make);
  const value = await earlier;
  if (!value.cacheEntry?.isLost) return value;
  if (store.get(key) === earlier) {
    // If the rebuild fails, the lost value fails its next use, and the call after that tries again.
    const rebuilt = make().catch(() => value);
    store.set(key, rebuilt);
  }
  return memo(store, key, make);
}
