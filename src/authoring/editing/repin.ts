import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Dataset } from '../../dataset/dataset.js';
import { readPairFolder } from '../../dataset/pair-folder.js';
import { withDatasetLock } from '../../dataset/private-folder.js';
import { loadRepo, pairNames, type Repo } from '../../dataset/repo.js';
import { recordConsent, requireConsent } from '../../dataset/trust.js';
import { errorMessage, InputError } from '../../platform/errors.js';
import type { Entry } from '../../platform/file-tree.js';
import { hashJson } from '../../platform/hash.js';
import { repoReaches } from '../../sandbox/reaches.js';
import { Sandboxes, type ExecutionOptions } from '../../sandbox/sandboxes.js';
import { withScratch } from '../../sandbox/scratch.js';
import { baseFiles } from '../base-files.js';
import { Checkout } from './checkout.js';
import { partBelow, patchedParts, patchFile, savedPatch, type Part } from './parts.js';
import { movedTo } from './pins.js';
import { writePairFile } from './write.js';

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
    const below = partBelow(part);
    return below === undefined
      ? pins
      : grounds.has(below)
        ? grounds.get(below)
        : groundUnder(below);
  };
  const results: (Rebased & { patch?: Buffer })[] = [];
  for (const part of patchedParts(folder.files.map(({ path }) => path))) {
    const file = `${folder.path}/${patchFile(part)}`;
    const saved = savedPatch(folder, part);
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
    const parts = patchedParts(folder.files.map(({ path }) => path));
    return parts.map((part) => [pair, part, savedPatch(folder, part)]);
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
  requireConsent(repoReaches(repo));
  const before = hashOfPinned(dataset, repo);
  const { moved, save } = await movedTo(dataset, repo, to, options);
  // The user named the new pin, and has trusted the rest of the settings.
  recordConsent(repoReaches(moved));
  const filesOf = (version: Repo): Promise<Entry[]> =>
    baseFiles(version, new Sandboxes(dataset, options));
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
      recordConsent(repoReaches(loadRepo({ ...dataset }, name)));
      return results.map(({ patch, ...result }) => {
        if (patch) writePairFile(dataset, result.id, patchFile(result.part), patch);
        return result;
      });
    });
  });
}
