import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { collectProblems, didYouMean, InputError } from '../platform/errors.js';
import { subfolders } from '../platform/file-tree.js';
import { openDataset, perDataset, type Dataset } from './dataset.js';
import { committedVersions } from './pair-history.js';
import { loadedPair, loadPair, type Pair } from './pair.js';
import { releaseSchema, type ReleaseManifest } from './schemas/release.js';
import { readStored } from './stored.js';
import { releaseFile } from './vocabulary.js';

export interface Release {
  manifest: ReleaseManifest;
  /** Its folder is a dataset of its own, with copies of the pairs. */
  frozen: Dataset;
}

export const releaseNames = ({ root }: Dataset): string[] =>
  subfolders(join(root, 'releases')).filter((name) =>
    existsSync(join(root, 'releases', name, releaseFile)),
  );

/** Opens a release by its name in a dataset, or by the path of its folder. */
export function openRelease(dataset: Dataset | undefined, nameOrPath: string): Release {
  for (const base of [...(dataset ? [join(dataset.root, 'releases')] : []), '.']) {
    const folder = resolve(base, nameOrPath);
    const manifest = readStored(join(folder, releaseFile), releaseSchema, 'Restore it.');
    if (manifest) return { manifest, frozen: openDataset(folder) };
  }
  const names = dataset ? releaseNames(dataset) : [];
  const wayOut = names.length ? `There are ${names.join(', ')}.` : '`paranoia release` makes one.';
  throw new InputError({
    message: `no release "${nameOrPath}"`,
    hint: didYouMean(nameOrPath, names, wayOut),
  });
}

/** Judges and annotators look for a run's pairs in the dataset, so its release must be there. */
export function ownRelease(dataset: Dataset, name: string): Release {
  const release = openRelease(dataset, name);
  if (releaseNames(dataset).includes(name)) return release;
  const hint = "Put its folder in this dataset's releases/, and give its name.";
  throw new InputError({ message: `"${name}" is not a name in releases/`, hint });
}

/** Those that open, the oldest first. */
export const releasesOf = perDataset((dataset): Release[] =>
  releaseNames(dataset)
    .flatMap((name) => collectProblems([], () => openRelease(dataset, name)) ?? [])
    .sort((a, b) => (a.manifest.created_at < b.manifest.created_at ? -1 : 1)),
);

/** A pair of a release, which must still be as it was frozen. */
export function releasedPair({ manifest, frozen }: Release, id: string): Pair {
  const pair = loadPair(frozen, id);
  if (manifest.pairs.some((each) => each.id === id && each.content_hash === pair.hash)) return pair;
  throw new InputError({
    message: `${id} is not as the release ${manifest.name} froze it`,
    hint: `\`paranoia release verify ${manifest.name}\` shows what has changed.`,
  });
}

/** The version of a pair with this content hash: today's, or one that a release or a commit keeps. */
export function findVersion(dataset: Dataset, id: string, hash: string): Pair | undefined {
  const { pair } = loadedPair(dataset, id);
  if (pair?.hash === hash) return pair;
  const released = releasesOf(dataset)
    .filter(({ manifest }) => manifest.pairs.some(({ content_hash }) => content_hash === hash))
    .map(({ frozen }) => loadedPair(frozen, id).pair)
    .find((kept) => kept?.hash === hash);
  return released ?? committedVersions(dataset, id).find((kept) => kept.hash === hash);
}
