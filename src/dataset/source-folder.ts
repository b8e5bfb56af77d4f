// Reads a folder as a clone would have it. Git decides which files are ignored, so that a local .env
// or a build folder changes no hash and reaches no sandbox.
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, posix } from 'node:path';
import { readTree, type Entry } from '../platform/file-tree.js';
import { tryGitSync, type GitOptions } from '../platform/git.js';
import { sizeLimits } from '../platform/text-file.js';

/** Names are compared as they stand on the disk, so that every system lists the same files. */
const exactNames = { 'core.ignoreCase': 'false', 'core.precomposeUnicode': 'false' };

/** Lists the files that git tracks or would add. Returns undefined if `folder` is in no checkout. */
function listFiles(folder: string, { gitDir, config }: Partial<GitOptions> = {}) {
  const args = ['ls-files', '-z', '--cached', '--others', '--exclude-standard'];
  const listing = tryGitSync(args, { cwd: folder, gitDir, config: { ...exactNames, ...config } });
  return listing?.toString().split('\0').filter(Boolean);
}

/** Lists a folder as if it were a new checkout of its own. */
function listWithoutCheckout(folder: string, config: GitOptions['config']): string[] {
  const gitDir = mkdtempSync(join(tmpdir(), 'paranoia-git-'));
  try {
    for (const name of ['objects', 'refs']) mkdirSync(join(gitDir, name));
    writeFileSync(join(gitDir, 'HEAD'), 'ref: refs/heads/main\n');
    return listFiles(folder, { gitDir, config }) ?? [];
  } finally {
    rmSync(gitDir, { recursive: true });
  }
}

/** Lists the files below `folder` that git does not ignore. */
function listUnignored(folder: string, isInDataset: boolean): string[] {
  const inCheckout = listFiles(folder);
  // A dataset that came without git must have the same hashes whoever opens it.
  const config = isInDataset ? { 'core.excludesFile': '/dev/null' } : undefined;
  // The checkout may ignore the whole folder. The user named it on purpose, so it is read anyway.
  const files = inCheckout?.length ? inCheckout : listWithoutCheckout(folder, config);
  // Git lists a submodule or a checkout within a checkout by its folder alone.
  return files.flatMap((file) =>
    existsSync(join(folder, file, '.git'))
      ? listUnignored(join(folder, file), isInDataset).map((path) => posix.join(file, path))
      : file,
  );
}

function withParentFolders(files: string[]): Set<string> {
  const paths = new Set<string>();
  for (const file of files) {
    for (let path = file; !paths.has(path); path = posix.dirname(path)) paths.add(path);
  }
  return paths;
}

/** Returns the paths of those `files` that git ignores in a `folder` of the dataset. */
export function findIgnored(folder: string, files: readonly { path: string }[]): string[] {
  const wanted = new Set(listUnignored(folder, true));
  return files.map(({ path }) => path).filter((path) => !wanted.has(path));
}

/** Nothing counts as ignored in a folder that is in no checkout, or that is ignored as a whole. */
function findIgnoredInCheckout(folder: string, files: readonly Entry[]): string[] {
  const wanted = new Set(files.length ? listFiles(folder) : []);
  return wanted.size ? files.map(({ path }) => path).filter((path) => !wanted.has(path)) : [];
}

/** Leaves out the hidden files that git ignores, such as a .env, since they hold the user's secrets. */
export function withoutPrivateFiles(folder: string, files: Entry[]): Entry[] {
  const hidden = files.filter(({ path }) => posix.basename(path).startsWith('.'));
  const ignored = new Set(findIgnoredInCheckout(folder, hidden));
  return files.filter(({ path }) => !ignored.has(path));
}

/**
 * Marks the ignored `files` in `folder`, so that an ordinary `git add` takes them. No content is
 * staged. A copied source needs this, since its own .gitignore may name files that it holds.
 */
export function trackIgnoredFiles(folder: string, files: readonly Entry[]): void {
  const ignored = findIgnoredInCheckout(folder, files);
  if (!ignored.length) return;
  const flags = ['--force', '--intent-to-add', '--pathspec-from-file=-', '--pathspec-file-nul'];
  const input = ignored.map((path) => `:(literal)${path}`).join('\0');
  tryGitSync(['add', ...flags], { cwd: folder, config: exactNames, input });
}

interface SourceOptions {
  leaveOut?: readonly string[];
  /** Files that count although git ignores them. */
  keep?: readonly string[];
  isInDataset?: boolean;
  /** A release's copy has lost its ignored files already, and need not be in git. */
  isFrozen?: boolean;
}

/** Reads a source folder without the untracked files that git ignores. */
export function readSourceFolder(
  root: string,
  file: string,
  { leaveOut = [], keep = [], isInDataset = false, isFrozen = false }: SourceOptions = {},
): Entry[] {
  const wanted = isFrozen
    ? undefined
    : withParentFolders([...listUnignored(root, isInDataset), ...keep]);
  return readTree(root, {
    file,
    limit: sizeLimits.source,
    skip: (path) =>
      /(^|\/)(\.git|\.DS_Store)$/.test(path) ||
      leaveOut.includes(path) ||
      wanted?.has(path) === false,
  });
}
