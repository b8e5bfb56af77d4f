import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, posix } from 'node:path';
import { EnvironmentError } from '../platform/errors.js';
import { readTree, type Entry } from '../platform/file-tree.js';
import { sizeLimits } from '../platform/text-file.js';

/** No program of the checkout's runs, and names are compared as they stand on the disk. */
const gitSettings = [
  'core.fsmonitor=false',
  'core.hooksPath=/dev/null',
  'core.ignoreCase=false',
  'core.precomposeUnicode=false',
  'safe.directory=*',
].flatMap((setting) => ['-c', setting]);

function runGit(folder: string, args: string[], input = '') {
  // A git hook sets these for its own repository.
  const unset = { GIT_DIR: undefined, GIT_WORK_TREE: undefined, GIT_INDEX_FILE: undefined };
  const env = { ...process.env, ...unset };
  const options = { cwd: folder, env, input, encoding: 'utf8', maxBuffer: Infinity } as const;
  const { status, stdout, error } = spawnSync('git', [...gitSettings, ...args], options);
  // Git may end before it has read its input.
  if (error && status === null)
    throw new EnvironmentError(`git cannot be run: ${error.message}`, 'Install git.');
  return { status, stdout };
}

/** The files that git tracks or would add, or undefined if `folder` is in no checkout. */
function listFiles(folder: string, options: string[] = []): string[] | undefined {
  const list = ['ls-files', '-z', '--cached', '--others', '--exclude-standard'];
  const { status, stdout } = runGit(folder, [...options, ...list]);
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

/** Those of `files` that git ignores in the dataset's `folder`. */
export function findIgnored(folder: string, files: readonly { path: string }[]): string[] {
  const wanted = new Set(listWanted(folder, true));
  return files.map(({ path }) => path).filter((path) => !wanted.has(path));
}

/** A folder that is in no checkout, or that its checkout ignores whole, has none. */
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
 * Has an ordinary `git add` take those of the `files` in `folder` that git would ignore. It stages
 * no content. A copied source needs this, since its own .gitignore may name files that it holds.
 */
export function trackIgnoredFiles(folder: string, files: readonly Entry[]): void {
  const ignored = findIgnoredInCheckout(folder, files);
  if (!ignored.length) return;
  const add = [
    'add',
    '--force',
    '--intent-to-add',
    '--pathspec-from-file=-',
    '--pathspec-file-nul',
  ];
  runGit(folder, ['--literal-pathspecs', ...add], ignored.join('\0'));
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
