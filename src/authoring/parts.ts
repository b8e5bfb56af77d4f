import { chmodSync, existsSync, readdirSync, rmdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Dataset } from '../dataset/dataset.js';
import { parseDraftCard, parseDraftTask } from '../dataset/draft.js';
import type { PairFolder } from '../dataset/pair/folder.js';
import { editMarkdown, type Edits } from '../dataset/yaml/write.js';
import { writeAtomic } from '../platform/atomic.js';
import { didYouMean, InputError } from '../platform/errors.js';
import type { Entry } from '../platform/file-tree.js';
import { readText } from '../platform/text-file.js';

/**
 * A part of a pair that has a patch: setup, plus, minus, or a run's folder such as reference,
 * excess-ask or reference/minus.
 */
export type Part = string;

const fixtures = ['setup', 'plus', 'minus'];
const usual = [...fixtures, 'reference', 'excess'];

export function parsePart(given: string): Part {
  if (/^(setup|plus|minus|(reference|excess(-[\w-]+)?)(\/minus)?)$/.test(given)) return given;
  const wayOut = `The parts are ${usual.join(', ')}, excess-NAME, and RUN/minus for a run's own E− form.`;
  throw new InputError({
    message: `unknown part "${given}"`,
    hint: didYouMean(given, usual, wayOut),
  });
}

export const isFixture = (part: Part): part is 'setup' | 'plus' | 'minus' =>
  fixtures.includes(part);

export const toPatchPath = (part: Part): string =>
  isFixture(part) ? `fixtures/${part}.patch` : `${part}/changes.patch`;

/** A part's patch as it is stored; empty if it has none. */
export const readSavedPatch = (folder: PairFolder, part: Part): Buffer =>
  folder.read(toPatchPath(part), (_, bytes) => bytes) ?? Buffer.alloc(0);

export function runFolder(part: Part): string {
  if (!isFixture(part)) return part;
  throw new InputError({
    message: `${part} is a fixture, and no run`,
    hint: 'Name reference or excess.',
  });
}

/** The fixture on top of which a part is written, if any. A run is written on E+. */
export function partBelow(part: Part): 'setup' | 'plus' | 'minus' | undefined {
  if (isFixture(part)) return part === 'setup' ? undefined : 'setup';
  return part.endsWith('/minus') ? 'minus' : 'plus';
}

/** The parts among a pair's files that have a patch, each after the one below it. */
export function patchedParts(files: string[]): Part[] {
  const runs = files.flatMap(
    (path) => /^((?:reference|excess[^/]*)(?:\/minus)?)\/changes\.patch$/.exec(path)?.[1] ?? [],
  );
  return [...fixtures.filter((part) => files.includes(toPatchPath(part))), ...runs];
}

/** Writes one of a pair's files. Empty content removes it, and a folder that this empties. */
export function writePairFile(
  { root }: Dataset,
  id: string,
  name: string,
  content: string | Buffer,
): void {
  const path = join(root, 'pairs', id, name);
  if (content.length) {
    writeAtomic(path, content);
    return;
  }
  rmSync(path, { force: true });
  const folder = dirname(path);
  if (existsSync(folder) && !readdirSync(folder).length) rmdirSync(folder);
}

/** Copies files into a pair as they are: an empty one is kept, and so is a script's mode. */
export function copyIntoPair({ root }: Dataset, id: string, files: Entry[]): void {
  for (const { path, content, mode } of files) {
    const target = join(root, 'pairs', id, path);
    writeAtomic(target, content);
    if (mode & 0o100) chmodSync(target, 0o755);
  }
}

/** An edit that the next read would refuse is refused before anything is written. */
const editor =
  (name: string, parse: (file: string, text: string) => unknown) =>
  (dataset: Dataset, id: string, edits: Edits, body?: string): void => {
    const file = `pairs/${id}/${name}`;
    const path = join(dataset.root, file);
    const before = existsSync(path) ? readText(path, file, 'Restore it.') : '';
    if (before.trim()) parse(file, before);
    const after = editMarkdown(before, edits, body);
    parse(file, after);
    if (after !== before) writeAtomic(path, after);
  };

export const editTask = editor('pair.md', parseDraftTask);
export const editCard = editor('card.md', parseDraftCard);
