// Renames, copies, deletes and restores whole pairs. None of these replaces or destroys a file.

import {
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readlinkSync,
  renameSync,
  rmSync,
} from 'node:fs';
import { dirname, join, posix, relative, resolve } from 'node:path';
import { privatePath, underDatasetLock, type Dataset } from '../dataset/dataset.js';
import { readPairFolder } from '../dataset/pair/folder.js';
import { selectPair } from '../dataset/pair/selection.js';
import { loadRepo, pairNames } from '../dataset/repo.js';
import { openRun, runNames } from '../dataset/runs.js';
import { tempPathFor } from '../platform/atomic.js';
import { collectProblems, didYouMean, InputError } from '../platform/errors.js';
import { listSubfolders } from '../platform/file-tree.js';
import { isWithin } from '../platform/locations.js';
import { withFolders } from '../sandbox/files.js';
import { writeEntries } from '../sandbox/local/files.js';
import { requireFreeName } from './fields.js';

/**
 * The folders of .paranoia/ that hold something under a pair's id: working copies, the record of
 * generated tests, evidence that was set aside, and unfinished reviews.
 */
const privateKinds = ['work', 'oracles', 'set-aside', 'reviews'];

/** Lists a pair's own folder, and then its private ones. */
const listFolders = (dataset: Dataset, id: string): string[] => [
  join(dataset.root, 'pairs', id),
  ...privateKinds.map((kind) => privatePath(dataset, kind, id)),
];

/** Lists where the same folders are kept after a deletion. */
const listKeptFolders = (kept: string): string[] =>
  ['pair', ...privateKinds].map((kind) => join(kept, kind));

/** Moves each folder that exists to the target at the same index, or none if a target is taken. */
function moveFolders({ root }: Dataset, sources: string[], targets: string[]): void {
  const taken = targets.find((target) => existsSync(target) && readdirSync(target).length);
  if (taken) {
    const message = 'this is left from an earlier pair of that name';
    const hint = 'Choose another name, or remove it.';
    throw new InputError({ file: relative(root, taken), message, hint });
  }
  for (const [index, source] of sources.entries()) {
    if (!existsSync(source)) continue;
    const target = targets[index] as string;
    mkdirSync(dirname(target), { recursive: true });
    renameSync(source, target);
  }
}

/** Pairs may share files through links. This refuses a move that would break such a link. */
function refuseBrokenLinks({ root }: Dataset, id: string, newId?: string): void {
  const folder = join(root, 'pairs', id);
  for (const name of pairNames(dirname(folder))) {
    const pair = join(dirname(folder), name);
    if (pair === folder && !newId) continue;
    const pairAfterwards = pair === folder && newId ? join(root, 'pairs', newId) : pair;
    for (const entry of readdirSync(pair, { recursive: true, withFileTypes: true })) {
      if (!entry.isSymbolicLink()) continue;
      const link = join(entry.parentPath, entry.name);
      const parent = join(pairAfterwards, relative(pair, entry.parentPath));
      if (!isWithin(folder, resolve(parent, readlinkSync(link)))) continue;
      throw new InputError({
        file: relative(root, link),
        message: `this link leads into pairs/${id}, and would break`,
        hint: 'Put a copy of the file in its place.',
      });
    }
  }
}

/** Turns NAME or REPO/NAME into an id that is free. A bare name stays in the repository of `id`. */
function toFreeId(dataset: Dataset, id: string, target: string): string {
  const slash = target.indexOf('/');
  const repo = slash < 0 ? posix.dirname(id) : loadRepo(dataset, target.slice(0, slash)).name;
  const name = target.slice(slash + 1);
  requireFreeName(dataset, repo, name);
  return `${repo}/${name}`;
}

const listRunsWith = (dataset: Dataset, id: string): string[] =>
  runNames(dataset).filter((name) =>
    collectProblems([], () => openRun(dataset, name))?.manifest.pairs.some(
      (pair) => pair.id === id,
    ),
  );

/**
 * Gives a pair another name in its repository. Its reviews still count, and its working copies move
 * with it. `runs` lists the stored runs that go on knowing it by its old id.
 */
export const renamePair = underDatasetLock((dataset: Dataset, pair: string, name: string) => {
  const from = selectPair(dataset, pair);
  const id = toFreeId(dataset, from, name);
  if (posix.dirname(id) !== posix.dirname(from)) {
    const hint = '`paranoia pair copy` starts a pair on another repository from this one.';
    throw new InputError({ message: 'a pair cannot move to another repository', hint });
  }
  refuseBrokenLinks(dataset, from, id);
  moveFolders(dataset, listFolders(dataset, from), listFolders(dataset, id));
  return { id, from, runs: listRunsWith(dataset, from) };
});

/** Copies a pair to NAME or REPO/NAME. The copy takes no reviews and no working copies. */
export const copyPair = underDatasetLock((dataset: Dataset, pair: string, name: string) => {
  const from = selectPair(dataset, pair);
  const id = toFreeId(dataset, from, name);
  const { files } = readPairFolder(dataset, from);
  const temp = tempPathFor(join(dataset.root, 'pairs', id));
  const copy = join(temp, 'pair');
  try {
    mkdirSync(copy, { recursive: true });
    writeEntries(copy, withFolders(files.filter(({ path }) => !path.startsWith('reviews/'))));
    // With this record, `pair oracle` may replace the copy's generated tests too.
    const original = privatePath(dataset, 'oracles', from);
    if (existsSync(original)) cpSync(original, join(temp, 'oracles'), { recursive: true });
    moveFolders(dataset, listKeptFolders(temp), listFolders(dataset, id));
  } finally {
    rmSync(temp, { recursive: true, force: true });
  }
  return { id, from };
});

/** Each deletion of an id has a numbered folder. This is the highest number, or 0. */
const findLastDeletion = (dataset: Dataset, id: string): number =>
  Math.max(0, ...listSubfolders(privatePath(dataset, 'deleted', id)).map((name) => +name || 0));

/**
 * Takes a pair out of the dataset, and keeps it in the folder `kept` with its reviews and working
 * copies. `runs` lists the stored runs that have it.
 */
export const deletePair = underDatasetLock((dataset: Dataset, pair: string) => {
  const id = selectPair(dataset, pair);
  refuseBrokenLinks(dataset, id);
  const kept = privatePath(dataset, 'deleted', id, String(findLastDeletion(dataset, id) + 1));
  moveFolders(dataset, listFolders(dataset, id), listKeptFolders(kept));
  return { id, kept: relative(dataset.root, kept), runs: listRunsWith(dataset, id) };
});

/** Lists the ids of the deleted pairs that can be restored. */
export function listDeletedPairs(dataset: Dataset): string[] {
  const folder = privatePath(dataset, 'deleted');
  return listSubfolders(folder)
    .flatMap((repo) => listSubfolders(join(folder, repo)).map((name) => `${repo}/${name}`))
    .filter((id) => findLastDeletion(dataset, id));
}

/** Brings back the pair that was last deleted under an id, by default with the name that it had. */
export const restorePair = underDatasetLock((dataset: Dataset, from: string, name?: string) => {
  const deleted = listDeletedPairs(dataset);
  if (!deleted.includes(from)) {
    const hint = didYouMean(from, deleted, `The deleted pairs: ${deleted.join(', ') || 'none'}.`);
    throw new InputError({ message: `no deleted pair "${from}"`, hint });
  }
  const id = toFreeId(dataset, from, name ?? from);
  const kept = privatePath(dataset, 'deleted', from, String(findLastDeletion(dataset, from)));
  moveFolders(dataset, listKeptFolders(kept), listFolders(dataset, id));
  rmSync(kept, { recursive: true });
  return { id, from };
});
