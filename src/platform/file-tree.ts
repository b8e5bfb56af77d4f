// Reads a folder into memory as a list of entries, and removes folders.
import { existsSync, lstatSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { InputError } from './errors.js';
import { runProgram } from './programs.js';
import { refuseLarger, toReadError } from './text-file.js';

/** One path of a tree, held in memory. As in git, a link's content is its target. */
export interface Entry {
  path: string;
  type: 'file' | 'symlink' | 'folder' | 'absent';
  mode: number;
  content: Buffer;
  /** Seconds since 1970, to the microsecond. Without it, the entry gets the time of writing. */
  mtime?: number;
}

export const fileEntry = (path: string, content: string | Buffer, mode = 0o644): Entry => ({
  path,
  type: 'file',
  mode,
  content: typeof content === 'string' ? Buffer.from(content) : content,
});

export const absentEntry = (path: string): Entry => ({
  path,
  type: 'absent',
  mode: 0,
  content: Buffer.alloc(0),
});

export const folderEntry = (path: string): Entry => ({
  ...absentEntry(path),
  type: 'folder',
  mode: 0o755,
});

export const hasContent = (entry: Entry | undefined): entry is Entry =>
  entry?.type === 'file' || entry?.type === 'symlink';

export const byPath = (a: { path: string }, b: { path: string }): number =>
  a.path < b.path ? -1 : a.path > b.path ? 1 : 0;

/** Whether a name is one that editors and file managers leave in folders, such as .DS_Store. */
export const isJunkName = (name: string): boolean =>
  /^(\.DS_Store|Thumbs\.db|desktop\.ini|__pycache__|\._.*|\.#.*|\..*\.(sw[a-p]|tmp)|.*~)$/.test(
    name,
  );

interface TreeOptions {
  /** The folder's name in errors. */
  file: string;
  limit: { files: number; bytes: number };
  skip: (path: string, isFolder: boolean) => boolean;
}

/** Reads the files and links below `root`, with git's two modes, 644 and 755. It checks sizes first. */
export function readTree(root: string, { file, limit, skip }: TreeOptions): Entry[] {
  const found: { path: string; isLink: boolean; mode: number }[] = [];
  let bytes = 0;
  const hint = 'Leave out what is not needed, or fetch it in `setup`.';

  function walk(folder: string): void {
    for (const child of readdirSync(join(root, folder), { withFileTypes: true })) {
      const path = folder ? `${folder}/${child.name}` : child.name;
      if (skip(path, child.isDirectory())) continue;
      if (child.isDirectory()) walk(path);
      if (!child.isFile() && !child.isSymbolicLink()) continue;
      const stat = lstatSync(join(root, path));
      found.push({ path, isLink: child.isSymbolicLink(), mode: stat.mode & 0o100 ? 0o755 : 0o644 });
      bytes += stat.size;
      refuseLarger(file, bytes, limit.bytes, hint);
      if (found.length > limit.files) {
        throw new InputError({ file, message: `too large: over ${limit.files} files`, hint });
      }
    }
  }

  try {
    walk('');
    return found.sort(byPath).map(({ path, isLink, mode }) => {
      const full = join(root, path);
      if (!isLink) return fileEntry(path, readFileSync(full), mode);
      return { path, type: 'symlink', mode: 0o777, content: readlinkSync(full, 'buffer') };
    });
  } catch (error) {
    throw toReadError(file, error, { message: 'it is gone, or was changed while being read' });
  }
}

/** Lists the visible folders in `parent` by name, sorted. A missing `parent` has none. */
export function listSubfolders(parent: string): string[] {
  if (!lstatSync(parent, { throwIfNoEntry: false })) return [];
  return readdirSync(parent, { withFileTypes: true })
    .filter((child) => child.isDirectory() && !child.name.startsWith('.'))
    .map((child) => child.name)
    .sort();
}

/** Lists the visible folders in `parent` that hold at least one of `files`. */
export const listSubfoldersWith = (parent: string, ...files: string[]): string[] =>
  listSubfolders(parent).filter((name) =>
    files.some((file) => existsSync(join(parent, name, file))),
  );

/** Removes a tree, even one with read-only folders such as Go's module cache. */
export async function removeTree(path: string): Promise<void> {
  await rm(path, { recursive: true, force: true }).catch(async () => {
    // The failed removal may still be deleting files under chmod, so only rm's exit code counts.
    await runProgram(['sh', '-c', 'chmod -R u+rwx "$0" 2>/dev/null; rm -rf "$0"', path]);
  });
}
