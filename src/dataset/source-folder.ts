import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, posix } from 'node:path';
import { EnvironmentError } from './errors.js';
import { readTree, type Entry } from './file-tree.js';
import { sizeLimits } from './size-limits.js';

/** No program of the checkout's runs, and names are compared as they stand on the disk. */
const gitSettings = [
  'core.fsmonitor=false',
  'core.ignoreCase=false',
  'core.precomposeUnicode=false',
  'safe.directory=*',
].flatMap((setting) => ['-c', setting]);

/** The files that git tracks or would add, or undefined if `folder` is in no checkout. */
function listFiles(folder: string, options: string[] = []): string[] | undefined {
  // A git hook sets these for its own repository.
  const unset = { GIT_DIR: undefined, GIT_WORK_TREE: undefined, GIT_INDEX_FILE: undefined };
  const { status, stdout, error } = spawnSync(
    'git',
    [...gitSettings, ...options, 'ls-files', '-z', '--cached', '--others', '--exclude-standard'],
    { cwd: folder, env: { ...process.env, ...unset }, encoding: 'utf8', maxBuffer: Infinity },
  );
  if (error) throw new EnvironmentError(`git cannot be run: ${error.message}`, 'Install git.');
  return status === 0 ? stdout.split('\0').filter(Boolean) : undefined;
}

/** Lists a folder as if it were a new checkout of its own. */
function listWithoutCheckout(folder: string, options: string[]): string[] {
  const gitDir = mkdtempSync(join(tmpdir(), 'paranoia-git-'));
  try {
    for (const name of ['objects', 'refs']) mkdirSync(join(gitDir, name));
    writeFileSync(join(gitDir, 'HEAD'), 'ref: refs/heads/main\n');
    return listFiles(folder, [...options, `--git-dir=${gitDir}`, '--work-tree=.']) ?? [];
  } finally {
    rmSync(gitDir, { recursive: true });
  }
}

/** The files below `folder` that git does not ignore. */
function listWanted(folder: string, isInDataset: boolean): string[] {
  const inCheckout = listFiles(folder);
  // A dataset that came without git must have the same hashes whoever opens it.
  const options = isInDataset ? ['-c', 'core.excludesFile=/dev/null'] : [];
  // A checkout lists nothing when it ignores the whole folder, which was named on purpose.
  const files = inCheckout?.length ? inCheckout : listWithoutCheckout(folder, options);
  // Git lists a submodule or a checkout within a checkout by its folder alone.
  return files.flatMap((file) =>
    existsSync(join(folder, file, '.git'))
      ? listWanted(join(folder, file), isInDataset).map((path) => posix.join(file, path))
      : file,
  );
}

function withFolders(files: string[]): Set<string> {
  const paths = new Set<string>();
  for (const file of files) {
    for (let path = file; !paths.has(path); path = posix.dirname(path)) paths.add(path);
  }
  return paths;
}

/** Those of a snapshot's `files` that git ignores, now that they lie in the dataset's `folder`. */
export function findIgnored(folder: string, files: readonly Entry[]): string[] {
  const wanted = new Set(listWanted(folder, true));
  return files.map(({ path }) => path).filter((path) => !wanted.has(path));
}

interface SourceOptions {
  leaveOut?: readonly string[];
  /** Files that count although git ignores them. */
  keep?: readonly string[];
  isInDataset?: boolean;
  /** A release's copy has lost its ignored files already, and need not be in git. */
  isFrozen?: boolean;
}

/**
 * Reads a source folder as a clone would have it, without the untracked files that git ignores for
 * any reason. So a local .env or build folder changes no hash and reaches no sandbox.
 */
export function readSourceFolder(
  root: string,
  file: string,
  { leaveOut = [], keep = [], isInDataset = false, isFrozen = false }: SourceOptions = {},
): Entry[] {
  const wanted = isFrozen ? undefined : withFolders([...listWanted(root, isInDataset), ...keep]);
  return readTree(root, {
    file,
    limit: sizeLimits.source,
    skip: (path) =>
      /(^|\/)(\.git|\.DS_Store)$/.test(path) ||
      leaveOut.includes(path) ||
      wanted?.has(path) === false,
  });
}
