// An author never writes a patch by hand. They edit files in a working copy, which is a git checkout
// under .paranoia/work/, and `capture` turns those edits into the patch of one part of the pair.

import { existsSync, readFileSync } from 'node:fs';
import { join, relative, sep } from 'node:path';
import { describeEdit } from '../../code/facts/unrelated-edits.js';
import { createProject } from '../../code/project.js';
import { privatePath, withDatasetLock, type Dataset } from '../../dataset/dataset.js';
import { readDraft, type Draft } from '../../dataset/draft.js';
import { getPatchedPath, readPatch } from '../../dataset/pair/patch.js';
import { noiseMatcher } from '../../dataset/path-kinds.js';
import { toJson, writeAtomic, writeFolderAtomic } from '../../platform/atomic.js';
import { InputError } from '../../platform/errors.js';
import { hasContent, listSubfolders, removeTree, type Entry } from '../../platform/file-tree.js';
import { hashJson, sha256 } from '../../platform/hash.js';
import { withLock } from '../../platform/lock.js';
import { readBaseFiles } from '../../repos/repos.js';
import { splitNul } from '../../sandbox/commands.js';
import { isInGit } from '../../sandbox/files.js';
import { Sandboxes, type ExecutionOptions } from '../../sandbox/sandboxes.js';
import { findEditsBesideFact, updateEvidence } from '../evidence.js';
import {
  findPartBelow,
  isNewExcess,
  parsePart,
  readSavedPatch,
  toBaseRun,
  toPatchPath,
  writePairFile,
  type FixturePart,
  type Part,
} from '../parts.js';
import { Checkout } from './checkout.js';

/** A checkout of one part of a pair. The repository and the fixtures below the part are commits. */
export interface WorkingCopy {
  id: string;
  part: Part;
  folder: string;
  /** Where the saved patch no longer fits. Those hunks are in .rej files. */
  conflicts: string[];
}

/** What a working copy remembers in .git/paranoia.json. */
interface SyncState {
  /** The last commit below the part. */
  start: string;
  /** The result of `hashBelow` when the working copy was made. */
  ground: string;
  /** The hash of the pair's patch, when that and the working copy were last the same. */
  saved: string;
  /** The result of `hashCheckout` at that same moment. */
  contents: string;
  conflicts: string[];
}

function readState(checkout: Checkout): SyncState | undefined {
  const path = checkout.gitPath('paranoia.json');
  return existsSync(path) ? (JSON.parse(readFileSync(path, 'utf8')) as SyncState) : undefined;
}

const writeState = (checkout: Checkout, state: SyncState): void =>
  writeAtomic(checkout.gitPath('paranoia.json'), toJson(state));

async function hashCheckout(checkout: Checkout, start: string): Promise<string> {
  const changes = await checkout.diffSince(start);
  return `${await checkout.readHead()} ${sha256(changes)}`;
}

const hasEdits = async (checkout: Checkout, state: SyncState): Promise<boolean> =>
  state.contents !== (await hashCheckout(checkout, state.start));

const locateCheckout = (dataset: Dataset, id: string, part: Part): Checkout =>
  new Checkout(privatePath(dataset, 'work', id, parsePart(part).replace('/', '.')));

/** The parts of a pair that have a working copy. */
export const listOpenParts = (dataset: Dataset, id: string): Part[] =>
  listSubfolders(privatePath(dataset, 'work', id)).map((name) => name.replace('.', '/'));

/** The working copy that a folder lies in, if any. */
export function findWorkingCopy({ root }: Dataset, folder: string) {
  const [repo, name, part] = relative(join(root, '.paranoia', 'work'), folder).split(sep);
  if (!repo || repo === '..' || !name || !part) return undefined;
  return { id: `${repo}/${name}`, part: part.replace('.', '/') };
}

/** The lock lies outside the working copy, since that folder may be deleted and made again. */
const withWorkingCopyLock = <T>(dataset: Dataset, id: string, part: Part, work: () => Promise<T>) =>
  withLock(privatePath(dataset, `lock-${sha256(`${id} ${part}`).slice(0, 16)}`), work);

/**
 * Opens a fixture or a scripted run of a pair as a git folder to edit. An earlier working copy is
 * opened as it was left, unless `discard` says to throw away the edits that were not captured.
 */
export const openWorkingCopy = (
  dataset: Dataset,
  id: string,
  part: Part,
  options: ExecutionOptions & { discard?: boolean } = {},
): Promise<WorkingCopy> =>
  withWorkingCopyLock(dataset, id, part, async () => {
    const draft = readDraft(dataset, id);
    const checkout = locateCheckout(dataset, id, part);
    const { folder } = checkout;
    const state = options.discard ? undefined : readState(checkout);
    const saved = readSavedPatch(draft.folder, part);
    const isCurrent = state?.ground === hashBelow(draft, part) && state.saved === sha256(saved);
    const isEdited = state !== undefined && (await hasEdits(checkout, state));
    if (isEdited && !isCurrent) {
      throw new InputError({
        file: relative(dataset.root, folder),
        message: 'this working copy has edits, and the pair has changed under it',
        hint: `\`paranoia pair capture ${id} --part ${part} --force\` keeps the edits; \`pair edit --discard\` drops them.`,
      });
    }
    // An unedited copy of another run's patch is made again, since that run may have changed.
    const isCopyOfRun = !saved.length && readStartingPatch(draft, part).length > 0;
    if (!isCurrent || (isCopyOfRun && !isEdited)) {
      await createWorkingCopy(folder, draft, part, new Sandboxes(dataset, options));
    }
    return { id, part, folder, conflicts: readState(checkout)?.conflicts ?? [] };
  });

async function createWorkingCopy(folder: string, draft: Draft, part: Part, sandboxes: Sandboxes) {
  const baseFiles = await readBaseFiles(draft.repo, sandboxes);
  await removeTree(folder);
  await writeFolderAtomic(folder, async (tempFolder) => {
    const checkout = await Checkout.create(tempFolder);
    let start = await checkout.commitTree(baseFiles, `${draft.repo.name} at its pin`);
    for (const fixture of listFixturesBelow(draft, part)) {
      const files = await applyFixture(draft, fixture, baseFiles, sandboxes);
      start = await checkout.commitTree(files, `Fixture: ${fixture}`);
    }
    await checkout.git('tag', 'start');
    const file = `${draft.path}/${toPatchPath(part)}`;
    const conflicts = await checkout.applyPatch(file, readStartingPatch(draft, part));
    writeState(checkout, {
      start,
      ground: hashBelow(draft, part),
      saved: sha256(readSavedPatch(draft.folder, part)),
      contents: await hashCheckout(checkout, start),
      conflicts,
    });
  });
}

/**
 * A new excess run starts from the reference's patch, and a run's E− form from that run's patch,
 * since each has to do that work too.
 */
function readStartingPatch(draft: Draft, part: Part): Buffer {
  const own = readSavedPatch(draft.folder, part);
  const baseRun = toBaseRun(part);
  if (baseRun !== part) return own.length ? own : readStartingPatch(draft, baseRun);
  return isNewExcess(draft, part) ? readSavedPatch(draft.folder, 'reference') : own;
}

/** The fixtures below a part that have a patch or a script, in the order in which they apply. */
function listFixturesBelow({ fixtures, folder }: Draft, part: Part): FixturePart[] {
  const names: FixturePart[] = [];
  for (let name = findPartBelow(part, folder); name; name = findPartBelow(name, folder))
    names.unshift(name);
  return names.filter((name) => fixtures[name].patch ?? fixtures[name].script);
}

/** A hash of everything that decides the files on top of which a part is written. */
const hashBelow = (draft: Draft, part: Part): string =>
  hashJson([
    draft.repo.hash,
    listFixturesBelow(draft, part).map((name) => draft.fixtures[name]),
    draft.fixtures.data,
  ]);

/** Returns the repository's files after a fixture. A fixture may be a script, so it needs a sandbox. */
async function applyFixture(
  draft: Draft,
  fixture: FixturePart,
  baseFiles: Entry[],
  sandboxes: Sandboxes,
): Promise<Entry[]> {
  const layer =
    fixture === 'setup' ? await sandboxes.shared(draft) : await sandboxes.workspace(draft, fixture);
  const isCache = noiseMatcher();
  const files = new Map(baseFiles.map((file) => [file.path, file]));
  for (const entry of layer.entries) {
    const { path } = entry;
    if (isInGit(path.toLowerCase())) continue;
    if (hasContent(entry) && (files.has(path) || !isCache(path))) files.set(path, entry);
    else files.delete(path);
  }
  return [...files.values()];
}

export type Capture = Awaited<ReturnType<typeof savePatch>>;

interface CaptureOptions {
  /** Overwrites a patch that has changed since the working copy was opened. */
  force?: boolean;
  /** Edits the working copy first. No other command can use it until the edit has been captured. */
  edit?: () => unknown;
}

/**
 * Turns a working copy's commits and edits into the patch of that part of the pair. `changed` says
 * whether the patch differs from the one that was saved before. `unrelated` describes the edits to
 * a variant that do not bear on the fact, and so were not declared as evidence.
 */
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

async function savePatch(dataset: Dataset, id: string, part: Part, force: boolean) {
  const checkout = locateCheckout(dataset, id, part);
  const state = readState(checkout);
  const draft = readDraft(dataset, id);
  const file = `${draft.path}/${toPatchPath(part)}`;
  if (!state) {
    const hint = `Open one with \`paranoia pair edit ${id} --part ${part}\`.`;
    throw new InputError({ file, message: 'it has no working copy', hint });
  }
  if (!(await checkout.tryGit(['merge-base', '--is-ancestor', state.start, 'HEAD']))) {
    const hint = 'In the working copy, run `git reset --soft start`.';
    throw new InputError({ file, message: 'a commit below this part was rewritten', hint });
  }

  function refuseOverwrite(): void {
    if (force) return;
    const message = 'it has changed since its working copy was opened';
    throw new InputError({ file, message, hint: '--force overwrites it.' });
  }
  const before = readSavedPatch(draft.folder, part);
  const isEdited = await hasEdits(checkout, state);
  if (isEdited && state.saved !== sha256(before)) refuseOverwrite();

  const needsSaving = isEdited || force || isNewExcess(draft, part);
  const patch = needsSaving ? await makePatch(checkout, state.start) : before;
  // Reading the patch refuses one that the pair could not load, before it is saved.
  const parsed = readPatch(file, patch);
  const paths = [...new Set(parsed?.files.map(getPatchedPath))];
  const variant = draft.variants.find((name) => name === part);
  const unrelated =
    parsed && variant && draft.spec.evidence?.in === 'repository'
      ? await findEditsBesideFact(draft, variant, {
          patch: parsed,
          ...(await readEditedFiles(checkout, state.start)),
        })
      : undefined;
  if (needsSaving) {
    withDatasetLock(dataset, () => {
      const current = readDraft(dataset, id);
      if (!readSavedPatch(current.folder, part).equals(before)) refuseOverwrite();
      writePairFile(dataset, id, toPatchPath(part), patch);
      updateEvidence(dataset, current, unrelated);
    });
    const contents = await hashCheckout(checkout, state.start);
    writeState(checkout, { ...state, saved: sha256(patch), contents, conflicts: [] });
  }
  const commits = await countCommits(checkout, state.start);
  return {
    id,
    part,
    file,
    changed: !patch.equals(before),
    commits,
    paths,
    unrelated: (unrelated ?? []).map(describeEdit),
  };
}

/** Reads the files that were edited since `start`, as they were then and as they are now. */
async function readEditedFiles(checkout: Checkout, start: string) {
  await checkout.stage();
  const read = async (revision: string, filter: string) => {
    const flags = ['--cached', '--name-only', '--no-renames', '-z', `--diff-filter=${filter}`];
    const texts = new Map<string, string>();
    for (const path of splitNul(await checkout.git('diff', ...flags, start))) {
      const text = await checkout.git('show', `${revision}:${path}`);
      texts.set(path, text.includes('\0') ? '' : text.replace(/\r\n/g, '\n'));
    }
    return createProject(texts);
  };
  return { shared: await read(start, 'a'), edited: await read(':0', 'd') };
}

/** If the author has made commits, the patch is a series that keeps them. Otherwise it is one diff. */
async function makePatch(checkout: Checkout, start: string): Promise<Buffer> {
  // A merge has no patch of its own, so a history with a merge is also kept as one diff.
  const isSeries =
    (await countCommits(checkout, start)) > 0 && !(await countCommits(checkout, start, '--merges'));
  if (isSeries && (await checkout.diffSince('HEAD')).length) await checkout.commit('Edits');
  const diff = await checkout.diffSince(start);
  return isSeries && diff.length ? checkout.formatCommitsSince(start) : diff;
}

const countCommits = async (checkout: Checkout, start: string, ...flags: string[]) =>
  Number(await checkout.git('rev-list', '--count', ...flags, `${start}..HEAD`));
