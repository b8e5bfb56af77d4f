import { mkdirSync } from 'node:fs';
import type { Repo } from '../dataset/repo.js';
import { requireConsent } from '../dataset/trust.js';
import { EnvironmentError, errorMessage, InputError } from '../platform/errors.js';
import type { Entry } from '../platform/file-tree.js';
import { sha256 } from '../platform/hash.js';
import { cachePath } from '../platform/locations.js';
import { escapes } from '../platform/paths.js';
import { runProgram } from '../platform/programs.js';
import { refuseLarger, sizeLimits } from '../platform/text-file.js';
import { tail } from '../platform/text.js';
import { splitNul } from './commands.js';
import { isInGit } from './delta.js';
import { listSourceReaches } from './reaches.js';
import type { StepOptions } from './sandbox.js';

/** Brings a commit into a bare repository in the cache, and gives that repository's folder. */
export async function fetchCommit(
  { url, commit }: { url: string; commit: string },
  file: string,
  { signal, onStep }: StepOptions,
): Promise<string> {
  const { simpleGit, remoteUrl } = await import('simple-git');
  const folder = cachePath('git', sha256(`${url}\n${commit}`).slice(0, 24));
  mkdirSync(folder, { recursive: true });
  const git = simpleGit({ baseDir: folder, abort: signal, unsafe: { recommended: true } });
  // Git fetches only between repositories of one format, whatever the user's default is.
  await git.init(true, [`--object-format=${commit.length === 64 ? 'sha256' : 'sha1'}`]);
  const succeeds = (task: Promise<unknown>) =>
    task.then(
      () => true,
      () => false,
    );
  const isThere = () => succeeds(git.catFile(['-t', `${commit}^{commit}`]));
  if (await isThere()) return folder;

  onStep?.(`fetching ${url}`);
  try {
    // Most servers give out one commit by its full id. The rest, and short ids, need every branch.
    if (!(await succeeds(git.cmd`fetch --depth=200 ${remoteUrl(url)} ${commit}`))) {
      await git.cmd`fetch --tags ${remoteUrl(url)} +refs/heads/*:refs/heads/*`;
    }
  } catch (error) {
    signal?.throwIfAborted();
    const message = `${file}: cannot fetch ${url}: ${tail(errorMessage(error), 4)}`;
    throw new EnvironmentError(message, 'Check the address, the network and your access.');
  }
  if (await isThere()) return folder;
  const hint = 'Pin a commit that one of its branches or tags holds.';
  throw new InputError({ file, message: `${url} has no commit ${commit}`, hint });
}

/** A commit's files, byte for byte. `git archive` would drop and rewrite some by their attributes. */
async function readCommit(folder: string, commit: string, file: string): Promise<Entry[]> {
  const git = (args: string[], stdin?: string[]) =>
    runProgram(['git', `--git-dir=${folder}`, ...args], stdin);
  const listing = splitNul((await git(['ls-tree', '-rlz', commit])).toString());
  const blobs = listing.flatMap((line) => {
    const [, mode, id, size, path] = /^(\d+) blob (\w+) +(\d+)\t(.*)$/s.exec(line) ?? [];
    const isSafe = path && !escapes(path) && !isInGit(path.toLowerCase());
    return isSafe ? [{ mode, id, size: Number(size), path }] : [];
  });
  const bytes = blobs.reduce((sum, { size }) => sum + size, 0);
  refuseLarger(file, bytes, sizeLimits.source.bytes, 'Put the repository in an image.');

  const batch = await git(
    ['cat-file', '--batch'],
    blobs.map(({ id = '' }) => `${id}\n`),
  );
  let end = -1;
  return blobs.map(({ mode, size, path }) => {
    const start = batch.indexOf('\n', end + 1) + 1;
    const content = batch.subarray(start, (end = start + size));
    if (mode === '120000') return { path, type: 'symlink', mode: 0o777, content };
    return { path, type: 'file', mode: mode === '100755' ? 0o755 : 0o644, content };
  });
}

/** The files of one commit at a URL. Errors name `file`. */
export const readCommitFiles = async (
  pin: { url: string; commit: string },
  file: string,
  progress: StepOptions,
): Promise<Entry[]> => readCommit(await fetchCommit(pin, file, progress), pin.commit, file);

/** The files of a repository whose source is not already in its image. */
export async function readSourceFiles(repo: Repo, progress: StepOptions): Promise<Entry[]> {
  const { source, file } = repo;
  requireConsent(listSourceReaches(repo));
  if (source.kind === 'image') return [];
  if (source.kind === 'path') return source.files;
  return source.files ?? readCommitFiles(source, file, progress);
}
