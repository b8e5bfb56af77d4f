// A worker has no copy of the dataset. For each repository, the coordinator packs a small dataset
// with just what the jobs need, and the worker unpacks it into its cache.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Reach } from '../dataset/consent.js';
import { configFile, openDataset, type Dataset } from '../dataset/dataset.js';
import { loadPair, type Pair } from '../dataset/pair/pair.js';
import { listLockFiles, type Repo } from '../dataset/repo.js';
import { toJson, writeFolderAtomic } from '../platform/atomic.js';
import { cachePath, memo } from '../platform/cache.js';
import { uniqueBy } from '../platform/collections.js';
import { fileEntry, readTree, type Entry } from '../platform/file-tree.js';
import { hashJson } from '../platform/hash.js';
import type { ProgressOptions } from '../platform/progress.js';
import { sizeLimits } from '../platform/text-file.js';
import { chooseBackends, listRepoReaches, type BackendOptions } from '../sandbox/backends.js';
import { moveUnder, withFolders } from '../sandbox/files.js';
import { readSourceFiles } from '../sandbox/git-source.js';
import { writeEntries } from '../sandbox/local/files.js';
import { packArchive, type Archive } from './archives.js';

/** The hashes of the three archives from which a worker makes a dataset of one repository. */
export interface JobInputs {
  settings: string;
  repo: string;
  pairs: string;
}

/** Where a packed repository's files lie beside its repo.yaml, by the fields that name them. */
const packedPaths = { path: '.source', dockerfile: 'Dockerfile', context: '.context' };

/** Builds a paranoia.yaml with only the `entries` that a command uses, and without comments. */
export const buildSettingsFile = ({ config, limits }: Dataset, entries: object): Entry =>
  fileEntry(configFile, toJson({ format: 1, name: config.name, limits, ...entries }));

/**
 * Lists what the coordinator's user must consent to before these pairs are sent: what packing reads,
 * and the builds that could send it on. The programs that bwrap shows are the workers' own concern.
 */
export function listQueueReaches(pairs: Pair[], options: BackendOptions): Reach[] {
  const backends = chooseBackends(options).filter(({ name }) => name !== 'bwrap');
  const repos = new Set(pairs.map(({ repo }) => repo));
  return [...repos].flatMap((repo) => listRepoReaches(repo, backends));
}

/**
 * Returns a function that packs one repository and its pairs, once, when it is first asked to. A
 * further variant that was edited after its run is judged by an earlier version than the rest of its
 * pair. One dataset cannot hold both, so any second version is packed alone.
 */
export function createInputPacker(settingsFiles: Entry[], pairs: Pair[], options: ProgressOptions) {
  const packed = new Map<Repo | Pair, Promise<{ inputs: JobInputs; archives: Archive[] }>>();
  const packingSettings = packArchive(settingsFiles);
  return (repo: Repo, wanted?: Pair) => {
    const usual = uniqueBy(
      pairs.filter((pair) => pair.repo === repo),
      ({ id }) => id,
    );
    const other = usual.some(({ id, hash }) => id === wanted?.id && hash === wanted.hash)
      ? undefined
      : wanted;
    return memo(packed, other ?? repo, async () => {
      const repoArchive = await packArchive(await listRepoFiles(repo, options));
      const pairsArchive = await packArchive((other ? [other] : usual).flatMap(listPairFiles));
      const settings = await packingSettings;
      return {
        inputs: { settings: settings.hash, repo: repoArchive.hash, pairs: pairsArchive.hash },
        archives: [settings, repoArchive, pairsArchive],
      };
    });
  };
}

/** The files of a commit or a release are packed too, since a worker may be unable to fetch them. */
async function listRepoFiles(repo: Repo, options: ProgressOptions): Promise<Entry[]> {
  const { spec, recipe } = repo;
  const image = recipe
    ? { dockerfile: packedPaths.dockerfile, context: recipe.context && packedPaths.context }
    : spec.image;
  const source = repo.source.kind === 'path' ? { path: packedPaths.path } : spec.source;
  return moveUnder(`pairs/${repo.name}`, [
    fileEntry('repo.yaml', toJson({ ...spec, source, image })),
    ...listLockFiles(repo),
    ...(recipe ? [fileEntry(packedPaths.dockerfile, recipe.dockerfile)] : []),
    ...moveUnder(packedPaths.context, recipe?.context ?? []),
    ...moveUnder(packedPaths.path, await readSourceFiles(repo, options)),
  ]);
}

/** Of the pair's situation, a worker needs only the id and the treatment. */
const listPairFiles = ({ path, files, situation: { treatment, id } }: Pair): Entry[] => [
  ...moveUnder(path, files),
  fileEntry(`taxonomy/${treatment}/${id}.md`, `---\nname: ${JSON.stringify(id)}\n---\n`),
];

/** Opens the dataset that these archives make up. They are downloaded only the first time. */
export async function unpackDataset(
  hashes: string[],
  download: (hash: string) => Promise<Entry[]>,
): Promise<Dataset> {
  const folder = cachePath('queue', hashJson(hashes).slice(0, 32));
  if (!existsSync(folder)) {
    await writeFolderAtomic(folder, async (draft) => {
      for (const hash of hashes) writeEntries(draft, withFolders(await download(hash)));
    });
  }
  return { ...openDataset(folder), isFrozen: true };
}

/** Loads a pair of an unpacked dataset, and throws unless it is exactly the coordinator's pair. */
export function loadReceivedPair(dataset: Dataset, id: string, hash: string): Pair {
  const pair = loadPair(dataset, id);
  if (pair.hash !== hash) throw new Error(`${id} did not arrive as it was sent`);
  const { source, name, spec } = pair.repo;
  const named: Record<string, unknown> = { ...spec.source, ...spec.image };
  if (Object.entries(packedPaths).some(([field, path]) => (named[field] ?? path) !== path)) {
    throw new Error(`${name} names files that did not come with it`);
  }
  if (source.kind === 'git' || source.kind === 'release') {
    const file = join(dataset.root, 'pairs', name, packedPaths.path);
    source.files ??= readTree(file, { file, limit: sizeLimits.source, skip: () => false });
  }
  return pair;
}
