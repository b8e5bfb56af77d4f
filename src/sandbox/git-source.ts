// Reads a repository's source files, and fetches them first if they are a commit or a release.
import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { isAbsolute, join, posix, resolve } from 'node:path';
import { requireConsent } from '../dataset/consent.js';
import type { Repo } from '../dataset/repo.js';
import { cachePath } from '../platform/cache.js';
import { EnvironmentError, errorMessage, InputError } from '../platform/errors.js';
import type { Entry } from '../platform/file-tree.js';
import { fetchLfsObjects, fetchRefs, runGit, splitBlobs, tryGit } from '../platform/git.js';
import { sha256 } from '../platform/hash.js';
import { leavesFolder } from '../platform/paths.js';
import type { ProgressOptions } from '../platform/progress.js';
import { refuseLarger, sizeLimits } from '../platform/text-file.js';
import { tail } from '../platform/text.js';
import { splitNul } from './commands.js';
import { findUnsafePath, isInGit, moveUnder } from './files.js';
import { readReleaseFiles } from './published-source.js';
import { listSourceReaches } from './reaches.js';

interface RemoteCommit {
  url: string;
  commit: string;
  submodules?: boolean;
  lfs?: boolean;
}

const submoduleMode = '160000';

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
  const listed = splitNul(tree.toString()).flatMap((line) => {
    const [, mode, id = '', size, path] = /^(\d+) \w+ (\w+) +(\S+)\t(.*)$/s.exec(line) ?? [];
    const isSafe = path && !leavesFolder(path) && !isInGit(path.toLowerCase());
    return isSafe ? [{ mode, id, size: Number(size), path }] : [];
  });
  const blobs = listed.filter(({ mode }) => mode !== submoduleMode);
  const bytes = blobs.reduce((sum, { size }) => sum + size, 0);
  refuseLarger(file, bytes, sizeLimits.source.bytes, 'Put the repository in an image.');

  const input = blobs.map(({ id }) => `${id}\n`).join('');
  const contents = splitBlobs(await runGit(['cat-file', '--batch'], { ...options, input }));
  const files = blobs.map(({ mode, path }, index): Entry => {
    const content = contents[index] as Buffer;
    if (mode === '120000') return { path, type: 'symlink', mode: 0o777, content };
    return { path, type: 'file', mode: mode === '100755' ? 0o755 : 0o644, content };
  });
  if (remote.lfs) await replaceLfsPointers(files, remote, file, progress);
  for (const { path, url } of remote.submodules ? await listSubmodules(files) : []) {
    const commit = listed.find((each) => each.path === path && each.mode === submoduleMode)?.id;
    if (!commit) continue;
    const submodule = { ...remote, url: await locateSubmodule(remote.url, path, url), commit };
    files.push(...moveUnder(path, await readCommitFiles(submodule, file, progress)));
  }
  const unsafe = findUnsafePath(files);
  if (unsafe === undefined) return files;
  const message = `the commit has ${JSON.stringify(unsafe)} below a file or a link`;
  throw new InputError({ file, message, hint: 'Pin a commit that git can check out.' });
}

/** Lists the submodules in a project's .gitmodules, less those that git itself would not fetch. */
export async function listSubmodules(files: Entry[]): Promise<{ path: string; url: string }[]> {
  const input = files.find(({ path }) => path === '.gitmodules')?.content;
  const args = ['config', '-z', '--no-includes', '--file', '-', '--list'];
  const listing = input && (await tryGit(args, { cwd: '/', input, isolated: true }));
  const lines = splitNul(listing?.toString() ?? '');
  const settings = new Map(lines.map((line) => line.split('\n') as [string, string]));
  return [...settings].flatMap(([key, path]) => {
    const read = (field: string) => settings.get(key.replace(/path$/, field));
    const url = key.endsWith('.path') && read('update') !== 'none' && read('url');
    return url ? [{ path, url }] : [];
  });
}

const isLocal = (url: string): boolean => url.startsWith('file:') || !/^[^/]+:/.test(url);

/** A local checkout may hold its submodule already. Otherwise the address is read as git reads it. */
async function locateSubmodule(parent: string, path: string, url: string): Promise<string> {
  if (isAbsolute(parent) && existsSync(join(parent, path, '.git'))) return join(parent, path);
  if (!/^\.\.?\//.test(url)) {
    if (isLocal(parent) || !isLocal(url)) return url;
    const message = `the submodule ${path} of ${parent} names a folder of this machine`;
    throw new InputError({ message, hint: 'Leave out `source.submodules`.' });
  }
  const origin =
    isAbsolute(parent) && (await tryGit(['config', 'remote.origin.url'], { cwd: parent }));
  const base = origin ? origin.toString().trim() : parent;
  const [, host, folder = ''] = /^(\w[\w+]*:\/\/[^/]*|[^/]+:)(.*)/.exec(base) ?? [];
  return host ? host + posix.join(folder, url) : resolve(parent, base, url);
}

/** Lists the files that stand in for content which Git LFS keeps. */
export function listLfsPointers(files: Entry[]) {
  const usesLfs = files.some(
    ({ path, content }) => path.endsWith('.gitattributes') && content.includes('filter=lfs'),
  );
  return (usesLfs ? files : []).flatMap((entry) => {
    const pointer = /^version \S+git-lfs\S+\noid sha256:([0-9a-f]{64})\nsize (\d+)\n$/;
    const [, hash, size] = pointer.exec(entry.content.toString('latin1', 0, 200)) ?? [];
    return hash ? [{ entry, hash, size: Number(size) }] : [];
  });
}

/** Takes each object from the cache or a local checkout, and asks Git LFS only for the rest. */
async function replaceLfsPointers(
  files: Entry[],
  remote: RemoteCommit,
  file: string,
  progress: ProgressOptions,
): Promise<void> {
  const { url, commit } = remote;
  const pointers = listLfsPointers(files);
  const bytes = pointers.reduce((sum, { size }) => sum + size, 0);
  refuseLarger(file, bytes, sizeLimits.source.bytes, 'Put the repository in an image.');
  const folder = await fetchCommit(remote, file, progress);
  const stores = isAbsolute(url) ? [folder, join(url, '.git')] : [folder];
  const findObject = (hash: string) =>
    stores
      .map((store) => join(store, 'lfs/objects', hash.slice(0, 2), hash.slice(2, 4), hash))
      .find((path) => existsSync(path));
  const createError = (reason: string) =>
    new EnvironmentError(
      `${file}: cannot fetch the LFS files of ${url}: ${reason}`,
      'Install git-lfs, and check the network and your access.',
    );
  if (!pointers.every(({ hash }) => findObject(hash))) {
    progress.onStep?.(`fetching the LFS files of ${url}`);
    await fetchLfsObjects(folder, url, commit, progress.signal).catch((error: unknown) => {
      progress.signal?.throwIfAborted();
      throw createError(tail(errorMessage(error), 4));
    });
  }
  for (const { entry, hash } of pointers) {
    const path = findObject(hash);
    if (path) entry.content = readFileSync(path);
    if (sha256(entry.content) !== hash) throw createError(`${entry.path} is missing or damaged`);
  }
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
