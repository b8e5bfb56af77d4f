import { existsSync, mkdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { recordConsent, requireConsent } from '../../dataset/consent.js';
import { privatePath, withDatasetLock, type Dataset } from '../../dataset/dataset.js';
import { readPairFolder } from '../../dataset/pair/folder.js';
import { loadRepo, pairNames, withRepoHash, type Repo } from '../../dataset/repo.js';
import { editYaml, type Edits } from '../../dataset/yaml/write.js';
import { writeAtomic } from '../../platform/atomic.js';
import { errorMessage, InputError } from '../../platform/errors.js';
import type { Entry } from '../../platform/file-tree.js';
import { hashJson } from '../../platform/hash.js';
import { isWithin } from '../../platform/locations.js';
import type { ProgressOptions } from '../../platform/progress.js';
import { readText } from '../../platform/text-file.js';
import { keepIgnoredFiles } from '../../repos/add.js';
import { readBaseFiles } from '../../repos/build.js';
import { findCode } from '../../repos/find-code.js';
import { withFolders } from '../../sandbox/delta.js';
import { writeEntries } from '../../sandbox/local/files.js';
import { listRepoReaches } from '../../sandbox/reaches.js';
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

/** Each snapshot that is replaced stays in the private folder, since git may never have seen it. */
function replaceSnapshot(dataset: Dataset, name: string, folder: string, files: Entry[]): void {
  const fresh = privatePath(dataset, 'sources', `${name}.new`);
  const first = privatePath(dataset, 'sources', `${name}.previous`);
  let previous = first;
  for (let number = 2; existsSync(previous); number++) previous = `${first}-${number}`;
  rmSync(fresh, { recursive: true, force: true });
  mkdirSync(fresh, { recursive: true });
  writeEntries(fresh, withFolders(files));
  renameSync(folder, previous);
  renameSync(fresh, folder);
  keepIgnoredFiles(dataset, name, folder, files);
}

/** The repository as it would be at another commit, folder or image, and a function that makes it so. */
export async function movedTo(
  dataset: Dataset,
  repo: Repo,
  to: string,
  progress: ProgressOptions,
): Promise<{ moved: Repo; save: () => void }> {
  const { name, file, spec, source } = repo;
  const path = join(dataset.root, file);
  const move = (changes: Partial<Repo>, edits: Edits, first?: () => void) => ({
    moved: withRepoHash({ ...repo, ...changes }),
    save() {
      first?.();
      writeAtomic(path, editYaml(readText(path, file, 'Restore it.'), edits));
    },
  });

  if (source.kind === 'image') {
    if (!repo.recipe) return move({ spec: { ...spec, image: { name: to } } }, { 'image.name': to });
    const hint =
      'Change the Dockerfile; `paranoia check` then names each patch that no longer applies.';
    throw new InputError({ file, message: 'its Dockerfile is its pin', hint });
  }
  const whereabouts = source.kind === 'git' ? { from: source.url, commit: to } : { from: to };
  const code = await findCode(dataset, name, { ...progress, ...whereabouts });
  if (source.kind === 'git' && 'commit' in code.source) {
    const { commit } = code.source;
    return move({ source: { ...source, commit } }, { 'source.commit': commit });
  }

  const folder = resolve(dirname(path), 'path' in spec.source ? spec.source.path : '');
  const changes = { source: { kind: 'path', files: code.files } } as const;
  // A source elsewhere is someone's checkout or another repository's, so the folder stays as it is.
  return isWithin(dirname(path), folder)
    ? move(changes, { origin: code.origin }, () =>
        replaceSnapshot(dataset, name, folder, code.files),
      )
    : move(changes, { origin: code.origin, 'source.path': relative(dirname(path), resolve(to)) });
}

export interface Rebased {
  file: string;
  id: string;
  part: Part;
  status: 'unchanged' | 'rebased' | 'conflict';
  /** The paths in conflict, or why the patch could not be replayed. */
  conflicts: string[];
}

/** A commit at the old pin and its counterpart at the new one. */
interface Ground {
  old: string;
  new: string;
}

async function rebasePatch(checkout: Checkout, file: string, saved: Buffer, ground: Ground) {
  await checkout.git('reset', '--hard', ground.old);
  await checkout.git('clean', '-fdx');
  const misfits = await checkout.restore(file, saved);
  if (misfits.length) return { conflicts: misfits.map((why) => `at the old pin too, ${why}`) };
  const isSeries = (await checkout.head()) !== ground.old;
  const old = isSeries ? await checkout.head() : await checkout.commit('Edits');

  await checkout.git('reset', '--hard', ground.new);
  if (
    !(await checkout.succeeds('cherry-pick', '--keep-redundant-commits', `${ground.old}..${old}`))
  ) {
    const conflicts = await checkout.list('diff', '-z', '--name-only', '--diff-filter=U');
    await checkout.git('cherry-pick', '--abort');
    return { conflicts };
  }
  const rebased = { old, new: await checkout.head() };
  const patch = await (isSeries
    ? checkout.commitsSince(ground.new)
    : checkout.changesSince(ground.new));

  // A patch that still gives the same files stays byte for byte, so that the move is a small diff.
  await checkout.git('reset', '--hard', ground.new);
  const stillFits =
    !(await checkout.restore(file, saved)).length &&
    !(await checkout.changesSince(rebased.new)).length;
  return { conflicts: [], patch: stillFits ? undefined : patch, ground: rebased };
}

async function rebasePair(dataset: Dataset, id: string, checkout: Checkout, pins: Ground) {
  const folder = readPairFolder(dataset.root, id);
  const grounds = new Map<Part, Ground | undefined>();
  const groundUnder = (part: Part): Ground | undefined => {
    const below = findPartBelow(part);
    return below === undefined
      ? pins
      : grounds.has(below)
        ? grounds.get(below)
        : groundUnder(below);
  };
  const results: (Rebased & { patch?: Buffer })[] = [];
  for (const part of listPatchedParts(folder)) {
    const file = `${folder.path}/${toPatchPath(part)}`;
    const saved = readSavedPatch(folder, part);
    const under = groundUnder(part);
    const failed = (why: string) => ({ conflicts: [why], patch: undefined, ground: undefined });
    const { conflicts, patch, ground } = under
      ? await rebasePatch(checkout, file, saved, under).catch((error: unknown) =>
          failed(errorMessage(error)),
        )
      : failed('the fixture below it is in conflict');
    grounds.set(part, ground);
    results.push({
      file,
      id,
      part,
      status: ground ? (patch ? 'rebased' : 'unchanged') : 'conflict',
      conflicts,
      patch,
    });
  }
  return results;
}

/** A hash of what moving a pin replaces: repo.yaml, and every patch of the repository's pairs. */
function hashOfPinned({ root }: Dataset, { name, file }: Repo): string {
  const patches = pairNames(join(root, dirname(file))).map((pair) => {
    const folder = readPairFolder(root, `${name}/${pair}`);
    const parts = listPatchedParts(folder);
    return parts.map((part) => [pair, part, readSavedPatch(folder, part)]);
  });
  return hashJson([readFileSync(join(root, file)), patches.flat()]);
}

/**
 * Moves a repository's pin to another commit, folder or image, and rebases every patch of its pairs
 * by three-way merge. A patch in conflict stays as it is. Nothing is written until all is worked out.
 */
export async function movePin(
  dataset: Dataset,
  name: string,
  to: string,
  options: ExecutionOptions = {},
): Promise<Rebased[]> {
  const repo = loadRepo(dataset, name);
  requireConsent(listRepoReaches(repo));
  const before = hashOfPinned(dataset, repo);
  const { moved, save } = await movedTo(dataset, repo, to, options);
  // The user named the new pin, and has trusted the rest of the settings.
  recordConsent(listRepoReaches(moved));
  const filesOf = (version: Repo): Promise<Entry[]> =>
    readBaseFiles(version, new Sandboxes(dataset, options));
  return withScratch(async (scratch) => {
    const checkout = await Checkout.create(scratch);
    const old = await checkout.commitTree(await filesOf(repo), 'The old pin');
    const pins = { old, new: await checkout.commitTree(await filesOf(moved), 'The new pin') };
    const results: (Rebased & { patch?: Buffer })[] = [];
    for (const pair of pairNames(join(dataset.root, dirname(repo.file)))) {
      options.signal?.throwIfAborted();
      options.onStep?.(`rebasing ${name}/${pair}`);
      results.push(...(await rebasePair(dataset, `${name}/${pair}`, checkout, pins)));
    }
    return withDatasetLock(dataset, () => {
      if (hashOfPinned(dataset, repo) !== before) {
        const message = 'the pin or a patch was changed while the patches were being rebased';
        throw new InputError({ file: repo.file, message, hint: 'Nothing was written. Try again.' });
      }
      save();
      recordConsent(listRepoReaches(loadRepo({ ...dataset }, name)));
      return results.map(({ patch, ...result }) => {
        if (patch) writePairFile(dataset, result.id, toPatchPath(result.part), patch);
        return result;
      });
    });
  });
}
