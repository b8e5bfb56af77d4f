// Reads a repository's source files, and fetches them first if they are a commit or a release.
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
import { readReleaseFiles } from './published-source.js';
import { listSourceReaches } from './reaches.js';

interface RemoteCommit {
  url: string;
  commit: string;
}

/** Returns a repository's files, or none if its code is already in its image. */
export async function readSourceFiles(repo: Repo, progress: ProgressOptions): Promise<Entry[]> {
  const { source, file } = repo;
  requireConsent(listSourceReaches(repo));
  if (source.kind === 'image') return [];
  if (source.kind === 'path') return source.files;
  if (source.kind === 'release') return source.files ?? readReleaseFiles(source, file, progress);
  return source.files ?? readCommitFiles(source, file, progress);
}

/**
 * Returns a commit's files byte for byte, whereas `git archive` would drop and rewrite some by
 * their attributes. Errors name `file` as their place.
 */
export async function readCommitFiles(
  remote: RemoteCommit,
  file: string,
  progress: ProgressOptions,
): Promise<Entry[]> {
  const options = { cwd: await fetchCommit(remote, file, progress), isolated: true };
  const tree = await runGit(['ls-tree', '-rlz', remote.commit], options);
  const blobs = splitNul(tree.toString()).flatMap((line) => {
    const [, mode, id = '', size, path] = /^(\d+) blob (\w+) +(\d+)\t(.*)$/s.exec(line) ?? [];
    const isSafe = path && !leavesFolder(path) && !isInGit(path.toLowerCase());
    return isSafe ? [{ mode, id, size: Number(size), path }] : [];
  });
  const bytes = blobs.reduce((sum, { size }) => sum + size, 0);
  refuseLarger(file, bytes, sizeLimits.source.bytes, 'Put the repository in an image.');

  const input = blobs.map(({ id }) => `${id}\n`).join('');
  const contents = splitBlobs(await runGit(['cat-file', '--batch'], { ...options, input }));
  return blobs.map(({ mode, path }, index) => {
    const content = contents[index] as Buffer;
    if (mode === '120000') return { path, type: 'symlink', mode: 0o777, content };
    return { path, type: 'file', mode: mode === '100755' ? 0o755 : 0o644, content };
  });
}

/** Fetches a commit into a bare repository in the cache, and returns that repository's folder. */
export async function fetchCommit(
  { url, commit }: RemoteCommit,
  file: string,
  { signal, onStep }: ProgressOptions,
): Promise<string> {
  const folder = cachePath('git', sha256(`${url}\n${commit}`).slice(0, 24));
  mkdirSync(folder, { recursive: true });
  // Git fetches only between repositories of one format, whatever the user's default is.
  const format = `--object-format=${commit.length === 64 ? 'sha256' : 'sha1'}`;
  await runGit(['init', '--bare', format], { cwd: folder, signal });
  const hasCommit = () => tryGit(['cat-file', '-t', `${commit}^{commit}`], { cwd: folder, signal });
  if (await hasCommit()) return folder;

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
  if (await hasCommit()) return folder;
  const hint = 'Pin a commit that one of its branches or tags holds.';
  throw new InputError({ file, message: `${url} has no commit ${commit}`, hint });
}
