// Reads a repository's repo.yaml, together with the source and the Dockerfile that it names.
import { existsSync, realpathSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { collectProblems, didYouMean, InputError } from '../platform/errors.js';
import {
  fileEntry,
  listSubfolders,
  listSubfoldersWith,
  type Entry,
} from '../platform/file-tree.js';
import { hashJson } from '../platform/hash.js';
import { isWithin } from '../platform/locations.js';
import { readText } from '../platform/text-file.js';
import { perDataset, type Dataset } from './dataset.js';
import { repoSchema, type RepoSpec } from './schemas/repo.js';
import { readSourceFolder } from './source-folder.js';
import type { FieldPath } from './validation.js';
import { parseYaml, type Parsed } from './yaml/read.js';

/** A release on a package index. Its code is fetched when it is needed, and never redistributed. */
export interface PublishedRelease {
  registry: 'pypi' | 'npm';
  name: string;
  version: string;
  sha256: string;
}

type Source =
  | { kind: 'path'; files: Entry[] }
  /** `files` is set on a worker, which is sent the commit's files instead of fetching them. */
  | {
      kind: 'git';
      url: string;
      commit: string;
      submodules?: boolean;
      lfs?: boolean;
      files?: Entry[];
    }
  | ({ kind: 'release'; files?: Entry[] } & PublishedRelease)
  | { kind: 'image'; path: string };

export interface ImageRecipe {
  dockerfile: string;
  /** The files of the build's context. Without them, the source is the context. */
  context?: Entry[];
}

export interface Repo {
  name: string;
  /** The folder of its dataset. */
  root: string;
  /** The path of repo.yaml in the dataset. */
  file: string;
  spec: RepoSpec;
  source: Source;
  recipe?: ImageRecipe;
  /** The text of repo.lock, with the versions that `setup` installs. */
  lock?: string;
  /** The real paths outside pairs/ that repo.yaml names. Using them needs the user's consent. */
  outside: { field: string; path: string }[];
  /** A hash of the source or its commit, the image, the setup, its lock and the environment. */
  hash: string;
}

/** Whether a repository is a published release, so that its pairs must hold none of its code. */
export const isPublishedRelease = ({ source }: Pick<Repo, 'source'>): boolean =>
  source.kind === 'release';

/** Writes a release as `repo add` takes it, such as pypi:rich==14.0.0. */
export function formatRelease({ registry, name, version }: Partial<PublishedRelease>): string {
  const separator = registry === 'pypi' ? '==' : '@';
  return `${registry}:${name}${version ? separator + version : ''}`;
}

export function toRelease(
  source: Extract<RepoSpec['source'], { sha256: string }>,
): PublishedRelease {
  const { version, sha256 } = source;
  return 'pypi' in source
    ? { registry: 'pypi', name: source.pypi, version, sha256 }
    : { registry: 'npm', name: source.npm, version, sha256 };
}

/** The date of a repository's release or commit. A history of another commit does not count. */
export function getSourceDate({ source, origin }: RepoSpec): string | undefined {
  if ('sha256' in source) return source.date;
  const isStale = 'git' in source && !origin?.commit.startsWith(source.commit.toLowerCase());
  return isStale ? undefined : origin?.date;
}

export const lockFile = 'repo.lock';

/** The tag of the workspace's commit. Without one, setuptools-scm would give a release version 0.1. */
export const getTag = ({ spec, source }: Pick<Repo, 'spec' | 'source'>): string | undefined =>
  spec.tag ?? (source.kind === 'release' ? `v${source.version}` : undefined);

export const repoNames = (dataset: Dataset): string[] =>
  listSubfolders(join(dataset.root, 'pairs'));

/** Lists the folders of a repository that are pairs, whole or half-written. */
export const pairNames = (repoFolder: string): string[] =>
  listSubfoldersWith(repoFolder, 'pair.md', 'card.md', 'oracle/run.sh');

/** Whether a path holds the home folder or lies in a hidden folder there, where keys are kept. */
function isPrivate(dataset: Dataset, path: string): boolean {
  if (isWithin(dataset.root, path)) return false;
  return isWithin(path, homedir()) || /^\.[^.]/.test(relative(homedir(), path));
}

/** Resolves and reads the paths in one repo.yaml, and notes those that lead out of pairs/. */
class RepoPaths {
  readonly outside: Repo['outside'] = [];
  readonly folder: string;
  private readonly pairsFolder: string;

  constructor(
    private readonly dataset: Dataset,
    private readonly name: string,
    private readonly locate: Parsed<RepoSpec>['locate'],
  ) {
    this.pairsFolder = realpathSync(join(dataset.root, 'pairs'));
    this.folder = realpathSync(join(this.pairsFolder, name));
  }

  refuse(path: FieldPath, message: string, hint: string): InputError {
    return new InputError(this.locate({ path, message, hint }));
  }

  readFile(field: FieldPath, given: string): string {
    const path = this.resolveExisting(field, given, 'file');
    return readText(path, relative(this.dataset.root, path), 'Restore it.');
  }

  readFolder(field: FieldPath, given: string, keep?: string[]): Entry[] {
    const { root } = this.dataset;
    const path = this.resolveExisting(field, given, 'folder');
    // A build may use what lies beside repo.yaml, but never the pairs, which hold the answers.
    if (path === this.folder && field[0] === 'image') {
      const leaveOut = [...pairNames(path), 'repo.yaml', lockFile];
      return readSourceFolder(path, `pairs/${this.name}`, { leaveOut, isInDataset: true });
    }
    if (isWithin(path, this.folder)) {
      const message = `"${given}" holds the pairs, so agents would see their answers`;
      throw this.refuse(field, message, 'Move the code to a folder of its own, such as source/.');
    }
    const isInDataset = isWithin(this.pairsFolder, path);
    const isFrozen = isInDataset && this.dataset.isFrozen;
    return readSourceFolder(path, relative(root, path), { keep, isInDataset, isFrozen });
  }

  private resolveExisting(field: FieldPath, given: string, kind: 'file' | 'folder'): string {
    const path = resolve(this.folder, given);
    if (statSync(path, { throwIfNoEntry: false })?.isDirectory() !== (kind === 'folder')) {
      const names = listSubfolders(this.folder);
      const hint = didYouMean(given, names, 'The path is relative to repo.yaml.');
      throw this.refuse(field, `no ${kind} "${given}"`, hint);
    }
    const real = realpathSync(path);
    if (isPrivate(this.dataset, real)) {
      const message = `"${given}" is, holds or lies in a private part of the home folder`;
      throw this.refuse(field, message, 'Copy what is needed beside repo.yaml.');
    }
    const isHiddenFile = kind === 'file' && basename(real).startsWith('.');
    if (!isWithin(this.pairsFolder, real) || isHiddenFile) {
      this.outside.push({ field: field.join('.'), path: real });
    }
    return real;
  }
}

function checkEnv({ env = {} }: RepoSpec, paths: RepoPaths): void {
  for (const [variable, value] of Object.entries(env)) {
    const field = ['env', variable];
    // bwrap would take the text after a NUL for an argument of its own.
    if (`${variable}${value}`.includes('\0')) {
      throw paths.refuse(field, 'env holds a NUL character', 'Remove it.');
    }
    if (variable === '' || variable.includes('=')) {
      throw paths.refuse(field, `"${variable}" cannot name a variable`, 'Write NAME: VALUE.');
    }
  }
}

function readSource({ source, image }: RepoSpec, paths: RepoPaths): Source {
  if ('git' in source) {
    const url = /^[^/]+:/.test(source.git) ? source.git : resolve(paths.folder, source.git);
    const { submodules, lfs } = source;
    return { kind: 'git', url, commit: source.commit.toLowerCase(), submodules, lfs };
  }
  if ('sha256' in source) return { kind: 'release', ...toRelease(source) };
  if ('image_path' in source) {
    if (image) return { kind: 'image', path: source.image_path.replace(/\/$/, '') };
    throw paths.refuse(['source'], 'image_path needs an image', 'Add `image: {name: IMAGE}`.');
  }
  const files = paths.readFolder(['source', 'path'], source.path, source.keep);
  const found = new Set(files.map(({ path }) => path));
  const missing = source.keep?.find((path) => !found.has(path));
  if (missing === undefined) return { kind: 'path', files };
  const hint = 'Git ignores it, so its author must commit it with `git add -f`.';
  throw paths.refuse(['source', 'keep'], `the source has no file "${missing}"`, hint);
}

function readImageRecipe({ source, image }: RepoSpec, paths: RepoPaths): ImageRecipe | undefined {
  if (!image || !('dockerfile' in image)) return undefined;
  // A source inside the image cannot be the build's context, so the Dockerfile's folder is.
  const context = image.context ?? ('image_path' in source ? dirname(image.dockerfile) : undefined);
  return {
    dockerfile: paths.readFile(['image', 'dockerfile'], image.dockerfile),
    context: context === undefined ? undefined : paths.readFolder(['image', 'context'], context),
  };
}

function readRepo(dataset: Dataset, name: string): Repo {
  const names = repoNames(dataset);
  if (!names.includes(name)) {
    const hint = didYouMean(name, names, `The dataset has ${names.join(', ') || 'none'}.`);
    throw new InputError({ message: `unknown repository "${name}"`, hint });
  }
  const { root } = dataset;
  const file = `pairs/${name}/repo.yaml`;
  const text = readText(join(root, file), file, 'Write one, with `source: {path: DIR}`.');
  const { data: spec, locate } = parseYaml(file, text, repoSchema);
  const paths = new RepoPaths(dataset, name, locate);
  checkEnv(spec, paths);
  const source = readSource(spec, paths);
  const recipe = readImageRecipe(spec, paths);
  const hasLock = existsSync(join(paths.folder, lockFile));
  const lock = hasLock ? paths.readFile([lockFile], lockFile) : undefined;
  return withRepoHash({ name, root, file, spec, source, recipe, lock, outside: paths.outside });
}

/** The lock as a file, for a copy of the repository's folder. */
export const listLockFiles = ({ lock }: Repo): Entry[] => (lock ? [fileEntry(lockFile, lock)] : []);

export function withRepoHash(repo: Omit<Repo, 'hash'>): Repo {
  const { source, recipe, spec, lock } = repo;
  let pin: unknown = source;
  if (source.kind === 'git') {
    const { commit, submodules = false, lfs = false } = source;
    pin = submodules || lfs ? { commit, submodules, lfs } : commit;
  }
  if (source.kind === 'release') pin = { sha256: source.sha256 };
  const hash = hashJson({
    pin,
    tag: getTag(repo),
    image: recipe ?? spec.image,
    setup: spec.setup,
    env: spec.env,
  });
  return { ...repo, hash: lock ? hashJson([hash, lock]) : hash };
}

export const loadRepo: (dataset: Dataset, name: string) => Repo = perDataset(readRepo);

/** Loads the named repositories and skips broken ones, which are reported when they are used. */
export const loadableRepos = (dataset: Dataset, names = repoNames(dataset)): Repo[] =>
  names.flatMap((name) => collectProblems([], () => loadRepo(dataset, name)) ?? []);
