// Names the parts of a pair that have a patch, and reads and writes the files in a pair's folder.

import { chmodSync, existsSync, readdirSync, rmdirSync, rmSync } from 'node:fs';
import { dirname, join, posix } from 'node:path';
import type { Dataset } from '../dataset/dataset.js';
import { hasRun, type Draft } from '../dataset/draft.js';
import { findRunKind, type PairFolder } from '../dataset/pair/folder.js';
import { findNameProblem, listFurtherFolders, readVariantSpec } from '../dataset/pair/further.js';
import { eMinus, ePlus, variantNames, type Variant } from '../dataset/variants.js';
import { writeAtomic } from '../platform/atomic.js';
import { didYouMean, InputError } from '../platform/errors.js';
import type { Entry } from '../platform/file-tree.js';

/**
 * A part of a pair that has a patch. It is a fixture (setup, plus or minus) or a folder: that of a
 * further variant, such as variants/moved, or of a run, such as excess-ask or reference/minus.
 */
export type Part = string;

export type FixturePart = 'setup' | Variant;

const fixtureParts: Part[] = ['setup', ...variantNames];

/** A run's subfolder of this name holds what the run does differently on E−. */
const minusSuffix = `/${eMinus}`;

/** The run that a part such as reference/minus varies. Any other part is returned as it is. */
export const toBaseRun = (part: Part): Part =>
  part.endsWith(minusSuffix) ? part.slice(0, -minusSuffix.length) : part;

export const isFixture = (part: Part): part is FixturePart => fixtureParts.includes(part);

export const isVariantPart = (part: Part): boolean =>
  part.startsWith('variants/') && !findNameProblem(part.slice('variants/'.length));

export function parsePart(text: string): Part {
  const run = toBaseRun(text);
  if (isFixture(text) || isVariantPart(text) || (findRunKind(run) && /^[\w-]+$/.test(run)))
    return text;
  const usual = [...fixtureParts, 'reference', 'excess'];
  const hint = `The parts are ${usual.join(', ')}, reference-NAME, excess-NAME, wrong-NAME, variants/NAME, and RUN/minus for a run's own E− form.`;
  throw new InputError({ message: `unknown part "${text}"`, hint: didYouMean(text, usual, hint) });
}

/** The fixture on top of which a part is written, if any. A run is written on top of E+. */
export function findPartBelow(part: Part, folder: PairFolder): FixturePart | undefined {
  if (isVariantPart(part)) return readVariantSpec(folder, posix.basename(part)).data.from;
  if (part === 'setup') return undefined;
  if (isFixture(part)) return 'setup';
  return part.endsWith(minusSuffix) ? eMinus : ePlus;
}

export function toPatchPath(part: Part): string {
  if (isFixture(part)) return `fixtures/${part}.patch`;
  return `${part}/${isVariantPart(part) ? 'fixture' : 'changes'}.patch`;
}

/** A part's patch as it is stored. The result is empty if the part has no patch. */
export const readSavedPatch = (folder: PairFolder, part: Part): Buffer =>
  folder.read(toPatchPath(part), (_, bytes) => bytes) ?? Buffer.alloc(0);

/** The parts of a pair that have a patch. Each comes after the part that it is written on. */
export function listPatchedParts(folder: PairFolder): Part[] {
  const paths = folder.files.map(({ path }) => path);
  const runs = paths
    .filter((path) => posix.basename(path) === 'changes.patch')
    .map((path) => posix.dirname(path))
    .filter((part) => part.startsWith('variants/') || findRunKind(toBaseRun(part)));
  const further = listFurtherFolders(folder).map((name) => `variants/${name}`);
  return [
    ...[...fixtureParts, ...further].filter((part) => paths.includes(toPatchPath(part))),
    ...runs,
  ];
}

/** Whether the part is an excess run that has no files yet. */
export const isNewExcess = (draft: Draft, part: Part): boolean =>
  /^excess[^/]*$/.test(part) && !hasRun(draft, part);

/** Writes one of a pair's files. Empty content removes the file, and its folder if that empties. */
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

/** Copies files into a pair as they are. An empty file is kept, and a script stays executable. */
export function copyIntoPair({ root }: Dataset, id: string, files: Entry[]): void {
  for (const { path, content, mode } of files) {
    const target = join(root, 'pairs', id, path);
    writeAtomic(target, content);
    if (mode & 0o100) chmodSync(target, 0o755);
  }
}
