import { posix } from 'node:path';
import { releaseFile, type Dataset } from '../dataset/dataset.js';
import { hashPairs, tryLoadPair, type Pair } from '../dataset/pair/pair.js';
import { pairIds, selectPairs } from '../dataset/pair/selection.js';
import { loadReleasedPair, openRelease } from '../dataset/releases.js';
import { formatProblem, InputError } from '../platform/errors.js';
import { isJunkName, readTree, type Entry } from '../platform/file-tree.js';
import { hashJson } from '../platform/hash.js';

/** A release's own files, less what using it as a dataset leaves in it. */
export const releaseFiles = (folder: string): Entry[] =>
  readTree(folder, {
    file: folder,
    limit: { files: Infinity, bytes: Infinity },
    skip: (path) =>
      /^(runs|reports|\.paranoia|\.git)$/.test(path) ||
      (isJunkName(posix.basename(path)) && !/^pairs\/[^/]+\/(source|context)\//.test(path)),
  });

export const filesHash = (folder: string): string =>
  hashJson(
    releaseFiles(folder).flatMap(({ path, content }) =>
      path === releaseFile ? [] : [[path, content]],
    ),
  );

export interface Verification {
  name: string;
  hash: string;
  pairs: number;
  intact: boolean;
  problems: string[];
}

/** Holds a release's files against its manifest. It runs nothing of the release's. */
export function verifyRelease(dataset: Dataset | undefined, nameOrPath: string): Verification {
  const { manifest, frozen } = openRelease(dataset, nameOrPath);
  const { name, hash, pairs } = manifest;
  const listed = new Set(pairs.map(({ id }) => id));
  const present = new Set(pairIds(frozen));
  const problems = [
    ...pairs.flatMap(({ id, content_hash, treatment }) => {
      if (!present.has(id)) return `${id} is gone`;
      const { pair, problems: own } = tryLoadPair(frozen, id);
      if (!pair) return own.map(formatProblem);
      if (pair.hash !== content_hash) return `${id} or its repository has changed`;
      return pair.situation.treatment === treatment ? [] : `the treatment of ${id} has changed`;
    }),
    ...[...present].flatMap((id) => (listed.has(id) ? [] : `${id} is not in the manifest`)),
  ];
  if (hash !== hashPairs(pairs.map(({ id, content_hash }) => [id, content_hash])))
    problems.push("the manifest's pairs do not give its hash");
  if (!problems.length && filesHash(frozen.root) !== manifest.files_hash)
    problems.push('the card, a review, a situation or a setting has changed');
  return { name, hash, pairs: pairs.length, intact: !problems.length, problems };
}

/** Opens a release for an export, which must not pass on one that was changed. */
export function intactRelease(dataset: Dataset, name: string) {
  const { intact, problems } = verifyRelease(dataset, name);
  if (!intact) {
    const message = `${name} is not as it was frozen: ${problems.join('; ')}`;
    throw new InputError({ message, hint: 'Restore it, or freeze a new release.' });
  }
  const release = openRelease(dataset, name);
  return {
    ...release,
    pairs: release.manifest.pairs.map(({ id }) => loadReleasedPair(release, id)),
  };
}

/** An export leaves nothing out unasked, so one pair that does not load stops it. */
export function pairsToExport(dataset: Dataset, patterns?: string[]): Pair[] {
  const loaded = selectPairs(dataset, patterns).map((id) => tryLoadPair(dataset, id));
  if (!loaded.length) {
    const hint = '`paranoia pair new` starts one.';
    throw new InputError({ message: 'no pairs to export', hint });
  }
  const problems = loaded.flatMap((each) => each.problems ?? []);
  if (!problems.length) return loaded.flatMap(({ pair }) => pair ?? []);
  const hint = 'Mend that, name the other pairs with --pair, or export a --release.';
  throw new InputError(...problems, { message: 'nothing was exported', hint });
}
