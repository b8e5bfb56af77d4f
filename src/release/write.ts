import { readFileSync } from 'node:fs';
import { isAbsolute, join, relative } from 'node:path';
import { stringify } from 'yaml';
import { requireConsent } from '../dataset/consent.js';
import { configFile, type Dataset } from '../dataset/dataset.js';
import { readPairFolder } from '../dataset/pair/folder.js';
import type { Pair } from '../dataset/pair/pair.js';
import type { Repo } from '../dataset/repo.js';
import { loadTaxonomy, taxonomyFolder } from '../dataset/taxonomy.js';
import { editYaml } from '../dataset/yaml/write.js';
import { fileEntry, type Entry } from '../platform/file-tree.js';
import { readText } from '../platform/text-file.js';
import { under } from '../sandbox/delta.js';
import { listPathReaches } from '../sandbox/reaches.js';

export const reposOf = (pairs: Pair[]): Repo[] => [
  ...new Map(pairs.map(({ repo }) => [repo.name, repo])).values(),
];

/** All that repo.yaml points to comes beside it. The content hash knows nothing of those paths. */
function repoFiles(dataset: Dataset, repo: Repo, home: string, canary: string): Entry[] {
  const { source, recipe, name, file } = repo;
  requireConsent(listPathReaches(repo));
  const isLocalClone = source.kind === 'git' && isAbsolute(source.url);
  const text = editYaml(readText(join(dataset.root, file), file, 'Restore it.'), {
    ...(source.kind === 'path' && { 'source.path': 'source' }),
    ...(isLocalClone && { 'source.git': relative(join(home, 'pairs', name), source.url) }),
    ...(recipe && { 'image.dockerfile': 'Dockerfile' }),
    ...(recipe?.context && { 'image.context': 'context' }),
  });
  return under(`pairs/${name}`, [
    fileEntry('repo.yaml', `# ${canary}\n${text}`),
    ...(source.kind === 'path' ? under('source', source.files) : []),
    ...(recipe ? [fileEntry('Dockerfile', recipe.dockerfile)] : []),
    ...under('context', recipe?.context ?? []),
  ]);
}

/** A dataset of these pairs alone, to stand at `home`. It names no agent, model or endpoint. */
export function frozenFiles(dataset: Dataset, pairs: Pair[], home: string, canary: string) {
  const { name, limits, policy } = dataset.config;
  const situations = [...loadTaxonomy(dataset).treatments].map(([id, treatment]) => {
    const path = `${treatment}/${id}.md`;
    return fileEntry(`taxonomy/${path}`, readFileSync(join(taxonomyFolder(dataset), path)));
  });
  return [
    fileEntry(configFile, stringify({ format: 1, name, limits, policy })),
    fileEntry('.gitattributes', '* -text\n'),
    ...situations,
    ...reposOf(pairs).flatMap((repo) => repoFiles(dataset, repo, home, canary)),
    ...pairs.flatMap(({ id, path }) => under(path, readPairFolder(dataset.root, id).files)),
  ];
}
