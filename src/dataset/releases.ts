// Finds earlier versions of pairs: in the dataset's releases, and in its git history.
import { join, posix, resolve } from 'node:path';
import { collectProblems, didYouMean, InputError } from '../platform/errors.js';
import { byPath, fileEntry, isJunkName, listSubfoldersWith } from '../platform/file-tree.js';
import { splitBlobs, tryGitSync } from '../platform/git.js';
import { openDataset, perDataset, releaseFile, type Dataset } from './dataset.js';
import { createPairFolder } from './pair/folder.js';
import { loadPair, loadPairOnce, parsePair, type Pair } from './pair/pair.js';
import { releaseSchema, type ReleaseManifest } from './schemas/release.js';
import { readStored } from './stored.js';

export interface Release {
  manifest: ReleaseManifest;
  /** The release's folder, which is a dataset of its own with copies of the pairs. */
  frozen: Dataset;
}

/** Lists the names of a dataset's releases. */
export const releaseNames = ({ root }: Dataset): string[] =>
  listSubfoldersWith(join(root, 'releases'), releaseFile);

/** Opens a release by its name in a dataset, or by the path of its folder. */
export function openRelease(dataset: Dataset | undefined, nameOrPath: string): Release {
  for (const base of [...(dataset ? [join(dataset.root, 'releases')] : []), '.']) {
    const folder = resolve(base, nameOrPath);
    const manifest = readStored(join(folder, releaseFile), releaseSchema, 'Restore it.');
    if (manifest) return { manifest, frozen: openDataset(folder) };
  }
  const names = dataset ? releaseNames(dataset) : [];
  const hint = names.length ? `There are ${names.join(', ')}.` : '`paranoia release` makes one.';
  const message = `no release "${nameOrPath}"`;
  throw new InputError({ message, hint: didYouMean(nameOrPath, names, hint) });
}

/** Opens a release that must be in releases/, where judges and annotators look for a run's pairs. */
export function openOwnRelease(dataset: Dataset, name: string): Release {
  const release = openRelease(dataset, name);
  if (releaseNames(dataset).includes(name)) return release;
  const hint = "Put its folder in this dataset's releases/, and give its name.";
  throw new InputError({ message: `"${name}" is not a name in releases/`, hint });
}

/** Lists the releases that can be opened, the oldest first. */
export const listReleases = perDataset((dataset): Release[] =>
  releaseNames(dataset)
    .flatMap((name) => collectProblems([], () => openRelease(dataset, name)) ?? [])
    .sort((a, b) => (a.manifest.created_at < b.manifest.created_at ? -1 : 1)),
);

/** Loads a pair of a release, which must still be as it was frozen. */
export function loadReleasedPair({ manifest, frozen }: Release, id: string): Pair {
  const pair = loadPair(frozen, id);
  if (manifest.pairs.some((each) => each.id === id && each.content_hash === pair.hash)) return pair;
  throw new InputError({
    message: `${id} is not as the release ${manifest.name} froze it`,
    hint: `\`paranoia release verify ${manifest.name}\` shows what has changed.`,
  });
}

/** Returns nothing outside a repository, where a dataset has no history. */
const readGitOutput = (cwd: string, args: string[], input?: string): Buffer =>
  tryGitSync(args, { cwd, input }) ?? Buffer.alloc(0);

/** Reads the files of a folder at one commit, with paths relative to that folder. */
function readCommittedFiles(root: string, commit: string, folder: string) {
  const listing = readGitOutput(root, ['ls-tree', '-rz', commit, '--', `${folder}/`]).toString();
  const files = [...listing.matchAll(/100(644|755) blob (\w+)\t([^\0]+)\0/g)]
    .map(([, mode = '', id = '', path = '']) => ({ mode, id, path: posix.relative(folder, path) }))
    .filter(({ path }) => !path.split('/').some(isJunkName));
  const ids = files.map(({ id }) => `${id}\n`).join('');
  const blobs = splitBlobs(readGitOutput(root, ['cat-file', '--batch'], ids));
  return files.map(({ mode, path }, at) => fileEntry(path, blobs[at] ?? '', parseInt(mode, 8)));
}

/**
 * Lists the versions of a pair in the dataset's git history, the newest first. Each is read with
 * today's repo.yaml, so its content hash matches an old one only if the repository is unchanged.
 */
export const listCommittedVersions = perDataset((dataset, id): Pair[] => {
  const folder = `pairs/${id}`;
  const args = ['rev-list', '--all', '--max-count=50', '--', folder, `:(exclude)${folder}/reviews`];
  const commits = readGitOutput(dataset.root, args);
  return (commits.toString().match(/\w+/g) ?? []).flatMap((commit) => {
    const files = readCommittedFiles(dataset.root, commit, folder).sort(byPath);
    return collectProblems([], () => parsePair(dataset, id, createPairFolder(folder, files))) ?? [];
  });
});

/** Reads a pair as it was before it had further variants, if it has any. */
const loadWithoutFurther = perDataset((dataset, id): Pair | undefined => {
  const { pair } = loadPairOnce(dataset, id);
  if (!pair?.further.length) return undefined;
  const files = pair.files.filter(({ path }) => !path.startsWith('variants/'));
  return collectProblems([], () => parsePair(dataset, id, createPairFolder(pair.path, files)));
});

/** Finds the version of a pair with this content hash: in the dataset, a release or a commit. */
export function findVersion(dataset: Dataset, id: string, hash: string): Pair | undefined {
  const { pair } = loadPairOnce(dataset, id);
  if (pair?.hash === hash) return pair;
  const plain = loadWithoutFurther(dataset, id);
  if (plain?.hash === hash) return plain;
  const released = listReleases(dataset)
    .filter(({ manifest }) => manifest.pairs.some(({ content_hash }) => content_hash === hash))
    .map(({ frozen }) => loadPairOnce(frozen, id).pair)
    .find((kept) => kept?.hash === hash);
  return released ?? listCommittedVersions(dataset, id).find((kept) => kept.hash === hash);
}
