// Finds the code that `repo add` or `repo pin` was pointed at: a folder, a commit, a published
// release or an image.

import { realpathSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, join, relative } from 'node:path';
import type { Dataset } from '../dataset/dataset.js';
import type { Origin, RepoSpec } from '../dataset/schemas/repo.js';
import { readSourceFolder } from '../dataset/source-folder.js';
import { EnvironmentError, errorMessage, InputError } from '../platform/errors.js';
import type { Entry } from '../platform/file-tree.js';
import { listRemoteRefs, tryGit } from '../platform/git.js';
import { isWithin } from '../platform/locations.js';
import type { ProgressOptions } from '../platform/progress.js';
import { clip, tail } from '../platform/text.js';
import {
  fetchCommit,
  listLfsPointers,
  listSubmodules,
  readCommitFiles,
} from '../sandbox/git-source.js';
import { pinRelease, type WantedRelease } from '../sandbox/published-source.js';
import { findFolderTag, findRemoteTag, readFolderHistory, readHistory } from './history.js';

export interface CodeLocation {
  /** A folder, a git URL, pypi:NAME==VERSION, npm:NAME@VERSION or, with `imagePath`, the name of an image. */
  from: string;
  /** A commit's id, a branch, a tag or HEAD. */
  commit?: string;
  /** Where the code is inside the image. */
  imagePath?: string;
}

interface FoundCode {
  kind: 'path' | 'git' | 'release' | 'image';
  /** The `source` field for repo.yaml. */
  source: RepoSpec['source'];
  /** This is empty for an image, whose files are not read. */
  files: Entry[];
  origin?: Origin;
  tag?: string;
  /** The absolute path of the folder that was copied, if git knows its history. */
  checkout?: string;
}

const isFolder = (path: string) => statSync(path, { throwIfNoEntry: false })?.isDirectory();
const isGitUrl = (text: string) => /^([a-z][a-z+]*:\/\/|\w[\w.-]*@[\w.-]+:)\S/i.test(text);
const hasCredentials = (url: string) => /^https?:\/\/[^/]*@|^\w+:\/\/[^/]*:[^/]*@/i.test(url);

/** The version is optional, and npm also takes a tag such as `next`. */
const releasePatterns = {
  pypi: /^pypi:([A-Za-z0-9][\w.-]*)(?:==(\d[\w.!+-]*))?$/,
  npm: /^npm:((?:@\w[\w.-]*\/)?\w[\w.-]*)(?:@(\w[\w.+-]*))?$/,
};

function parseRelease(from: string): WantedRelease | undefined {
  const registry = (['pypi', 'npm'] as const).find((each) => from.startsWith(`${each}:`));
  if (!registry) return undefined;
  const [, name, version] = releasePatterns[registry].exec(from) ?? [];
  if (name) return { registry, name, version };
  const hint =
    'Write pypi:NAME==VERSION or npm:NAME@VERSION. Without a version, the newest is pinned.';
  throw new InputError({ message: `"${from}" names no single release`, hint });
}

/** A package's name, or the last part of a folder, URL or image name, without ".git" or the image's tag. */
export function suggestRepoName({ from, imagePath }: CodeLocation): string {
  const release = imagePath === undefined ? parseRelease(from) : undefined;
  if (release) return release.name.replace('@', '').replace('/', '-');
  const last =
    imagePath === undefined
      ? basename(isFolder(from) ? realpathSync(from) : from).replace(/^.*:|\.git$/g, '')
      : basename(from).replace(/[:@].*/, '');
  return last.replace(/[^\p{L}\p{N}_.-]+/gu, '-').replace(/^[.-]+|-+$/g, '');
}

/** `name` is that of the repository, since a local path is stored relative to its folder. */
export async function findCode(
  dataset: Dataset,
  name: string,
  { from, commit, imagePath, ...progress }: CodeLocation & ProgressOptions,
): Promise<FoundCode> {
  async function readCommit(url: string, storedUrl: string, id: string): Promise<FoundCode> {
    const remote = { url, commit: id };
    const { files, extras } = await readWholeCommit(remote, from, progress);
    const cwd = await fetchCommit(remote, from, progress);
    const tag = await findRemoteTag({ ...remote, cwd }, files, progress.signal).catch(
      (error: unknown) => reportUnreachable(url, error, progress),
    );
    const origin = await readHistory(cwd, id);
    return { kind: 'git', source: { git: storedUrl, commit: id, ...extras }, files, origin, tag };
  }

  if (imagePath !== undefined)
    return { kind: 'image', source: { image_path: imagePath }, files: [] };
  const wanted = parseRelease(from);
  if (wanted) {
    if (commit !== undefined) {
      throw new InputError({ message: `${from} has no commits`, hint: 'Leave out `--commit`.' });
    }
    const { release, date, files } = await pinRelease(wanted, progress);
    const { registry, name: project, ...pin } = release;
    const named = registry === 'pypi' ? { pypi: project } : { npm: project };
    return { kind: 'release', source: { ...named, ...pin, ...(date && { date }) }, files };
  }
  if (isFolder(from)) {
    if (commit === undefined) return readFolder(dataset, from, progress);
    const folder = realpathSync(from);
    const storedPath = relative(join(dataset.root, 'pairs', name), folder);
    if ((await parseRevision(folder, '--show-prefix')) !== '') {
      const hint = 'Name its top folder, or leave the commit out to take a snapshot.';
      throw new InputError({ file: folder, message: 'not the top of a git repository', hint });
    }
    return readCommit(folder, storedPath, await resolveCommit(folder, commit, folder));
  }
  if (!isGitUrl(from)) {
    const hint =
      'A published release is pypi:NAME or npm:NAME. For an image, say where its code is with `--image-path`.';
    throw new InputError({ message: `"${from}" is neither a folder nor a git URL`, hint });
  }
  if (hasCredentials(from)) {
    throw new InputError({
      message: 'the URL holds a user or a password, which repo.yaml would publish',
      hint: "Leave it out, and let git's credential helper give it.",
    });
  }
  if (commit === undefined) {
    const hint = "Add `--commit` with a commit's id, a branch, a tag or HEAD.";
    throw new InputError({ message: `${from} needs a commit to pin`, hint });
  }
  return readCommit(from, from, await resolveRemoteCommit(from, commit, progress));
}

/** What a project's files lack, by the field of `source` that brings it. */
const listMissing = {
  submodules: async (files: Entry[]) =>
    (await listSubmodules(files))
      .map(({ path }) => path)
      .filter((folder) => !files.some(({ path }) => path.startsWith(`${folder}/`))),
  lfs: (files: Entry[]) => listLfsPointers(files).map(({ entry }) => entry.path),
};
const extraNames = ['submodules', 'lfs'] as const;

const describeMissing = (extra: keyof typeof listMissing, paths: string[]): string =>
  `the content of these ${extra === 'lfs' ? 'LFS files' : extra} is left out: ${clip(paths.join(', '), 200)}`;

/** Submodules and LFS files that cannot be had are named and left out, since few tests need them. */
async function readWholeCommit(
  remote: { url: string; commit: string },
  label: string,
  progress: ProgressOptions,
) {
  let files = await readCommitFiles(remote, label, progress);
  const extras: { submodules?: boolean; lfs?: boolean } = {};
  for (const extra of extraNames) {
    const missing = await listMissing[extra](files);
    if (!missing.length) continue;
    try {
      files = await readCommitFiles({ ...remote, ...extras, [extra]: true }, label, progress);
      extras[extra] = true;
    } catch (error) {
      if (!(error instanceof InputError || error instanceof EnvironmentError)) throw error;
      const wayOut = `Then set \`source.${extra}: true\` in repo.yaml.`;
      progress.onNotice?.(`${describeMissing(extra, missing)}\n${error.message} ${wayOut}`);
    }
  }
  return { files, extras };
}

async function readFolder(
  { root }: Dataset,
  from: string,
  { onNotice }: ProgressOptions,
): Promise<FoundCode> {
  const folder = realpathSync(from);
  if (isWithin(folder, homedir()) || folder === root || folder === join(root, 'pairs')) {
    const message = 'this holds the pairs or the home folder, which no agent should see';
    throw new InputError({ file: from, message, hint: "Name the project's own folder." });
  }
  // The dataset may lie inside the project that it is about, and must not be copied along.
  const files = readSourceFolder(folder, from, { leaveOut: [relative(folder, root)] });
  if (!files.length) {
    const hint = 'Name a folder with code in it.';
    throw new InputError({ file: from, message: 'no files, or only ignored ones', hint });
  }
  for (const extra of extraNames) {
    const missing = await listMissing[extra](files);
    const wayOut = 'The folder lacks it. Fetch it there first, or use `--commit HEAD`.';
    if (missing.length) onNotice?.(`${describeMissing(extra, missing)}\n  ${wayOut}`);
  }
  const origin = await readFolderHistory(folder);
  return {
    kind: 'path',
    source: { path: 'source' },
    files,
    origin,
    tag: await findFolderTag(folder),
    checkout: origin && folder,
  };
}

async function parseRevision(cwd: string, ...args: string[]): Promise<string | undefined> {
  return (await tryGit(['rev-parse', ...args], { cwd, isolated: true }))?.toString().trim();
}

/** The full id of a commit in the repository at `folder`, which errors call `label`. */
async function resolveCommit(folder: string, revision: string, label: string): Promise<string> {
  const id = await parseRevision(folder, '--verify', '--end-of-options', `${revision}^{commit}`);
  if (!id) throw createRevisionError(label, revision);
  return id;
}

const createRevisionError = (label: string, revision: string) =>
  new InputError({
    message: `${label} has no commit, branch or tag "${revision}"`,
    hint: "Give a commit's id, a branch, a tag or HEAD.",
  });

function reportUnreachable(url: string, error: unknown, { signal }: ProgressOptions): never {
  signal?.throwIfAborted();
  const message = `cannot reach ${url}: ${tail(errorMessage(error), 4)}`;
  throw new EnvironmentError(message, 'Check the address, the network and your access.');
}

/** A branch or a tag can move, so only the full id of its commit is ever stored. */
async function resolveRemoteCommit(url: string, revision: string, progress: ProgressOptions) {
  if (/^([0-9a-f]{40}|[0-9a-f]{64})$/i.test(revision)) return revision.toLowerCase();
  progress.onStep?.(`asking ${url} for its branches and tags`);
  const refs = await listRemoteRefs(url, progress.signal).catch((error: unknown) =>
    reportUnreachable(url, error, progress),
  );
  for (const ref of [revision, `refs/tags/${revision}`, `refs/heads/${revision}`]) {
    // For an annotated tag, the ref that ends in ^{} names the commit.
    const id = refs.get(`${ref}^{}`) ?? refs.get(ref);
    if (id) return id;
  }
  const isShortId = /^[0-9a-f]{7,}$/i.test(revision);
  if (!isShortId) throw createRevisionError(url, revision);
  return resolveCommit(await fetchCommit({ url, commit: revision }, url, progress), revision, url);
}
