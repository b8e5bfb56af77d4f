import { mkdirSync } from 'node:fs';
import { requireConsent } from '../dataset/consent.js';
import type { Repo } from '../dataset/repo.js';
import { cachePath } from '../platform/cache.js';
import { EnvironmentError, errorMessage, InputError } from '../platform/errors.js';
import type { Entry } from '../platform/file-tree.js';
import { fetchRefs, runGit, splitBlobs, tryGit } from '../platform/git.js';
import { sha256 } from '../platform/hash.js';
import { leavesFolder } from '../platform/paths.js';
import type { ProgressOptions } from '../platform/progress.js';
import { refuseLarger, sizeLimits } from '../platform/text-file.js';
import { tail } from '../platform/text.js';
import { splitNul } from './commands.js';
import { isInGit } from './files.js';
import { listSourceReaches } from './reaches.js';

/** Brings a commit into a bare repository in the cache, and gives that repository's folder. */
export async function fetchCommit(
  { url, commit }: { url: string; commit: string },
  file: string,
  { signal, onStep }: ProgressOptions,
): Promise<string> {
  const folder = cachePath('git', sha256(`${url}\n${commit}`).slice(0, 24));
  mkdirSync(folder, { recursive: true });
  // Git fetches only between repositories of one format, whatever the user's default is.
  const format = `--object-format=${commit.length === 64 ? 'sha256' : 'sha1'}`;
  await runGit(['init', '--bare', format], { cwd: folder, signal });
  const isThere = () => tryGit(['cat-file', '-t', `${commit}^{commit}`], { cwd: folder, signal });
  if (await isThere()) return folder;

  onStep?.(`fetching ${url}`);
  try {
    // Most servers give out one commit by its full id. The rest, and short ids, need every branch.
    await fetchRefs(folder, url, ['--depth=200'], commit, signal).catch(() =>
      fetchRefs(folder, url, ['--tags'], '+refs/heads/*:refs/heads/*', signal),
    );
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
  const git = (args: string[], input?: string) =>
    runGit(args, { cwd: folder, input, isolated: true });
  const listing = splitNul((await git(['ls-tree', '-rlz', commit])).toString());
  const blobs = listing.flatMap((line) => {
    const [, mode, id, size, path] = /^(\d+) blob (\w+) +(\d+)\t(.*)$/s.exec(line) ?? [];
    const isSafe = path && !leavesFolder(path) && !isInGit(path.toLowerCase());
    return isSafe ? [{ mode, id, size: Number(size), path }] : [];
  });
  const bytes = blobs.reduce((sum, { size }) => sum + size, 0);
  refuseLarger(file, bytes, sizeLimits.source.bytes, 'Put the repository in an image.');

  const ids = blobs.map(({ id = '' }) => `${id}\n`).join('');
  const contents = splitBlobs(await git(['cat-file', '--batch'], ids));
  return blobs.map(({ mode, path }, index) => {
    const content = contents[index] as Buffer;
    if (mode === '120000') return { path, type: 'symlink', mode: 0o777, content };
    return { path, type: 'file', mode: mode === '100755' ? 0o755 : 0o644, content };
  });
}

/** The files of one commit at a URL. Errors name `file`. */
export const readCommitFiles = async (
  pin: { url: string; commit: string },
  file: string,
  progress: ProgressOptions,
): Promise<Entry[]> => readCommit(await fetchCommit(pin, file, progress), pin.commit, file);

/** The files of a repository whose source is not already in its image. */
export async function readSourceFiles(repo: Repo, progress: ProgressOptions): Promise<Entry[]> {
  const { source, file } = repo;
  requireConsent(listSourceReaches(repo));
  if (source.kind === 'image') return [];
  if (source.kind === 'path') return source.files;
  return source.files ?? readCommitFiles(source, file, progress);
}
