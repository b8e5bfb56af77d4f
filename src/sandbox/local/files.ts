// Lists, reads and writes a sandbox's files where this process can reach its folders. None of these
// functions follows a link.
import {
  chmodSync,
  lstatSync,
  lutimesSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  rmSync,
  symlinkSync,
  writeFileSync,
  type BigIntStats,
} from 'node:fs';
import type { Entry } from '../../platform/file-tree.js';
import { listRemovals } from '../files.js';
import type { FileListing, FileStat, Sandbox } from '../sandbox.js';

export function createFileMethods(
  roots: Sandbox['paths'],
): Pick<Sandbox, 'write' | 'scan' | 'read'> {
  // A `Sandbox` reports a failure by rejecting, and never by throwing.
  const toPromise = <T>(work: () => T): Promise<T> => Promise.resolve().then(work);
  return {
    write: (area, entries) => toPromise(() => writeEntries(roots[area], entries)),
    scan: () => toPromise(() => scanFolder(roots.workspace)),
    read: (paths) => toPromise(() => readEntries(roots.workspace, paths)),
  };
}

export function scanFolder(root: string): FileListing {
  const listing: FileListing = new Map();
  function visit(path: string): void {
    const fullPath = toFullPath(root, path);
    const stat = lstatSync(fullPath, { throwIfNoEntry: false, bigint: true });
    const type = stat && getFileType(stat);
    if (!type || (path === '' && type !== 'folder')) return;
    // An agent may have taken read access from its own files.
    const neededBits = type === 'folder' ? 0o500 : 0o400;
    const mode = Number(stat.mode);
    if ((mode & neededBits) !== neededBits) chmodSync(fullPath, mode | neededBits);
    const stamp = `${mode} ${stat.size} ${stat.mtimeNs} ${stat.ctimeNs} ${stat.ino}`;
    listing.set(path, { type, size: Number(stat.size), modified: stat.mtimeNs, stamp });
    if (type !== 'folder') return;
    for (const name of readdirSync(fullPath)) visit(path ? `${path}/${name}` : name);
  }
  visit('');
  return listing;
}

/** Leaves out a path that is gone, or that is something else such as a socket. */
export function readEntries(root: string, paths: string[]): Entry[] {
  return paths.flatMap((path): Entry[] => {
    const fullPath = toFullPath(root, path);
    const stat = lstatSync(fullPath, { throwIfNoEntry: false, bigint: true });
    const type = stat && getFileType(stat);
    if (!type) return [];
    const mtime = Number(stat.mtimeNs / 1000n) / 1e6;
    if (type === 'symlink') {
      return [{ path, type, mode: 0o777, content: readlinkSync(fullPath, 'buffer'), mtime }];
    }
    const content = type === 'file' ? readFileSync(fullPath) : Buffer.alloc(0);
    return [{ path, type, mode: Number(stat.mode) & 0o777, content, mtime }];
  });
}

export function writeEntries(root: string, entries: Entry[]): void {
  for (const path of listRemovals(entries)) {
    rmSync(toFullPath(root, path), { recursive: true, force: true });
  }
  const present = entries.filter(({ type }) => type !== 'absent');
  for (const { path, type, content } of present) {
    const fullPath = toFullPath(root, path);
    const existing = lstatSync(fullPath, { throwIfNoEntry: false });
    if (type === 'folder' && existing?.isDirectory()) {
      chmodSync(fullPath, 0o700);
      continue;
    }
    if (existing) rmSync(fullPath, { recursive: true });
    if (type === 'folder') mkdirSync(fullPath);
    else if (type === 'symlink') symlinkSync(content, fullPath);
    else writeFileSync(fullPath, content, { flag: 'wx' });
  }
  // Modes and times come last, since writing in a folder needs access to it and changes its time.
  for (const { path, type, mode, mtime } of present.reverse()) {
    if (type !== 'symlink') chmodSync(toFullPath(root, path), mode);
    if (mtime === undefined) continue;
    // Node rounds down to a microsecond, and the nearest float may lie just below the time meant.
    const time = Number.isInteger(mtime) ? mtime : mtime + 5e-7;
    lutimesSync(toFullPath(root, path), time, time);
  }
}

const toFullPath = (root: string, path: string): string => (path ? `${root}/${path}` : root);

function getFileType(stat: BigIntStats): FileStat['type'] | undefined {
  if (stat.isFile()) return 'file';
  if (stat.isDirectory()) return 'folder';
  return stat.isSymbolicLink() ? 'symlink' : undefined;
}
