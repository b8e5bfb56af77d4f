/**
 * A base or an agent's program is a folder in the cache that sandboxes read while they run. If it is
 * deleted under one of them, the agent or the oracle fails through no fault of its own. So each
 * such folder holds a list of its contents, against which it is checked before and after each use.
 */
import { lstatSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { writeFolderAtomic } from '../platform/atomic.js';
import { cachePath, claimsFolder, memo } from '../platform/cache.js';
import { removeTree } from '../platform/file-tree.js';
import { withLock } from '../platform/lock.js';
import type { ProgressOptions } from '../platform/progress.js';
import { SandboxError, type Sandbox } from './sandbox.js';

const listFile = 'folders.json';

/** Each folder's path, its modification time, and how many entries it has. */
type FolderList = [path: string, modified: number, entries: number][];

function unlessUnreadable<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

function listFolders(root: string, path = ''): FolderList {
  const entries = unlessUnreadable(() => readdirSync(join(root, path), { withFileTypes: true }));
  if (!entries) return [];
  const folders = entries.filter((entry) => entry.isDirectory());
  return [
    [path, lstatSync(join(root, path)).mtimeMs, entries.length],
    ...folders.flatMap(({ name }) => listFolders(root, join(path, name))),
  ];
}

/** More entries are fine: in the host sandbox, a program may leave its bytecode beside itself. */
const isWhole = (root: string, list: FolderList): boolean =>
  unlessUnreadable(() =>
    list.every(
      ([path, modified, entries]) =>
        lstatSync(join(root, path)).mtimeMs === modified ||
        readdirSync(join(root, path)).length >= entries,
    ),
  ) ?? false;

/** Differs between two builds of the same folder. */
function stampOf(root: string): string | undefined {
  const stat = lstatSync(join(root, listFile), { throwIfNoEntry: false });
  return stat && `${stat.ino} ${stat.mtimeMs}`;
}

export class CachedFolder {
  private isDamaged = false;

  private constructor(
    readonly path: string,
    /** Whether it was there already. */
    readonly cached: boolean,
    private readonly stamp: string | undefined,
    private readonly list: FolderList,
  ) {}

  private static find(path: string, cached: boolean): CachedFolder | undefined {
    const stamp = stampOf(path);
    const read = () => JSON.parse(readFileSync(join(path, listFile), 'utf8')) as FolderList;
    const list = unlessUnreadable(read);
    return list && isWhole(path, list) ? new CachedFolder(path, cached, stamp, list) : undefined;
  }

  /** Finds the folder whole, or makes it. A command that comes during a build waits for that. */
  static async open(
    path: string,
    fill: (draft: string) => Promise<void> | void,
    { signal, onStep }: ProgressOptions,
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
      if (built) return built;
      throw lossOf(path);
    }
    const findOrBuild = async () => CachedFolder.find(path, true) ?? build();
    return (
      CachedFolder.find(path, true) ??
      withBuildLock(basename(path), findOrBuild, { signal, onStep })
    );
  }

  /** A quick test of whether it has been deleted or built again. */
  get isLost(): boolean {
    return this.isDamaged || stampOf(this.path) !== this.stamp;
  }

  /** Looks at all of it, and throws unless it is as it was built. */
  verify(): void {
    this.isDamaged = this.isLost || !isWhole(this.path, this.list);
    if (this.isDamaged) throw lossOf(this.path);
  }
}

const lossOf = (path: string) =>
  new SandboxError(`${path} was deleted from the cache while it was in use`);

/** Lets one command at a time build a thing, so that none replaces what another has begun to use. */
export const withBuildLock = <T>(
  name: string,
  build: () => Promise<T>,
  { signal, onStep }: ProgressOptions,
): Promise<T> =>
  withLock(join(claimsFolder(cachePath()), `build-${name}`), build, {
    signal,
    onWait: (who) => onStep?.(`waiting for a build by ${who}`),
  });

/** Opens a sandbox whose `close` fails if one of the folders was lost, so that its results are dropped. */
export async function openWithCachedFolders(
  folders: (CachedFolder | undefined)[],
  open: () => Promise<Sandbox>,
): Promise<Sandbox> {
  const verify = () => folders.forEach((folder) => folder?.verify());
  verify();
  const sandbox = await open();
  return { ...sandbox, close: () => sandbox.close().then(verify) };
}

/** Like `memo`, but makes the value again once its folder has been lost. */
export async function memoUntilLost<K, V extends { stored?: CachedFolder }>(
  store: Map<K, Promise<V>>,
  key: K,
  make: () => Promise<V>,
): Promise<V> {
  const earlier = memo(store, key, make);
  const value = await earlier;
  if (!value.stored?.isLost) return value;
  // If it cannot be made now, the lost one fails its next use, and the call after that tries again.
  if (store.get(key) === earlier)
    store.set(
      key,
      make().catch(() => value),
    );
  return memo(store, key, make);
}
