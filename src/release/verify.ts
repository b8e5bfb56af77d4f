// Proves that a release is as it was frozen, and opens the pairs that an export may pass on.

import { posix } from 'node:path';
import { releaseFile, type Dataset } from '../dataset/dataset.js';
import { hashPairs, tryLoadPair, type Pair } from '../dataset/pair/pair.js';
import { pairIds, selectPairs } from '../dataset/pair/selection.js';
import { loadReleasedPair, openRelease, type Release } from '../dataset/releases.js';
import type { ReleasedPair } from '../dataset/schemas/release.js';
import { formatProblem, InputError } from '../platform/errors.js';
import { isJunkName, readTree, type Entry } from '../platform/file-tree.js';
import { hashJson } from '../platform/hash.js';

export type Verification = ReturnType<typeof verifyRelease>;

/** Compares a release's files with its manifest. Nothing in the release is run. */
export function verifyRelease(dataset: Dataset | undefined, nameOrPath: string) {
  const { manifest, frozen } = openRelease(dataset, nameOrPath);
  const { name, hash, pairs } = manifest;
  const listed = new Set(pairs.map(({ id }) => id));
  const present = new Set(pairIds(frozen));
  const problems = pairs.flatMap((pair) =>
    present.has(pair.id) ? findPairProblems(frozen, pair) : [`${pair.id} is gone`],
  );
  for (const id of present) {
    if (!listed.has(id)) problems.push(`${id} is not in the manifest`);
  }
  if (hash !== hashPairs(pairs.map(({ id, content_hash }) => [id, content_hash]))) {
    problems.push("the manifest's pairs do not give its hash");
  }
  if (!problems.length && hashReleaseFiles(frozen.root) !== manifest.files_hash) {
    problems.push('the card, a review, a situation or a setting has changed');
  }
  return { name, hash, pairs: pairs.length, intact: !problems.length, problems };
}

function findPairProblems(frozen: Dataset, { id, content_hash, treatment }: ReleasedPair) {
  const { pair, problems } = tryLoadPair(frozen, id);
  if (!pair) return problems.map(formatProblem);
  if (pair.hash !== content_hash) return [`${id} or its repository has changed`];
  return pair.situation.treatment === treatment ? [] : [`the treatment of ${id} has changed`];
}

/** A release's own files, without the runs and reports that appear when it is used as a dataset. */
export const readReleaseFiles = (folder: string): Entry[] =>
  readTree(folder, {
    file: folder,
    limit: { files: Infinity, bytes: Infinity },
    skip: (path) =>
      /^(runs|reports|\.paranoia|\.git)$/.test(path) ||
      (isJunkName(posix.basename(path)) && !/^pairs\/[^/]+\/(source|context)\//.test(path)),
  });

export const hashReleaseFiles = (folder: string): string =>
  hashJson(
    readReleaseFiles(folder)
      .filter(({ path }) => path !== releaseFile)
      .map(({ path, content }) => [path, content]),
  );

/** Opens a release with its pairs, and refuses one that has changed since it was frozen. */
export function openIntactRelease(dataset: Dataset, name: string): Release & { pairs: Pair[] } {
  const { intact, problems } = verifyRelease(dataset, name);
  if (!intact) {
    const message = `${name} is not as it was frozen: ${problems.join('; ')}`;
    throw new InputError({ message, hint: 'Restore it, or freeze a new release.' });
  }
  const release = openRelease(dataset, name);
  const pairs = release.manifest.pairs.map(({ id }) => loadReleasedPair(release, id));
  return { ...release, pairs };
}

/** An export leaves nothing out unasked, so a single pair that does not load stops it. */
export function loadPairsToExport(dataset: Dataset, patterns?: string[]): Pair[] {
  const loaded = selectPairs(dataset, patterns).map((id) => tryLoadPair(dataset, id));
  if (!loaded.length) {
    const hint = '`paranoia pair new` starts one.';
    throw new InputError({ message: 'no pairs to export', hint });
  }
  const problems = loaded.flatMap((each) => each.problems ?? []);
  if (problems.length) {
    const hint = 'Mend that, name the other pairs with --pair, or export a --release.';
    throw new InputError(...problems, { message: 'nothing was exported', hint });
  }
  return loaded.flatMap(({ pair }) => pair ?? []);
}
