import { lstatSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { join, relative } from 'node:path';
import { recordConsent } from '../dataset/consent.js';
import { checkName, type Dataset } from '../dataset/dataset.js';
import { loadRepo } from '../dataset/repo.js';
import { repoSchema } from '../dataset/schemas/repo.js';
import { findIgnored, trackIgnoredFiles } from '../dataset/source-folder.js';
import { findSchemaProblems } from '../dataset/validation.js';
import { editYaml } from '../dataset/yaml/write.js';
import { tempPathFor, writeAtomic } from '../platform/atomic.js';
import { InputError } from '../platform/errors.js';
import { fileEntry, type Entry } from '../platform/file-tree.js';
import type { ProgressOptions } from '../platform/progress.js';
import { readText } from '../platform/text-file.js';
import { under, withFolders } from '../sandbox/delta.js';
import { writeEntries } from '../sandbox/local/files.js';
import { listRepoReaches } from '../sandbox/reaches.js';
import { defaultName, findCode, type Code, type CodeLocation } from './find-code.js';
import { detectRecipe, fitRecipe, projectOf, type RecipeName } from './recipes.js';

export function refuseTaken({ root }: Dataset, name: string, hint: string): void {
  if (!lstatSync(join(root, 'pairs', name), { throwIfNoEntry: false })) return;
  throw new InputError({ message: `pairs/${name} is there already`, hint });
}

/**
 * A project may track files that its .gitignore names, and the dataset's git may ignore others.
 * This lists such files of a new snapshot under `source.keep`, and has git take them in the next commit.
 * It returns their paths in the dataset.
 */
export function keepIgnoredFiles({ root }: Dataset, name: string, folder: string, files: Entry[]) {
  const file = `pairs/${name}/repo.yaml`;
  const keep = findIgnored(folder, files);
  const text = readText(join(root, file), file, 'Restore it.');
  writeAtomic(join(root, file), editYaml(text, { 'source.keep': keep.length ? keep : undefined }));
  trackIgnoredFiles(folder, files);
  return keep.map((path) => relative(root, join(folder, path)));
}

/** Makes a repository's folder appear whole or not at all. A rename replaces none that has files. */
export function writeRepo({ root }: Dataset, name: string, files: Entry[]): void {
  const folder = join(root, 'pairs', name);
  const draft = tempPathFor(folder);
  mkdirSync(draft, { recursive: true });
  try {
    writeEntries(draft, withFolders(files));
    renameSync(draft, folder);
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
}

export interface AddOptions extends CodeLocation, ProgressOptions {
  /** By default the last part of `from`. */
  name?: string;
  /** An image to use instead of the recipe's Dockerfile. */
  image?: string;
  /** Detected by default. */
  recipe?: RecipeName;
}

export interface AddedRepo {
  name: string;
  /** The path of its repo.yaml in the dataset. */
  file: string;
  source: Code['kind'];
  recipe: RecipeName;
  /** The files of the snapshot that git would have ignored in the dataset. */
  ignored: string[];
}

/**
 * Makes pairs/<name> from a folder, a commit or an image. It builds and runs nothing.
 * The user named the code and the recipe is ours, so what the new repository reaches is trusted.
 */
export async function addRepo(dataset: Dataset, options: AddOptions): Promise<AddedRepo> {
  const inImage = options.imagePath !== undefined;
  if (inImage && (options.commit ?? options.image) !== undefined) {
    const message = 'code inside an image takes no commit and no second image';
    throw new InputError({
      message,
      hint: 'Leave out `--commit` and `--image`, or `--image-path`.',
    });
  }
  const name = checkName(options.name ?? defaultName(options), 'repository');
  refuseTaken(dataset, name, 'Give this one another name with `--name`.');

  const { kind, source, files, origin } = await findCode(dataset, name, options);
  const project = projectOf(files);
  const recipe = options.recipe ?? detectRecipe(project);
  const named = inImage ? options.from : options.image;
  // Any `requires` lets a repository run without its image, and a Makefile tells too little for that.
  const { fields, dockerfile } =
    recipe === 'none' && named ? { fields: '' } : fitRecipe(recipe, project);
  const builds = named === undefined && dockerfile !== undefined;
  const image = builds
    ? { dockerfile: 'Dockerfile' }
    : named === undefined
      ? named
      : { name: named };
  const problems = findSchemaProblems(repoSchema, { source, image });
  if (problems.length) throw new InputError(...problems);

  options.signal?.throwIfAborted();
  writeRepo(dataset, name, [
    fileEntry('repo.yaml', editYaml('', { source, image }) + fields + editYaml('', { origin })),
    ...(builds ? [fileEntry('Dockerfile', dockerfile)] : []),
    ...(kind === 'path' ? under('source', files) : []),
  ]);
  const snapshot = join(dataset.root, 'pairs', name, 'source');
  const ignored = kind === 'path' ? keepIgnoredFiles(dataset, name, snapshot, files) : [];
  // A copy of the dataset has no memory of an earlier repository of this name.
  recordConsent(listRepoReaches(loadRepo({ ...dataset }, name)));
  return { name, file: `pairs/${name}/repo.yaml`, source: kind, recipe, ignored };
}
