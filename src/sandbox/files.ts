// Moves files into a sandbox, and reads back what has changed there.
import { posix } from 'node:path';
import { absentEntry, byPath, folderEntry, type Entry } from '../platform/file-tree.js';
import { leavesFolder } from '../platform/paths.js';
import type { FileListing, Sandbox } from './sandbox.js';

export const moveUnder = (folder: string, files: Entry[]): Entry[] =>
  files.map((file) => ({ ...file, path: `${folder}/${file.path}` }));

/** Adds an entry for each folder above the files, as `Sandbox.write` needs. */
export function withFolders(files: Entry[]): Entry[] {
  const folders = new Set<string>();
  for (const { path } of files) {
    for (let folder = posix.dirname(path); folder !== '.'; folder = posix.dirname(folder)) {
      folders.add(folder);
    }
  }
  return [...[...folders].map(folderEntry), ...files].sort(byPath);
}

/** Finds a path that would be written outside its folder, as one below a link would. */
export function findUnsafePath(files: Entry[]): string | undefined {
  const paths = new Set(files.map(({ path }) => path));
  const isBelowFile = (path: string): boolean =>
    path.includes('/') && (paths.has(posix.dirname(path)) || isBelowFile(posix.dirname(path)));
  return [...paths].find((path) => leavesFolder(path) || isBelowFile(path));
}

/** Puts files in the sandbox's staging folder, which lies outside the workspace. */
export const stageFiles = (sandbox: Sandbox, files: Entry[]): Promise<void> =>
  sandbox.write('staging', withFolders(files));

/** Lists the paths to delete, leaving out those whose folder is deleted too. */
export function listRemovals(entries: Entry[]): string[] {
  const absent = new Set(entries.filter(({ type }) => type === 'absent').map(({ path }) => path));
  return [...absent].filter((path) => !absent.has(posix.dirname(path)));
}

export const listFiles = (listing: FileListing): string[] =>
  [...listing].filter(([, { type }]) => type !== 'folder').map(([path]) => path);

export const isInGit = (path: string): boolean => /(^|\/)\.git(\/|$)/.test(path);

/** The entries that turn one state of a workspace into a later state. */
export interface Delta {
  /** These are ready for `Sandbox.write`. Each deleted file has an entry of its own. */
  entries: Entry[];
  /** The files that changed, but were too large to keep or have a name that cannot be carried. */
  omitted: string[];
  /** The workspace as it is now. */
  listing: FileListing;
}

/** What each file is charged besides its content, so that many empty files also reach the limit. */
const bytesPerFile = 1024;

/**
 * Reads what has changed since `before`, up to `maxBytes`. If not all of it fits, files that are
 * `isPreferred` come before the others, and small files before large ones.
 */
export async function readDelta(
  sandbox: Sandbox,
  before: FileListing,
  maxBytes: number,
  isPreferred: (path: string) => boolean = () => true,
): Promise<Delta> {
  const listing = await sandbox.scan();
  const changed = [...listing]
    .filter(([path, { stamp }]) => before.get(path)?.stamp !== stamp)
    .map(([path, { type, size }]) => {
      if (type === 'folder') return { path, bytes: 0, rank: 0 };
      return { path, bytes: size + bytesPerFile, rank: isPreferred(path) ? 1 : 2 };
    })
    .sort((a, b) => a.rank - b.rank || a.bytes - b.bytes);

  let bytesLeft = maxBytes;
  const kept: string[] = [];
  const omitted: string[] = [];
  for (const { path, bytes } of changed) {
    if (bytes <= bytesLeft && isPortableName(path)) {
      kept.push(path);
      bytesLeft -= bytes;
    } else if (bytes > 0) {
      omitted.push(path);
    }
  }

  // Writing a file changes the time of its folder, so the folder's own time comes along.
  const parents = kept.map((path) => path.slice(0, Math.max(path.lastIndexOf('/'), 0)));
  const times = toDistinctTimes([...kept, ...parents], listing);
  const present = (await sandbox.read([...times.keys()]))
    .map((entry) => ({ ...entry, mtime: times.get(entry.path) }))
    .sort(byPath);
  const deleted = [...before]
    .filter(([path, { type }]) => path !== '' && listing.get(path)?.type !== type)
    .map(([path]) => absentEntry(path));
  return { entries: [...deleted, ...present], omitted, listing };
}

/** A name that is not UTF-8 does not survive as text, and a long name fits below no other folder. */
const isPortableName = (path: string): boolean =>
  !path.includes('\ufffd') && Buffer.byteLength(path) < 700;

/**
 * Returns each path's modification time in seconds. Node sets times only to the microsecond, so
 * times that are closer than that are moved apart, and `make` still finds them in the same order.
 */
function toDistinctTimes(paths: string[], listing: FileListing): Map<string, number> {
  const getNanoseconds = (path: string) => listing.get(path)?.modified ?? 0n;
  const seconds = new Map<bigint, number>();
  let microseconds = -1;
  for (const time of [...new Set(paths.map(getNanoseconds))].sort((a, b) => Number(a - b))) {
    microseconds = Math.max(Number(time / 1000n), microseconds + 1);
    seconds.set(time, microseconds / 1e6);
  }
  return new Map(paths.map((path) => [path, seconds.get(getNanoseconds(path)) ?? 0]));
}
