import { existsSync, realpathSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { collectProblems, didYouMean, InputError } from '../platform/errors.js';
import { listSubfolders, type Entry } from '../platform/file-tree.js';
import { hashJson } from '../platform/hash.js';
import { isWithin } from '../platform/locations.js';
import { readText } from '../platform/text-file.js';
import { perDataset, releaseFile, type Dataset } from './dataset.js';
import { repoSchema, type RepoSpec } from './schemas/repo.js';
import { readSourceFolder } from './source-folder.js';
import type { FieldPath } from './validation.js';
import { parseYaml } from './yaml/read.js';

export type Source =
  | { kind: 'path'; files: Entry[] }
  /** A worker is sent the commit's files. */
  | { kind: 'git'; url: string; commit: string; files?: Entry[] }
  | { kind: 'image'; path: string };

export interface ImageRecipe {
  dockerfile: string;
  /** Unset when the build's context is the source. */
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
  /** The real paths outside pairs/ that repo.yaml names. Using them needs the user's consent. */
  outside: { field: string; path: string }[];
  /** Covers the pin, the image and the setup. */
  hash: string;
}

export const repoNames = (dataset: Dataset): string[] =>
  listSubfolders(join(dataset.root, 'pairs'));

const marksOfAPair = ['pair.md', 'card.md', 'oracle/run.sh'];

/** The folders of a repository that are pairs, whole or half-written. */
export const pairNames = (repoFolder: string): string[] =>
  listSubfolders(repoFolder).filter((name) =>
    marksOfAPair.some((mark) => existsSync(join(repoFolder, name, mark))),
  );

/** Keys and settings live there, and a dataset from a stranger must not be able to ask for them. */
function isPrivate(dataset: Dataset, path: string): boolean {
  if (isWithin(dataset.root, path)) return false;
  return isWithin(path, homedir()) || /^\.[^.]/.test(relative(homedir(), path));
}

function readRepo(dataset: Dataset, name: string): Repo {
  const names = repoNames(dataset);
  if (!names.includes(name)) {
    const hint = didYouMean(name, names, `The dataset has ${names.join(', ') || 'none'}.`);
    throw new InputError({ message: `unknown repository "${name}"`, hint });
  }
  const folder = realpathSync(join(dataset.root, 'pairs', name));
  const file = `pairs/${name}/repo.yaml`;
  const text = readText(join(dataset.root, file), file, 'Write one, with `source: {path: DIR}`.');
  const { data: spec, locate } = parseYaml(file, text, repoSchema);
  const refuse = (path: FieldPath, message: string, hint: string) =>
    new InputError(locate({ path, message, hint }));

  const pairsFolder = realpathSync(join(dataset.root, 'pairs'));
  const outside: Repo['outside'] = [];

  function existing(field: FieldPath, given: string, kind: 'file' | 'folder'): string {
    const path = resolve(folder, given);
    if (statSync(path, { throwIfNoEntry: false })?.isDirectory() !== (kind === 'folder')) {
      const hint = didYouMean(given, listSubfolders(folder), 'The path is relative to repo.yaml.');
      throw refuse(field, `no ${kind} "${given}"`, hint);
    }
    const real = realpathSync(path);
    const isHiddenFile = kind === 'file' && basename(real).startsWith('.');
    if (!isWithin(pairsFolder, real) || isHiddenFile) {
      outside.push({ field: field.join('.'), path: real });
    }
    if (!isPrivate(dataset, real)) return real;
    const message = `"${given}" is, holds or lies in a private part of the home folder`;
    throw refuse(field, message, 'Copy what is needed beside repo.yaml.');
  }

  function readSource(): Source {
    const { source } = spec;
    if ('git' in source) {
      const url = /^[^/]+:/.test(source.git) ? source.git : resolve(folder, source.git);
      return { kind: 'git', url, commit: source.commit.toLowerCase() };
    }
    if ('image_path' in source) {
      if (spec.image) return { kind: 'image', path: source.image_path.replace(/\/$/, '') };
      throw refuse(['source'], 'image_path needs an image', 'Add `image: {name: IMAGE}`.');
    }
    const files = readFolder(['source', 'path'], source.path, source.keep);
    const paths = new Set(files.map(({ path }) => path));
    const missing = source.keep?.find((path) => !paths.has(path));
    if (missing === undefined) return { kind: 'path', files };
    const hint = 'Git ignores it, so its author must commit it with `git add -f`.';
    throw refuse(['source', 'keep'], `the source has no file "${missing}"`, hint);
  }

  function readFolder(field: FieldPath, given: string, keep?: string[]): Entry[] {
    const path = existing(field, given, 'folder');
    // A build may use what lies beside repo.yaml, but never the answers.
    if (path === folder && field[0] === 'image') {
      return readSourceFolder(path, `pairs/${name}`, {
        leaveOut: [...pairNames(folder), 'repo.yaml'],
        isInDataset: true,
      });
    }
    const isInDataset = isWithin(pairsFolder, path);
    const isFrozen = isInDataset && existsSync(join(dataset.root, releaseFile));
    if (!isWithin(path, folder))
      return readSourceFolder(path, relative(dataset.root, path), { keep, isInDataset, isFrozen });
    const message = `"${given}" holds the pairs, so agents would see their answers`;
    throw refuse(field, message, 'Move the code to a folder of its own, such as source/.');
  }

  for (const [variable, value] of Object.entries(spec.env ?? {})) {
    // bwrap would take what follows one for an argument of its own.
    if (`${variable}${value}`.includes('\0'))
      throw refuse(['env', variable], 'env holds a NUL character', 'Remove it.');
    if (/^$|=/.test(variable))
      throw refuse(['env', variable], `"${variable}" cannot name a variable`, 'Write NAME: VALUE.');
  }

  const source = readSource();
  let recipe: ImageRecipe | undefined;
  if (spec.image && 'dockerfile' in spec.image) {
    const { dockerfile } = spec.image;
    const path = existing(['image', 'dockerfile'], dockerfile, 'file');
    const context =
      spec.image.context ?? (source.kind === 'image' ? dirname(dockerfile) : undefined);
    recipe = {
      dockerfile: readText(path, relative(dataset.root, path), 'Restore it.'),
      context: context === undefined ? undefined : readFolder(['image', 'context'], context),
    };
  }

  return withRepoHash({ name, root: dataset.root, file, spec, source, recipe, outside });
}

export function withRepoHash(repo: Omit<Repo, 'hash'>): Repo {
  const { source, recipe, spec } = repo;
  const pin = source.kind === 'git' ? source.commit : source;
  return {
    ...repo,
    hash: hashJson({ pin, image: recipe ?? spec.image, setup: spec.setup, env: spec.env }),
  };
}

export const loadRepo: (dataset: Dataset, name: string) => Repo = perDataset(readRepo);

/** Those of the named repositories that load. Whoever goes on to use a broken one reports it. */
export const loadableRepos = (dataset: Dataset, names = repoNames(dataset)): Repo[] =>
  names.flatMap((name) => collectProblems([], () => loadRepo(dataset, name)) ?? []);
