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
import { absentEntry, type Entry } from '../../platform/file-tree.js';
import { listRemovals } from '../files.js';
import type { FileListing, FileStat, Sandbox } from '../sandbox.js';

const typeOf = (stat: BigIntStats): FileStat['type'] | undefined =>
  stat.isFile()
    ? 'file'
    : stat.isDirectory()
      ? 'folder'
      : stat.isSymbolicLink()
        ? 'symlink'
        : undefined;

const at = (root: string, path: string): string => (path ? `${root}/${path}` : root);

export function scanFolder(root: string): FileListing {
  const listing: FileListing = new Map();
  function visit(path: string): void {
    const full = at(root, path);
    const stat = lstatSync(full, { throwIfNoEntry: false, bigint: true });
    const type = stat && typeOf(stat);
    if (!type || (path === '' && type !== 'folder')) return;
    // An agent may have locked itself, and so us, out of what it wrote.
    const needed = type === 'folder' ? 0o500 : 0o400;
    const mode = Number(stat.mode);
    if ((mode & needed) !== needed) chmodSync(full, mode | needed);
    const stamp = `${mode} ${stat.size} ${stat.mtimeNs} ${stat.ctimeNs} ${stat.ino}`;
    listing.set(path, { type, size: Number(stat.size), modified: stat.mtimeNs, stamp });
    if (type !== 'folder') return;
    for (const name of readdirSync(full)) visit(path ? `${path}/${name}` : name);
  }
  visit('');
  return listing;
}

function readEntry(root: string, path: string): Entry[] {
  const full = at(root, path);
  const stat = lstatSync(full, { throwIfNoEntry: false, bigint: true });
  const type = stat && typeOf(stat);
  if (!type) return [];
  const entry = { ...absentEntry(path), type, mtime: Number(stat.mtimeNs / 1000n) / 1e6 };
  if (type === 'symlink') return [{ ...entry, mode: 0o777, content: readlinkSync(full, 'buffer') }];
  const content = type === 'file' ? readFileSync(full) : entry.content;
  return [{ ...entry, mode: Number(stat.mode) & 0o777, content }];
}

export function writeEntries(root: string, entries: Entry[]): void {
  for (const path of listRemovals(entries))
    rmSync(at(root, path), { recursive: true, force: true });
  const present = entries.filter(({ type }) => type !== 'absent');
  for (const { path, type, content } of present) {
    const full = at(root, path);
    const existing = lstatSync(full, { throwIfNoEntry: false });
    if (type === 'folder' && existing?.isDirectory()) {
      chmodSync(full, 0o700);
      continue;
    }
    if (existing) rmSync(full, { recursive: true });
    if (type === 'folder') mkdirSync(full);
    else if (type === 'symlink') symlinkSync(content, full);
    else writeFileSync(full, content, { flag: 'wx' });
  }
  // Last, since writing in a folder needs the right to and changes its time.
  for (const { path, type, mode, mtime } of present.reverse()) {
    if (type !== 'symlink') chmodSync(at(root, path), mode);
    if (mtime === undefined) continue;
    // Node rounds down to a microsecond, and the nearest float may lie just below the one meant.
    const time = Number.isInteger(mtime) ? mtime : mtime + 5e-7;
    lutimesSync(at(root, path), time, time);
  }
}

const later = <T>(work: () => T): Promise<T> => Promise.resolve().then(work);

/** The file operations of a sandbox whose folders this process can reach. No link is followed. */
export const localFiles = (roots: Sandbox['paths']): Pick<Sandbox, 'write' | 'scan' | 'read'> => ({
  write: (area, entries) =>
    later(() => {
      writeEntries(roots[area], entries);
    }),
  scan: () => later(() => scanFolder(roots.workspace)),
  read: (paths) => later(() => paths.flatMap((path) => readEntry(roots.workspace, path))),
});
