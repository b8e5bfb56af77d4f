import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Reach } from '../dataset/consent.js';
import { configFile, openDataset, releaseFile, type Dataset } from '../dataset/dataset.js';
import { loadPair, type Pair } from '../dataset/pair/pair.js';
import type { Repo } from '../dataset/repo.js';
import { toJson, writeFolderAtomic } from '../platform/atomic.js';
import { cachePath, memo } from '../platform/cache.js';
import { fileEntry, readTree, type Entry } from '../platform/file-tree.js';
import { hashJson } from '../platform/hash.js';
import { sizeLimits } from '../platform/text-file.js';
import { moveUnder, withFolders } from '../sandbox/files.js';
import { readSourceFiles } from '../sandbox/git-source.js';
import { writeEntries } from '../sandbox/local/files.js';
import { listRepoReaches } from '../sandbox/reaches.js';
import type { SandboxOptions } from '../sandbox/sandbox.js';
import type { ExecutionOptions } from '../sandbox/sandboxes.js';
import { packArchive, type Archive } from './archives.js';

/** The archives from which a worker makes a dataset of one repository, by their hashes. */
export interface JobInputs {
  settings: string;
  repo: string;
  pairs: string;
}

/** paranoia.yaml with only the entries that a command uses, and no comment. */
export const buildSettingsFile = ({ config, limits }: Dataset, entries: object): Entry =>
  fileEntry(configFile, toJson({ format: 1, name: config.name, limits, ...entries }));

/** Where a repository's files lie beside its repo.yaml, by the fields that name them. */
const places = { path: '.source', dockerfile: 'Dockerfile', context: '.context' };

/** A git source comes along too, since a worker may not reach it. */
async function repoFiles(repo: Repo, options: Pick<SandboxOptions, 'signal' | 'onStep'>) {
  const { spec, source, recipe, name } = repo;
  const image = recipe
    ? { dockerfile: places.dockerfile, context: recipe.context && places.context }
    : spec.image;
  const from = source.kind === 'path' ? { path: places.path } : spec.source;
  return moveUnder(`pairs/${name}`, [
    fileEntry('repo.yaml', toJson({ ...spec, source: from, image })),
    ...(recipe ? [fileEntry(places.dockerfile, recipe.dockerfile)] : []),
    ...moveUnder(places.context, recipe?.context ?? []),
    ...moveUnder(places.path, await readSourceFiles(repo, options)),
  ]);
}

/** Of a situation, a worker needs only its treatment. */
const pairFiles = ({ path, files, situation: { treatment, id } }: Pair): Entry[] => [
  ...moveUnder(path, files),
  fileEntry(`taxonomy/${treatment}/${id}.md`, `---\nname: ${JSON.stringify(id)}\n---\n`),
];

/**
 * What the coordinator's user must have trusted before these pairs travel: what packing reads, and
 * the builds that can send it on. The programs that bwrap shows are the workers' own.
 */
export function listQueueReaches(pairs: Pair[], { sandbox = 'docker' }: ExecutionOptions): Reach[] {
  const kinds = [sandbox].flat().filter((kind) => kind === 'docker');
  return [...new Set(pairs.map(({ repo }) => repo))].flatMap((repo) =>
    listRepoReaches(repo, kinds),
  );
}

/** Packs a command's pairs, each repository when it is first asked for. */
export function createInputPacker(
  settings: Entry[],
  pairs: Pair[],
  options: Pick<SandboxOptions, 'signal' | 'onStep'>,
) {
  const packed = new Map<Repo, Promise<{ inputs: JobInputs; archives: Archive[] }>>();
  const shared = packArchive(settings);
  return (repo: Repo) =>
    memo(packed, repo, async () => {
      const own = await packArchive(await repoFiles(repo, options));
      const its = await packArchive(pairs.filter((pair) => pair.repo === repo).flatMap(pairFiles));
      const common = await shared;
      const inputs = { settings: common.hash, repo: own.hash, pairs: its.hash };
      return { inputs, archives: [common, own, its] };
    });
}

/** A dataset in the cache, made of these archives. They are fetched only the first time. */
export async function unpackDataset(hashes: string[], unwrap: (hash: string) => Promise<Entry[]>) {
  const folder = cachePath('queue', hashJson(hashes).slice(0, 32));
  if (!existsSync(folder)) {
    await writeFolderAtomic(folder, async (draft) => {
      for (const hash of hashes) writeEntries(draft, withFolders(await unwrap(hash)));
      // As in a release, a source's .gitignore has had its say already.
      writeEntries(draft, [fileEntry(releaseFile, '')]);
    });
  }
  return openDataset(folder);
}

/** A pair of an unpacked dataset, which must be the very one that the command has. */
export function loadReceivedPair(dataset: Dataset, id: string, hash: string): Pair {
  const pair = loadPair(dataset, id);
  if (pair.hash !== hash) throw new Error(`${id} did not arrive as it was sent`);
  const { source, name, spec } = pair.repo;
  const named: Record<string, unknown> = { ...spec.source, ...spec.image };
  if (Object.entries(places).some(([field, own]) => (named[field] ?? own) !== own))
    throw new Error(`${name} names files that did not come with it`);
  if (source.kind === 'git') {
    const file = join(dataset.root, 'pairs', name, places.path);
    source.files ??= readTree(file, { file, limit: sizeLimits.source, skip: () => false });
  }
  return pair;
}
