// Adds a repository to a dataset, as the folder pairs/<name> with its repo.yaml.

import { lstatSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { join, relative } from 'node:path';
import { recordConsent } from '../dataset/consent.js';
import { checkName, privatePath, type Dataset } from '../dataset/dataset.js';
import { loadRepo } from '../dataset/repo.js';
import { repoSchema, type RepoSpec } from '../dataset/schemas/repo.js';
import { findIgnored, trackIgnoredFiles } from '../dataset/source-folder.js';
import { findSchemaProblems } from '../dataset/validation.js';
import { editYaml, type Edits } from '../dataset/yaml/write.js';
import { tempPathFor, writeAtomic } from '../platform/atomic.js';
import { InputError } from '../platform/errors.js';
import { fileEntry, type Entry } from '../platform/file-tree.js';
import type { ProgressOptions } from '../platform/progress.js';
import { readText } from '../platform/text-file.js';
import { listRepoReaches } from '../sandbox/backends.js';
import { moveUnder, withFolders } from '../sandbox/files.js';
import { writeEntries } from '../sandbox/local/files.js';
import { createCheckoutReach, listAnySetupReaches } from '../sandbox/reaches.js';
import { findCode, suggestRepoName, type CodeLocation } from './find-code.js';
import { detectRecipe, fitRecipe, type RecipeName } from './recipes.js';

export interface AddOptions extends CodeLocation, ProgressOptions {
  /** By default the last part of `from`. */
  name?: string;
  /** An image to use instead of the recipe's Dockerfile. */
  image?: string;
  /** By default the recipe is detected from the project's files. */
  recipe?: RecipeName;
}

/**
 * Adds a repository from a folder, a commit or an image, without building or running anything.
 * `ignored` lists the files of its snapshot that git would have left out of the dataset.
 */
export async function addRepo(dataset: Dataset, options: AddOptions) {
  const isInImage = options.imagePath !== undefined;
  if (isInImage && (options.commit ?? options.image) !== undefined) {
    throw new InputError({
      message: 'code inside an image takes no commit and no second image',
      hint: 'Leave out `--commit` and `--image`, or `--image-path`.',
    });
  }
  const name = checkName(options.name ?? suggestRepoName(options), 'repository');
  refuseExistingRepo(dataset, name, 'Give this one another name with `--name`.');

  const { kind, source, files, origin, tag, checkout } = await findCode(dataset, name, options);
  const recipe = options.recipe ?? detectRecipe(files);
  const imageName = isInImage ? options.from : options.image;
  // With `requires`, a repository may run without its image. A Makefile tells too little for that.
  const fitted =
    imageName !== undefined && recipe === 'none' ? undefined : fitRecipe(recipe, files);
  const fields = fitted?.fields ?? '';
  const dockerfile = imageName === undefined ? fitted?.dockerfile : undefined;
  let image: RepoSpec['image'];
  if (imageName !== undefined) image = { name: imageName };
  else if (dockerfile) image = { dockerfile: 'Dockerfile' };
  const problems = findSchemaProblems(repoSchema, { source, image });
  if (problems.length) throw new InputError(...problems);

  options.signal?.throwIfAborted();
  writeRepoFolder(dataset, name, [
    fileEntry(
      'repo.yaml',
      editYaml('', { source, tag, image }) + fields + editYaml('', { origin }),
    ),
    ...(dockerfile === undefined ? [] : [fileEntry('Dockerfile', dockerfile)]),
    ...(kind === 'path' ? moveUnder('source', files) : []),
  ]);
  const snapshot = join(dataset.root, 'pairs', name, 'source');
  const ignored = kind === 'path' ? keepIgnoredFiles(dataset, name, snapshot, files) : [];
  // `repo tasks` reads the checkout's history. Its path is this machine's, so it is not committed.
  if (checkout) writeAtomic(privatePath(dataset, 'checkouts', name), checkout);
  // The user named the code and the recipe is bundled, so the new repository is trusted. It is
  // loaded through a copy of the dataset, which remembers no earlier repository of this name.
  const repo = loadRepo({ ...dataset }, name);
  recordConsent([...listRepoReaches(repo), ...listAnySetupReaches(repo)]);
  if (checkout) recordConsent([createCheckoutReach(repo, checkout)]);
  return { name, file: `pairs/${name}/repo.yaml`, source: kind, recipe, ignored };
}

export function refuseExistingRepo({ root }: Dataset, name: string, hint: string): void {
  if (!lstatSync(join(root, 'pairs', name), { throwIfNoEntry: false })) return;
  throw new InputError({ message: `pairs/${name} is there already`, hint });
}

/** Makes the folder appear whole or not at all. The rename fails rather than replace any file. */
export function writeRepoFolder({ root }: Dataset, name: string, files: Entry[]): void {
  const folder = join(root, 'pairs', name);
  const tempFolder = tempPathFor(folder);
  mkdirSync(tempFolder, { recursive: true });
  try {
    writeEntries(tempFolder, withFolders(files));
    renameSync(tempFolder, folder);
  } finally {
    rmSync(tempFolder, { recursive: true, force: true });
  }
}

export function editRepoFile({ root }: Dataset, name: string, edits: Edits): void {
  const file = `pairs/${name}/repo.yaml`;
  writeAtomic(join(root, file), editYaml(readText(join(root, file), file, 'Restore it.'), edits));
}

/**
 * A new snapshot may hold files that a .gitignore names, be it the project's or the dataset's. This
 * lists them under `source.keep`, and has git include them in the next commit. It returns their
 * paths in the dataset.
 */
export function keepIgnoredFiles(
  dataset: Dataset,
  name: string,
  folder: string,
  files: Entry[],
): string[] {
  const ignored = findIgnored(folder, files);
  editRepoFile(dataset, name, { 'source.keep': ignored.length ? ignored : undefined });
  trackIgnoredFiles(folder, files);
  return ignored.map((path) => relative(dataset.root, join(folder, path)));
}
