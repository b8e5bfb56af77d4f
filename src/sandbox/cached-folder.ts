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
import { SandboxError, type CacheEntry, type Sandbox } from './sandbox.js';

const listFile = 'folders.json';

type FolderList = [path: string, modified: number, entryCount: number][];

export class CachedFolder implements CacheEntry {
  private isDamaged = false;

  private constructor(
    readonly path: string,
    /** Whether an earlier command built the folder. */
    readonly cached: boolean,
    private readonly buildStamp: string | undefined,
    private readonly list: FolderList,
  ) {}

  /** Finds the whole folder, or builds it. A command that comes during a build waits for that build. */
  static async open(
    path: string,
    fill: (draft: string) => Promise<void> | void,
    progress: ProgressOptions,
  ): Promise<CachedFolder> {
    async function build(): Promise<CachedFolder> {
      await removeTree(path);
      await writeFolderAtomic(path, async (draft) => {
        writeFileSync(join(draft, listFile), '');
        await fill(draft);
        // With this flag the write fails if the draft was deleted while it was being filled.
        writeFileSync(join(draft, listFile), JSON.stringify(listFolders(draft)), { flag: 'r+' });
      });
      const built = CachedFolder.find(path, false);
      if (!built) throw createLossError(path);
      return built;
    }
    const findOrBuild = async () => CachedFolder.find(path, true) ?? build();
    return CachedFolder.find(path, true) ?? withBuildLock(basename(path), findOrBuild, progress);
  }

  private static find(path: string, cached: boolean): CachedFolder | undefined {
    const buildStamp = readBuildStamp(path);
    const list = tryRead(
      () => JSON.parse(readFileSync(join(path, listFile), 'utf8')) as FolderList,
    );
    if (!list || !isWhole(path, list)) return undefined;
    return new CachedFolder(path, cached, buildStamp, list);
  }

  get isLost(): boolean {
    return this.isDamaged || readBuildStamp(this.path) !== this.buildStamp;
  }

  verify(): void {
    this.isDamaged = this.isLost || !isWhole(this.path, this.list);
    if (this.isDamaged) throw createLossError(this.path);
  }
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

/** Opens a sandbox whose `close` fails if one of the folders was lost, so its results are dropped. */
export async function openWithCachedFolders(
  folders: (CacheEntry | undefined)[],
  open: () => Promise<Sandbox>,
): Promise<Sandbox> {
  function verifyAll(): void {
    for (const folder of folders) folder?.verify();
  }
  verifyAll();
  const sandbox = await open();
  return { ...sandbox, close: () => sandbox.close().then(verifyAll) };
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
