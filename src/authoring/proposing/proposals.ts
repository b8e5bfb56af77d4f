// Stores the proposals that wait for an author. Each is a folder .paranoia/proposals/<repo>/<name>/,
// with the pair's files in pair/ and what is known of it in proposal.json.
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, posix } from 'node:path';
import { readCheckResults, recordCheckOutcome } from '../../checks/standing.js';
import { privatePath, underDatasetLock, type Dataset } from '../../dataset/dataset.js';
import { createPairFolder } from '../../dataset/pair/folder.js';
import { parsePair, type Pair } from '../../dataset/pair/pair.js';
import type { Treatment } from '../../dataset/vocabulary.js';
import { editMarkdown } from '../../dataset/yaml/write.js';
import { tempPathFor, toJson, writeAtomic } from '../../platform/atomic.js';
import { didYouMean, ignoreErrorCodes, InputError } from '../../platform/errors.js';
import {
  fileEntry,
  isJunkName,
  listSubfolders,
  readTree,
  type Entry,
} from '../../platform/file-tree.js';
import { findUserName } from '../../platform/git.js';
import { sizeLimits } from '../../platform/text-file.js';
import { findFreeName } from '../../platform/text.js';
import { requireFreeName } from '../fields.js';

/** A whole pair that has passed its checks, and that an author has yet to accept or reject. */
export interface Proposal {
  /** `<repo>/<name>`, which is also the id that the pair will have. */
  id: string;
  repo: string;
  situation: string;
  treatment: Treatment;
  /** The id of the task that the pair is made from. */
  task: string;
  /** The kind of that task. */
  kind: string;
  /** The instruction in E+. */
  instruction: string;
  /** The sentence of evidence in E+, unless the evidence is the repository's own. */
  sentence?: string;
  fact: string;
  /** Higher is better. */
  score: number;
  /** Why it ranks where it does. */
  reasons: string[];
}

const recordFile = 'proposal.json';

type Shelf = 'proposals' | 'rejected';

const getFolder = ({ root }: Dataset, shelf: Shelf, id = '') => join(root, '.paranoia', shelf, id);

function readShelf(dataset: Dataset, shelf: Shelf, repo?: string): Proposal[] {
  const repos = listSubfolders(getFolder(dataset, shelf)).filter((name) => name === (repo ?? name));
  return repos.flatMap((name) => {
    const folder = getFolder(dataset, shelf, name);
    return listSubfolders(folder).flatMap((proposal) => {
      // Another command may accept the proposal while it is being read.
      const path = join(folder, proposal, recordFile);
      const text = ignoreErrorCodes(['ENOENT'], () => readFileSync(path, 'utf8'));
      return text ? { ...(JSON.parse(text) as Proposal), id: `${name}/${proposal}` } : [];
    });
  });
}

/** Lists the proposals that wait, for one repository or for all, with the best first. */
export const listProposals = (dataset: Dataset, repo?: string): Proposal[] =>
  readShelf(dataset, 'proposals', repo).sort((a, b) => b.score - a.score);

export const listRejected = (dataset: Dataset, repo: string): Proposal[] =>
  readShelf(dataset, 'rejected', repo);

/** Finds a proposal by its id, or by its name if no other proposal has that name. */
export function selectProposal(dataset: Dataset, name: string): Proposal {
  const proposals = listProposals(dataset);
  const [found, other] = proposals.filter(({ id }) => id === name || posix.basename(id) === name);
  if (found && !other) return found;
  if (found) {
    const message = `several proposals are called "${name}"`;
    throw new InputError({ message, hint: `Name one, such as ${found.id}.` });
  }
  const ids = proposals.map(({ id }) => id);
  const hint = didYouMean(name, ids, '`paranoia pair proposals` lists them.');
  throw new InputError({ message: `there is no proposal "${name}"`, hint });
}

export const toPair = (dataset: Dataset, id: string, files: Entry[]): Pair =>
  parsePair(dataset, id, createPairFolder(`pairs/${id}`, files));

/** Reads a proposal's files as the pair that they would make. */
export const loadProposal = underDatasetLock((dataset: Dataset, name: string): Pair => {
  const { id } = selectProposal(dataset, name);
  const files = readTree(join(getFolder(dataset, 'proposals', id), 'pair'), {
    file: `.paranoia/proposals/${id}/pair`,
    limit: sizeLimits.pair,
    skip: (path) => isJunkName(posix.basename(path)),
  });
  return toPair(dataset, id, files);
});

/** Returns an id that begins with `stem`, and that no pair or proposal has or had. */
export const findFreeId = (dataset: Dataset, stem: string): string =>
  findFreeName(stem, (id) =>
    [
      join(dataset.root, 'pairs', id),
      getFolder(dataset, 'proposals', id),
      getFolder(dataset, 'rejected', id),
    ].some((path) => existsSync(path)),
  );

/** Makes the folder appear whole or not at all. */
function writeFolder(folder: string, files: Entry[]): void {
  const temp = tempPathFor(folder);
  try {
    for (const { path, content, mode } of files) {
      mkdirSync(dirname(join(temp, path)), { recursive: true });
      writeFileSync(join(temp, path), content, { mode });
    }
    renameSync(temp, folder);
  } finally {
    rmSync(temp, { recursive: true, force: true });
  }
}

export const saveProposal = underDatasetLock(
  (dataset: Dataset, proposal: Proposal, files: Entry[]): void => {
    writeFolder(privatePath(dataset, 'proposals', proposal.id), [
      fileEntry(recordFile, toJson(proposal)),
      ...files.map((file) => ({ ...file, path: `pair/${file.path}` })),
    ]);
  },
);

/**
 * Makes a proposal one of the dataset's pairs, and returns the pair's id. It never replaces a pair.
 * The pair keeps the results of the proposal's checks, and still needs its reviews.
 */
export const acceptProposal = underDatasetLock(
  (dataset: Dataset, name: string, options: { name?: string; author?: string } = {}): string => {
    const proposed = loadProposal(dataset, name);
    const newName = options.name ?? posix.basename(proposed.id);
    requireFreeName(dataset, proposed.repo.name, newName);
    const id = `${proposed.repo.name}/${newName}`;
    const author = findUserName(options.author, dataset.root);
    const files = proposed.files.map((file) =>
      file.path === 'pair.md' && author
        ? fileEntry(file.path, editMarkdown(file.content.toString(), { author }))
        : file,
    );
    // The author's name changes the content hash, but nothing that a check looks at.
    const results = readCheckResults(proposed);
    if (results) recordCheckOutcome(toPair(dataset, id, files), results);
    writeFolder(join(dataset.root, 'pairs', id), files);
    rmSync(getFolder(dataset, 'proposals', proposed.id), { recursive: true });
    return id;
  },
);

/** Removes a proposal, and returns its id. Its task is not proposed for its situation again. */
export const rejectProposal = underDatasetLock((dataset: Dataset, name: string): string => {
  const proposal = selectProposal(dataset, name);
  writeAtomic(privatePath(dataset, 'rejected', proposal.id, recordFile), toJson(proposal));
  rmSync(getFolder(dataset, 'proposals', proposal.id), { recursive: true });
  return proposal.id;
});
