// A repository's pin is the commit, snapshot or image that its pairs are written on. Moving the pin
// means rebasing every patch of those pairs, which is done in a scratch checkout.

import { existsSync, mkdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { recordConsent, requireConsent } from '../../dataset/consent.js';
import { privatePath, withDatasetLock, type Dataset } from '../../dataset/dataset.js';
import { readPairFolder } from '../../dataset/pair/folder.js';
import {
  formatRelease,
  loadRepo,
  pairNames,
  toRelease,
  withRepoHash,
  type Repo,
} from '../../dataset/repo.js';
import type { Edits } from '../../dataset/yaml/write.js';
import { errorMessage, InputError } from '../../platform/errors.js';
import type { Entry } from '../../platform/file-tree.js';
import { hashJson } from '../../platform/hash.js';
import { isWithin } from '../../platform/locations.js';
import { pickProgress, type ProgressOptions } from '../../platform/progress.js';
import { findFreeName } from '../../platform/text.js';
import { editRepoFile, keepIgnoredFiles } from '../../repos/add.js';
import { findCode } from '../../repos/find-code.js';
import { readBaseFiles } from '../../repos/repos.js';
import { describeSetUpFailure, saveRecipe, tryRecipes } from '../../repos/set-up.js';
import { listRepoReaches } from '../../sandbox/backends.js';
import { splitNul } from '../../sandbox/commands.js';
import { withFolders } from '../../sandbox/files.js';
import { writeEntries } from '../../sandbox/local/files.js';
import { Sandboxes, type ExecutionOptions } from '../../sandbox/sandboxes.js';
import { withScratch } from '../../sandbox/scratch.js';
import {
  findPartBelow,
  listPatchedParts,
  readSavedPatch,
  toPatchPath,
  writePairFile,
  type Part,
} from '../parts.js';
import { Checkout } from './checkout.js';

export interface Rebased {
  file: string;
  id: string;
  part: Part;
  status: 'unchanged' | 'rebased' | 'conflict';
  /** The paths in conflict, or the reason why the patch could not be applied. */
  conflicts: string[];
}

/**
 * Moves a repository's pin to another commit, folder or image, and rebases its pairs' patches by
 * three-way merge. A patch in conflict stays as it is. The lock and the baseline are made again.
 * Nothing is written until all are worked out.
 */
export async function movePin(
  dataset: Dataset,
  name: string,
  to: string,
  options: ExecutionOptions = {},
): Promise<Rebased[]> {
  const repo = loadRepo(dataset, name);
  requireConsent(listRepoReaches(repo));
  const hashBefore = hashPinAndPatches(dataset, repo);
  const { changes, edits, snapshot } = await planMove(dataset, repo, to, options);
  let moved = withRepoHash({ ...repo, ...changes, lock: undefined });
  // The user named the new pin themselves, and has already trusted the other settings.
  recordConsent(listRepoReaches(moved));
  if (repo.lock ?? repo.spec.baseline) {
    const { repo: locked, failure } = await tryRecipes(dataset, moved, options);
    if (failure) {
      const message = `it cannot be set up at the new pin, so nothing was written: ${describeSetUpFailure({ ...failure, hint: '' })}`;
      throw new InputError({
        file: repo.file,
        message,
        hint: 'Mend `setup` or `test`, and try again.',
      });
    }
    moved = locked;
  }

  const results = await withScratch(async (scratch) => {
    const checkout = await Checkout.create(scratch);
    const commitPin = async (version: Repo, message: string) =>
      checkout.commitTree(await readBaseFiles(version, new Sandboxes(dataset, options)), message);
    const pins = {
      before: await commitPin(repo, 'The old pin'),
      after: await commitPin(moved, 'The new pin'),
    };
    const rebased = [];
    for (const id of listRepoPairs(dataset, repo)) {
      options.signal?.throwIfAborted();
      options.onStep?.(`rebasing ${id}`);
      rebased.push(...(await rebasePair(dataset, id, checkout, pins)));
    }
    return rebased;
  });

  return withDatasetLock(dataset, () => {
    if (hashPinAndPatches(dataset, repo) !== hashBefore) {
      const message = 'the pin or a patch was changed while the patches were being rebased';
      throw new InputError({ file: repo.file, message, hint: 'Nothing was written. Try again.' });
    }
    if (snapshot) replaceSnapshot(dataset, name, snapshot.folder, snapshot.files);
    editRepoFile(dataset, name, edits);
    saveRecipe(dataset, repo, moved);
    // A dataset remembers the repositories that it has read, and a copy of it does not.
    recordConsent(listRepoReaches(loadRepo({ ...dataset }, name)));
    return results.map(({ file, id, part, status, conflicts, newPatch }) => {
      if (newPatch) writePairFile(dataset, id, toPatchPath(part), newPatch);
      return { file, id, part, status, conflicts };
    });
  });
}

const listRepoPairs = ({ root }: Dataset, { name }: Repo): string[] =>
  pairNames(join(root, 'pairs', name)).map((pair) => `${name}/${pair}`);

/** A hash of all that moving a pin replaces, to notice an edit that is made in the meantime. */
function hashPinAndPatches(dataset: Dataset, repo: Repo): string {
  const patches = listRepoPairs(dataset, repo).flatMap((id) => {
    const folder = readPairFolder(dataset, id);
    return listPatchedParts(folder).map((part) => [id, part, readSavedPatch(folder, part)]);
  });
  return hashJson([readFileSync(join(dataset.root, repo.file)), patches]);
}

interface PinMove {
  /** How the loaded repository differs at the new pin. */
  changes: Partial<Repo>;
  /** The edits to repo.yaml. */
  edits: Edits;
  /** The new files for a snapshot that the dataset holds. */
  snapshot?: { folder: string; files: Entry[] };
}

async function planMove(
  dataset: Dataset,
  repo: Repo,
  to: string,
  progress: ProgressOptions,
): Promise<PinMove> {
  const { name, file, spec, source } = repo;
  if (source.kind === 'image') {
    if (repo.recipe) {
      const hint =
        'Change the Dockerfile; `paranoia check` then names each patch that no longer applies.';
      throw new InputError({ file, message: 'its Dockerfile is its pin', hint });
    }
    return { changes: { spec: { ...spec, image: { name: to } } }, edits: { 'image.name': to } };
  }

  if (source.kind === 'release') {
    const from = to.includes(':') ? to : formatRelease({ ...source, version: to });
    const { source: pinned } = await findCode(dataset, name, { ...pickProgress(progress), from });
    if ('sha256' in pinned) {
      return {
        changes: { source: { ...source, ...toRelease(pinned) } },
        edits: { source: pinned },
      };
    }
    throw new InputError({ file, message: `"${to}" is no release`, hint: 'Give a version.' });
  }

  const location = source.kind === 'git' ? { from: source.url, commit: to } : { from: to };
  const code = await findCode(dataset, name, { ...pickProgress(progress), ...location });
  const { files, origin, tag } = code;
  if (source.kind === 'git' && 'commit' in code.source) {
    const { commit, submodules, lfs } = code.source;
    return {
      changes: { source: { ...source, commit, submodules, lfs }, spec: { ...spec, tag } },
      edits: {
        'source.commit': commit,
        'source.submodules': submodules,
        'source.lfs': lfs,
        tag,
        origin,
      },
    };
  }

  if (code.kind !== 'path') {
    throw new InputError({ file, message: `"${to}" is no folder`, hint: 'Give a folder.' });
  }
  const changes: Partial<Repo> = { source: { kind: 'path', files }, spec: { ...spec, tag } };
  const repoFolder = join(dataset.root, 'pairs', name);
  const folder = resolve(repoFolder, 'path' in spec.source ? spec.source.path : '');
  if (isWithin(repoFolder, folder))
    return { changes, edits: { tag, origin }, snapshot: { folder, files } };
  // A source folder elsewhere belongs to someone else, so only the path to it is changed.
  return { changes, edits: { tag, origin, 'source.path': relative(repoFolder, resolve(to)) } };
}

/** The old snapshot is kept under .paranoia/sources/, since it may never have been committed. */
function replaceSnapshot(dataset: Dataset, name: string, folder: string, files: Entry[]): void {
  const newFolder = privatePath(dataset, 'sources', `${name}.new`);
  const backup = findFreeName(privatePath(dataset, 'sources', `${name}.previous`), existsSync);
  rmSync(newFolder, { recursive: true, force: true });
  mkdirSync(newFolder, { recursive: true });
  writeEntries(newFolder, withFolders(files));
  renameSync(folder, backup);
  renameSync(newFolder, folder);
  keepIgnoredFiles(dataset, name, folder, files);
}

/** A commit on top of the old pin, and the commit that corresponds to it on top of the new pin. */
interface CommitPair {
  before: string;
  after: string;
}

interface PatchOutcome extends Pick<Rebased, 'status' | 'conflicts'> {
  /** The commits that have the patch applied. They are missing if it is in conflict. */
  commits?: CommitPair;
  /** Set if the saved patch has to be replaced. */
  newPatch?: Buffer;
}

const inConflict = (conflicts: string[]): PatchOutcome => ({ status: 'conflict', conflicts });

async function rebasePair(dataset: Dataset, id: string, checkout: Checkout, pins: CommitPair) {
  const folder = readPairFolder(dataset, id);
  const results: (Rebased & PatchOutcome)[] = [];

  /** The commits of the nearest part below that has a patch, or else those of the pins. */
  function findCommitsBelow(part: Part): CommitPair | undefined {
    // A run in a further variant's folder is written on that variant.
    const below = /^variants\/[^/]+(?=\/)/.exec(part)?.[0] ?? findPartBelow(part, folder);
    if (!below) return pins;
    const result = results.find((each) => each.part === below);
    return result ? result.commits : findCommitsBelow(below);
  }

  for (const part of listPatchedParts(folder)) {
    const file = `${folder.path}/${toPatchPath(part)}`;
    const below = findCommitsBelow(part);
    const outcome = await rebasePatch(checkout, file, readSavedPatch(folder, part), below).catch(
      (error: unknown) => inConflict([errorMessage(error)]),
    );
    results.push({ file, id, part, ...outcome });
  }
  return results;
}

/** Applies a patch on the old side, and cherry-picks the result onto the new side. */
async function rebasePatch(
  checkout: Checkout,
  file: string,
  patch: Buffer,
  below: CommitPair | undefined,
): Promise<PatchOutcome> {
  if (!below) return inConflict(['the fixture below it is in conflict']);
  await checkout.git('reset', '--hard', below.before);
  await checkout.git('clean', '-fdx');
  const oldConflicts = await checkout.applyPatch(file, patch);
  if (oldConflicts.length) {
    return inConflict(oldConflicts.map((conflict) => `at the old pin too, ${conflict}`));
  }
  const head = await checkout.readHead();
  const isSeries = head !== below.before;
  const before = isSeries ? head : await checkout.commit('Edits');

  await checkout.git('reset', '--hard', below.after);
  const range = `${below.before}..${before}`;
  if (!(await checkout.tryGit(['cherry-pick', '--keep-redundant-commits', range]))) {
    const conflicts = splitNul(await checkout.git('diff', '-z', '--name-only', '--diff-filter=U'));
    await checkout.git('cherry-pick', '--abort');
    return inConflict(conflicts);
  }
  const after = await checkout.readHead();
  const newPatch = isSeries
    ? await checkout.formatCommitsSince(below.after)
    : await checkout.diffSince(below.after);

  // If the old patch still gives the same files, it is kept, so that the move is a small diff.
  await checkout.git('reset', '--hard', below.after);
  const stillFits =
    !(await checkout.applyPatch(file, patch)).length && !(await checkout.diffSince(after)).length;
  const commits = { before, after };
  if (stillFits) return { status: 'unchanged', conflicts: [], commits };
  return { status: 'rebased', conflicts: [], commits, newPatch };
}
