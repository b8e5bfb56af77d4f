import { posix } from 'node:path';
import { absentEntry, byPath, folderEntry, type Entry } from '../platform/file-tree.js';
import type { FileListing, Sandbox } from './sandbox.js';

/** What turns one state of a workspace into a later one. */
export interface Delta {
  /** For `Sandbox.write`. Each file that is gone has an entry of its own. */
  entries: Entry[];
  /** Files that changed, but were too large to keep or have a name that cannot be carried. */
  omitted: string[];
  listing: FileListing;
}

/** A name that is not UTF-8 does not survive as text, and a long one fits below no other folder. */
const isPortable = (path: string): boolean =>
  !path.includes('\ufffd') && Buffer.byteLength(path) < 700;

/**
 * Gives each path its modification time in seconds. Node sets times only to the microsecond, so
 * times that are closer than that move apart, and `make` finds the files in the same order.
 */
function orderedTimes(paths: string[], listing: FileListing): Map<string, number> {
  const timeOf = (path: string) => listing.get(path)?.modified ?? 0n;
  const seconds = new Map<bigint, number>();
  let microseconds = -1;
  for (const time of [...new Set(paths.map(timeOf))].sort((a, b) => Number(a - b))) {
    microseconds = Math.max(Number(time / 1000n), microseconds + 1);
    seconds.set(time, microseconds / 1e6);
  }
  return new Map(paths.map((path) => [path, seconds.get(timeOf(path)) ?? 0]));
}

/** Reads what has changed since `before`, up to `maxBytes`: by `rank` first, then smallest first. */
export async function readDelta(
  sandbox: Sandbox,
  before: FileListing,
  maxBytes: number,
  rank: (path: string) => number = () => 0,
): Promise<Delta> {
  const listing = await sandbox.scan();
  const gone = [...before].filter(([path, { type }]) => listing.get(path)?.type !== type);
  const changed = [...listing]
    .filter(([path, { stamp }]) => before.get(path)?.stamp !== stamp)
    .map(([path, { type, size }]) => ({ path, size: type === 'folder' ? 0 : size + 1024 }))
    .map((change) => ({ ...change, rank: change.size && 1 + rank(change.path) }))
    .sort((a, b) => a.rank - b.rank || a.size - b.size);

  let room = maxBytes;
  const kept: string[] = [];
  const omitted: string[] = [];
  for (const { path, size } of changed) {
    if (size <= room && isPortable(path)) {
      kept.push(path);
      room -= size;
    } else if (size) omitted.push(path);
  }
  // Writing a file changes the time of its folder, so the folder's own time comes along.
  const parents = kept.map((path) => path.slice(0, Math.max(path.lastIndexOf('/'), 0)));
  const times = orderedTimes([...kept, ...parents], listing);
  const present = (await sandbox.read([...times.keys()]))
    .map((entry) => ({ ...entry, mtime: times.get(entry.path) }))
    .sort(byPath);
  const absent = gone.flatMap(([path]) => (path ? [absentEntry(path)] : []));
  return { entries: [...absent, ...present], omitted, listing };
}

/** The paths to delete, without those that go with a folder above them. */
export function listRemovals(entries: Entry[]): string[] {
  const absent = new Set(entries.filter(({ type }) => type === 'absent').map(({ path }) => path));
  return [...absent].filter((path) => !absent.has(posix.dirname(path)));
}

/** Files with an entry for each folder above them, ready for `Sandbox.write`. */
export function withFolders(files: Entry[]): Entry[] {
  const folders = new Set<string>();
  for (const { path } of files) {
    for (let up = posix.dirname(path); up !== '.'; up = posix.dirname(up)) folders.add(up);
  }
  return [...[...folders].map(folderEntry), ...files].sort(byPath);
}

export const under = (folder: string, files: Entry[]): Entry[] =>
  files.map((file) => ({ ...file, path: `${folder}/${file.path}` }));

/** Puts files in the sandbox's staging folder. */
export const stageFiles = (sandbox: Sandbox, files: Entry[]): Promise<void> =>
  sandbox.write('staging', withFolders(files));

export const listFiles = (listing: FileListing): string[] =>
  [...listing].filter(([, { type }]) => type !== 'folder').map(([path]) => path);

export const isInGit = (path: string): boolean => /(^|\/)\.git(\/|$)/.test(path);
