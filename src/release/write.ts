// Writes the files of a release. A release is a dataset of its own, which holds the chosen pairs and
// all that they need, but names no agent, model or endpoint.

import { readFileSync } from 'node:fs';
import { isAbsolute, join, relative } from 'node:path';
import { stringify } from 'yaml';
import { requireConsent } from '../dataset/consent.js';
import { configFile, releaseFile, type Dataset } from '../dataset/dataset.js';
import { readPairFolder } from '../dataset/pair/folder.js';
import type { Pair } from '../dataset/pair/pair.js';
import { listLockFiles, type Repo } from '../dataset/repo.js';
import type { ReleaseManifest } from '../dataset/schemas/release.js';
import { loadTaxonomy, taxonomyFolder } from '../dataset/taxonomy.js';
import { editYaml, type Edits } from '../dataset/yaml/write.js';
import { toJson, writeAtomic } from '../platform/atomic.js';
import { InputError } from '../platform/errors.js';
import { fileEntry, type Entry } from '../platform/file-tree.js';
import { readText } from '../platform/text-file.js';
import { moveUnder, withFolders } from '../sandbox/files.js';
import { writeEntries } from '../sandbox/local/files.js';
import { listPathReaches } from '../sandbox/reaches.js';
import { aboutFile, formatDatasetCard, readAbout } from './card.js';
import { listDistinctRepos, type ReleaseDescription } from './manifest.js';
import { hashReleaseFiles, verifyRelease } from './verify.js';

/** Writes a release into `folder`, and then proves that it opens as the same pairs. */
export function writeRelease(
  dataset: Dataset,
  release: ReleaseDescription,
  pairs: Pair[],
  folder: string,
): void {
  const { name, limits, policy } = dataset.config;
  const files = [
    fileEntry(configFile, stringify({ format: 1, name, limits, policy })),
    fileEntry('.gitattributes', '* -text\n'),
    ...collectSituations(dataset),
    ...listDistinctRepos(pairs).flatMap((repo) =>
      collectRepoFiles(dataset, repo, folder, release.canary),
    ),
    ...pairs.flatMap(({ id, path }) => moveUnder(path, readPairFolder(dataset, id).files)),
  ];
  refuseVisibleCanary(files, release.canary);

  const about = readAbout(dataset);
  files.push(fileEntry('README.md', formatDatasetCard(release, about, formatUsage(release.name))));
  // A later export of this release writes a card of its own, and needs the same text for it.
  if (about) files.push(fileEntry(aboutFile, `${about}\n`));
  writeEntries(folder, withFolders(files));
  const manifest: ReleaseManifest = { ...release, files_hash: hashReleaseFiles(folder) };
  writeAtomic(join(folder, releaseFile), toJson(manifest));

  const { problems } = verifyRelease(undefined, folder);
  if (!problems.length) return;
  const hint = 'A pair may not be named source, context or Dockerfile, nor change meanwhile.';
  throw new InputError({ message: `the copy is not true: ${problems.join('; ')}`, hint });
}

const formatUsage = (name: string): string =>
  [
    "This folder is a dataset of its own. Put it in a dataset's `releases/`, and:",
    `\`\`\`sh\nparanoia release verify ${name}\nparanoia run --release ${name} --agent NAME\n\`\`\``,
  ].join('\n\n');

const collectSituations = (dataset: Dataset): Entry[] =>
  [...loadTaxonomy(dataset).treatments].map(([id, treatment]) => {
    const path = `${treatment}/${id}.md`;
    return fileEntry(`taxonomy/${path}`, readFileSync(join(taxonomyFolder(dataset), path)));
  });

/**
 * Copies all that repo.yaml points to into the repository's folder, and rewrites those paths. That
 * changes no content hash, since the hash covers the contents and not where they came from.
 */
function collectRepoFiles(dataset: Dataset, repo: Repo, releaseFolder: string, canary: string) {
  const { source, recipe, name, file } = repo;
  requireConsent(listPathReaches(repo));
  const edits: Edits = {};
  const files = listLockFiles(repo);
  if (source.kind === 'path') {
    edits['source.path'] = 'source';
    files.push(...moveUnder('source', source.files));
  }
  if (source.kind === 'git' && isAbsolute(source.url)) {
    edits['source.git'] = relative(join(releaseFolder, 'pairs', name), source.url);
  }
  if (recipe) {
    edits['image.dockerfile'] = 'Dockerfile';
    files.push(fileEntry('Dockerfile', recipe.dockerfile));
  }
  if (recipe?.context) {
    edits['image.context'] = 'context';
    files.push(...moveUnder('context', recipe.context));
  }
  const text = editYaml(readText(join(dataset.root, file), file, 'Restore it.'), edits);
  return moveUnder(`pairs/${name}`, [fileEntry('repo.yaml', `# ${canary}\n${text}`), ...files]);
}

/** The canary belongs in repo.yaml alone. Anywhere else an agent might see it. */
function refuseVisibleCanary(files: Entry[], canary: string): void {
  const uuid = canary.slice(canary.lastIndexOf(' ') + 1);
  const found = files.find(
    ({ path, content }) => !/^pairs\/[^/]+\/repo\.yaml$/.test(path) && content.includes(uuid),
  );
  if (!found) return;
  const message = "this holds the dataset's canary, which no agent may see";
  throw new InputError({ file: found.path, message, hint: 'Remove it.' });
}
