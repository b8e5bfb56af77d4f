import { existsSync, readFileSync } from 'node:fs';
import { join, relative, sep } from 'node:path';
import { privatePath, withDatasetLock, type Dataset } from '../../dataset/dataset.js';
import { readDraft, type Draft } from '../../dataset/draft.js';
import { getPatchedPath, readPatch } from '../../dataset/pair/patch.js';
import { noiseMatcher } from '../../dataset/path-kinds.js';
import { toJson, writeAtomic, writeFolderAtomic } from '../../platform/atomic.js';
import { InputError } from '../../platform/errors.js';
import { hasContent, listSubfolders, removeTree, type Entry } from '../../platform/file-tree.js';
import { hashJson, sha256 } from '../../platform/hash.js';
import { withLock } from '../../platform/lock.js';
import { readBaseFiles } from '../../repos/build.js';
import { isInGit } from '../../sandbox/delta.js';
import type { Layer } from '../../sandbox/layout.js';
import { Sandboxes, type ExecutionOptions } from '../../sandbox/sandboxes.js';
import { updateEvidence } from '../evidence.js';
import {
  findPartBelow,
  isNewExcess,
  parsePart,
  readSavedPatch,
  toPatchPath,
  writePairFile,
  type Part,
} from '../parts.js';
import { Checkout } from './checkout.js';

type Fixture = 'setup' | 'plus' | 'minus';

/** The fixtures under a part that do something, lowest first. */
export function fixturesBelow({ fixtures }: Draft, part: Part): Fixture[] {
  const chain: Fixture[] = [];
  for (let below = findPartBelow(part); below; below = findPartBelow(below)) chain.unshift(below);
  return chain.filter((name) => fixtures[name].patch ?? fixtures[name].script);
}

/** Changes whenever the files under a part do. */
export const groundOf = (draft: Draft, part: Part): string =>
  hashJson([
    draft.repo.hash,
    fixturesBelow(draft, part).map((name) => draft.fixtures[name]),
    draft.fixtures.data,
  ]);

const isCache = noiseMatcher();

/** The files after a fixture. Its script must run, so they come from a sandbox. */
export async function filesAfter(
  draft: Draft,
  fixture: Fixture,
  base: Entry[],
  sandboxes: Sandboxes,
): Promise<Entry[]> {
  const layer: Layer = await (fixture === 'setup'
    ? sandboxes.shared(draft)
    : sandboxes.workspace(draft, fixture));
  const files = new Map(base.map((file) => [file.path, file]));
  for (const entry of layer.entries.filter(({ path }) => !isInGit(path.toLowerCase()))) {
    if (hasContent(entry) && (files.has(entry.path) || !isCache(entry.path)))
      files.set(entry.path, entry);
    else files.delete(entry.path);
  }
  return [...files.values()];
}

/** A git checkout in which one part of a pair is edited, on top of commits for what lies below it. */
export interface WorkingCopy {
  id: string;
  part: Part;
  folder: string;
  /** The parts of its saved patch that no longer fit. Their hunks are in .rej files. */
  conflicts: string[];
}

interface State {
  /** The last commit below the part. */
  start: string;
  ground: string;
  /** Hashes of the pair's patch and of the checkout when the two were last the same. */
  saved: string;
  contents: string;
  conflicts: string[];
}

const folderOf = (dataset: Dataset, id: string, part: Part) =>
  privatePath(dataset, 'work', id, part.replace('/', '.'));

/** Git commands in a working copy take turns. The lock lies outside it, since it may be made again. */
const withWorkingCopyLock = <T>(dataset: Dataset, id: string, part: Part, work: () => Promise<T>) =>
  withLock(privatePath(dataset, `lock-${sha256(`${id} ${part}`).slice(0, 16)}`), work);

function stateOf(checkout: Checkout): State | undefined {
  const path = checkout.inGit('paranoia.json');
  return existsSync(path) ? (JSON.parse(readFileSync(path, 'utf8')) as State) : undefined;
}

async function contentsOf(checkout: Checkout, start: string): Promise<string> {
  const changes = await checkout.changesSince(start);
  return `${await checkout.head()} ${sha256(changes)}`;
}

/** A further run starts as the one that it varies, since it must do that work too. */
function seedFor(draft: Draft, part: Part): Buffer {
  const own = readSavedPatch(draft.folder, part);
  if (part.endsWith('/minus'))
    return own.length ? own : seedFor(draft, part.slice(0, -'/minus'.length));
  return isNewExcess(draft, part) ? readSavedPatch(draft.folder, 'reference') : own;
}

async function build(
  folder: string,
  draft: Draft,
  part: Part,
  sandboxes: Sandboxes,
): Promise<void> {
  const base = await readBaseFiles(draft.repo, sandboxes);
  await removeTree(folder);
  await writeFolderAtomic(folder, async (building) => {
    const checkout = await Checkout.create(building);
    let start = await checkout.commitTree(base, `${draft.repo.name} at its pin`);
    for (const fixture of fixturesBelow(draft, part)) {
      start = await checkout.commitTree(
        await filesAfter(draft, fixture, base, sandboxes),
        `Fixture: ${fixture}`,
      );
    }
    await checkout.git('tag', 'start');
    const conflicts = await checkout.restore(
      `${draft.path}/${toPatchPath(part)}`,
      seedFor(draft, part),
    );
    const [saved, contents] = [
      sha256(readSavedPatch(draft.folder, part)),
      await contentsOf(checkout, start),
    ];
    const state: State = { start, ground: groundOf(draft, part), saved, contents, conflicts };
    writeAtomic(checkout.inGit('paranoia.json'), toJson(state));
  });
}

export interface OpenOptions extends ExecutionOptions {
  /** Throws away edits that were not captured. */
  discard?: boolean;
}

async function open(
  dataset: Dataset,
  id: string,
  part: Part,
  options: OpenOptions,
): Promise<WorkingCopy> {
  const draft = readDraft(dataset, id);
  const folder = folderOf(dataset, id, parsePart(part));
  const checkout = new Checkout(folder);
  const state = options.discard ? undefined : stateOf(checkout);
  const saved = readSavedPatch(draft.folder, part);
  const isCurrent = state?.ground === groundOf(draft, part) && state.saved === sha256(saved);
  const isEdited =
    state !== undefined && state.contents !== (await contentsOf(checkout, state.start));
  if (isEdited && !isCurrent) {
    throw new InputError({
      file: relative(dataset.root, folder),
      message: 'this working copy has edits, and the pair has changed under it',
      hint: `\`paranoia pair capture ${id} --part ${part} --force\` keeps the edits; \`pair edit --discard\` drops them.`,
    });
  }
  // One that holds only its seed is made again, as the run that it copies may have changed.
  const isSeeded = !saved.length && seedFor(draft, part).length > 0;
  if (!isCurrent || (isSeeded && !isEdited))
    await build(folder, draft, part, new Sandboxes(dataset, options));
  return { id, part, folder, conflicts: stateOf(checkout)?.conflicts ?? [] };
}

/** Opens a part's working copy as it was left, or makes it afresh from the pair's files. */
export const openWorkingCopy = (
  dataset: Dataset,
  id: string,
  part: Part,
  options: OpenOptions = {},
): Promise<WorkingCopy> =>
  withWorkingCopyLock(dataset, id, part, () => open(dataset, id, part, options));

export interface Capture {
  id: string;
  part: Part;
  file: string;
  /** Whether the file had to be written. */
  changed: boolean;
  commits: number;
  paths: string[];
}

async function savePatch(
  dataset: Dataset,
  id: string,
  part: Part,
  force: boolean,
): Promise<Capture> {
  const checkout = new Checkout(folderOf(dataset, id, parsePart(part)));
  const state = stateOf(checkout);
  const draft = readDraft(dataset, id);
  const file = `${draft.path}/${toPatchPath(part)}`;
  const refuse = (message: string, hint: string) => new InputError({ file, message, hint });
  if (!state)
    throw refuse(
      'it has no working copy',
      `Open one with \`paranoia pair edit ${id} --part ${part}\`.`,
    );
  if (!(await checkout.succeeds('merge-base', '--is-ancestor', state.start, 'HEAD'))) {
    throw refuse(
      'a commit below this part was rewritten',
      'In the working copy, run `git reset --soft start`.',
    );
  }

  const before = readSavedPatch(draft.folder, part);
  const isEdited = state.contents !== (await contentsOf(checkout, state.start));
  const changedMeanwhile = () =>
    refuse('it has changed since its working copy was opened', '--force overwrites it.');
  if (isEdited && !force && state.saved !== sha256(before)) throw changedMeanwhile();
  const count = async (...flags: string[]) =>
    Number(await checkout.git('rev-list', '--count', ...flags, `${state.start}..HEAD`));
  let patch = before;
  if (isEdited || force || isNewExcess(draft, part)) {
    // A merge has no patch of its own, so history with one is kept as a single diff.
    const isSeries = (await count()) > 0 && !(await count('--merges'));
    if (isSeries && (await checkout.changesSince('HEAD')).length) await checkout.commit('Edits');
    patch = await checkout.changesSince(state.start);
    if (isSeries && patch.length) patch = await checkout.commitsSince(state.start);
    readPatch(file, patch);
    withDatasetLock(dataset, () => {
      const now = readDraft(dataset, id);
      if (!force && !readSavedPatch(now.folder, part).equals(before)) throw changedMeanwhile();
      writePairFile(dataset, id, toPatchPath(part), patch);
      updateEvidence(dataset, now);
    });
    const contents = await contentsOf(checkout, state.start);
    writeAtomic(
      checkout.inGit('paranoia.json'),
      toJson({ ...state, saved: sha256(patch), contents, conflicts: [] }),
    );
  }
  const paths = [...new Set(readPatch(file, patch)?.files.map(getPatchedPath))];
  return { id, part, file, changed: !patch.equals(before), commits: await count(), paths };
}

interface CaptureOptions {
  /** Overwrites a patch that has changed since the working copy was opened. */
  force?: boolean;
  /** Edits the working copy first. No other command uses it until the edit is captured. */
  edit?: () => unknown;
}

/** Turns a working copy's commits and edits into the part's patch. */
export const capture = (
  dataset: Dataset,
  id: string,
  part: Part,
  { force = false, edit }: CaptureOptions = {},
): Promise<Capture> =>
  withWorkingCopyLock(dataset, id, part, async () => {
    await edit?.();
    return savePatch(dataset, id, part, force);
  });

/** The parts of a pair that have a working copy. */
export const listOpenParts = (dataset: Dataset, id: string): Part[] =>
  listSubfolders(privatePath(dataset, 'work', id)).map((name) => name.replace('.', '/'));

/** The working copy that a folder lies in. */
export function findWorkingCopy(
  { root }: Dataset,
  folder: string,
): { id: string; part: Part } | undefined {
  const [repo, name, part] = relative(join(root, '.paranoia', 'work'), folder).split(sep);
  return repo && repo !== '..' && name && part
    ? { id: `${repo}/${name}`, part: part.replace('.', '/') }
    : undefined;
}
