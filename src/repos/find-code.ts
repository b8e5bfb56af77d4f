import { realpathSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, join, relative } from 'node:path';
import type { Dataset } from '../dataset/dataset.js';
import type { Origin, RepoSpec } from '../dataset/schemas/repo.js';
import { readSourceFolder } from '../dataset/source-folder.js';
import { EnvironmentError, errorMessage, InputError } from '../platform/errors.js';
import type { Entry } from '../platform/file-tree.js';
import { listRemoteRefs } from '../platform/git.js';
import { isWithin } from '../platform/locations.js';
import type { ProgressOptions } from '../platform/progress.js';
import { tail } from '../platform/text.js';
import { fetchCommit, readCommitFiles } from '../sandbox/git-source.js';
import { checkoutHistory, gitIn } from './history.js';

const unknown = (where: string, revision: string) =>
  new InputError({
    message: `${where} has no commit, branch or tag "${revision}"`,
    hint: "Give a commit's id, a branch, a tag or HEAD.",
  });

const idOf = async (folder: string, revision: string): Promise<string> =>
  (await gitIn(folder, 'rev-parse', '--verify', '--end-of-options', `${revision}^{commit}`)).trim();

/** The full id of a commit of the git repository in `folder`. */
export async function pinInFolder(folder: string, revision: string): Promise<string> {
  const prefix = await gitIn(folder, 'rev-parse', '--show-prefix').catch(() => undefined);
  if (prefix?.trim() !== '') {
    const hint = 'Name its top folder, or leave the commit out to take a snapshot.';
    throw new InputError({ file: folder, message: 'not the top of a git repository', hint });
  }
  return idOf(folder, revision).catch(() => {
    throw unknown(folder, revision);
  });
}

async function remoteRefs(
  url: string,
  { signal, onStep }: ProgressOptions,
): Promise<Map<string, string>> {
  onStep?.(`asking ${url} for its branches and tags`);
  try {
    return await listRemoteRefs(url, signal);
  } catch (error) {
    signal?.throwIfAborted();
    const message = `cannot reach ${url}: ${tail(errorMessage(error), 4)}`;
    throw new EnvironmentError(message, 'Check the address, the network and your access.');
  }
}

/** The full id of a commit at `url`. A branch or a tag can move, so it is never stored. */
export async function pinAtUrl(
  url: string,
  revision: string,
  progress: ProgressOptions,
): Promise<string> {
  if (/^([0-9a-f]{40}|[0-9a-f]{64})$/i.test(revision)) return revision.toLowerCase();
  const refs = await remoteRefs(url, progress);
  const [id] = [revision, `refs/tags/${revision}`, `refs/heads/${revision}`].flatMap(
    (ref) => refs.get(`${ref}^{}`) ?? refs.get(ref) ?? [],
  );
  if (id) return id;
  if (!/^[0-9a-f]{7,}$/i.test(revision)) throw unknown(url, revision);
  return idOf(await fetchCommit({ url, commit: revision }, url, progress), revision);
}

export interface CodeLocation {
  /** A folder, a git URL or, with `imagePath`, the name of an image. */
  from: string;
  /** A commit's id, a branch, a tag or HEAD. */
  commit?: string;
  /** Where the code is inside the image. */
  imagePath?: string;
}

/** The code that `repo add` was pointed at. An image's files are not read. */
export interface Code {
  kind: 'path' | 'git' | 'image';
  source: RepoSpec['source'];
  files: Entry[];
  origin?: Origin;
}

const isFolder = (path: string) => statSync(path, { throwIfNoEntry: false })?.isDirectory();
const isUrl = (text: string) => /^([a-z][a-z+]*:\/\/|\w[\w.-]*@[\w.-]+:)\S/i.test(text);

export function defaultName({ from, imagePath }: CodeLocation): string {
  const last =
    imagePath === undefined
      ? basename(isFolder(from) ? realpathSync(from) : from).replace(/^.*:|\.git$/g, '')
      : basename(from).replace(/[:@].*/, '');
  return last.replace(/[^\p{L}\p{N}_.-]+/gu, '-').replace(/^[.-]+|-+$/g, '');
}

async function snapshot({ root }: Dataset, from: string): Promise<Code> {
  const folder = realpathSync(from);
  if (isWithin(folder, homedir()) || folder === root || folder === join(root, 'pairs')) {
    const message = 'this holds the pairs or the home folder, which no agent should see';
    throw new InputError({ file: from, message, hint: "Name the project's own folder." });
  }
  // A dataset may lie inside the project that it is about.
  const files = readSourceFolder(folder, from, { leaveOut: [relative(folder, root)] });
  if (!files.length) {
    const hint = 'Name a folder with code in it.';
    throw new InputError({ file: from, message: 'no files, or only ignored ones', hint });
  }
  return { kind: 'path', source: { path: 'source' }, files, origin: await checkoutHistory(folder) };
}

export async function findCode(
  dataset: Dataset,
  name: string,
  { from, commit, imagePath, ...progress }: CodeLocation & ProgressOptions,
): Promise<Code> {
  async function pinned(url: string, git: string, id: string): Promise<Code> {
    const files = await readCommitFiles({ url, commit: id }, from, progress);
    return { kind: 'git', source: { git, commit: id }, files };
  }

  if (imagePath !== undefined)
    return { kind: 'image', source: { image_path: imagePath }, files: [] };
  if (isFolder(from)) {
    if (commit === undefined) return snapshot(dataset, from);
    const folder = realpathSync(from);
    const way = relative(join(dataset.root, 'pairs', name), folder);
    return pinned(folder, way, await pinInFolder(folder, commit));
  }
  if (!isUrl(from)) {
    const hint = 'For an image, say where its code is with `--image-path`.';
    throw new InputError({ message: `"${from}" is neither a folder nor a git URL`, hint });
  }
  if (/^https?:\/\/[^/]*@|^\w+:\/\/[^/]*:[^/]*@/i.test(from)) {
    const message = 'the URL holds a user or a password, which repo.yaml would publish';
    throw new InputError({
      message,
      hint: "Leave it out, and let git's credential helper give it.",
    });
  }
  if (commit === undefined) {
    const hint = "Add `--commit` with a commit's id, a branch, a tag or HEAD.";
    throw new InputError({ message: `${from} needs a commit to pin`, hint });
  }
  return pinned(from, from, await pinAtUrl(from, commit, progress));
}
