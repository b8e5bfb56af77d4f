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

/** The paths below `folder` that git does not ignore, with the folders that hold them. */
function findWantedPaths(folder: string, isInDataset: boolean): Set<string> {
  const inCheckout = listFiles(folder);
  // A dataset that came without git must have the same hashes whoever opens it.
  const options = isInDataset ? ['-c', 'core.excludesFile=/dev/null'] : [];
  // A checkout lists nothing when it ignores the whole folder, which was named on purpose.
  const files = inCheckout?.length ? inCheckout : listWithoutCheckout(folder, options);
  const paths = new Set<string>();
  for (const file of files.map((name) => name.replace(/\/$/, ''))) {
    for (let path = file; path !== '.'; path = posix.dirname(path)) paths.add(path);
    // Git lists a submodule or a checkout within a checkout by its folder alone.
    if (!existsSync(join(folder, file, '.git'))) continue;
    for (const path of findWantedPaths(join(folder, file), isInDataset)) {
      paths.add(`${file}/${path}`);
    }
  }
  return paths;
}

interface SourceOptions {
  leaveOut?: readonly string[];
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
  { leaveOut = [], isInDataset = false, isFrozen = false }: SourceOptions = {},
): Entry[] {
  const wanted = isFrozen ? undefined : findWantedPaths(root, isInDataset);
  return readTree(root, {
    file,
    limit: sizeLimits.source,
    skip: (path) =>
      /(^|\/)(\.git|\.DS_Store)$/.test(path) ||
      leaveOut.includes(path) ||
      wanted?.has(path) === false,
  });
}
