// A scripted run's patch was written on E+. Where a variant's edit lies in the patch's context, the
// variant needs a patch of its own that makes the same change.

import { applyPatch, createTwoFilesPatch, diffArrays } from 'diff';
import type { Project } from '../../code/project.js';
import { listAllRuns, type Pair } from '../../dataset/pair/pair.js';
import type { FilePatch } from '../../dataset/pair/patch-parser.js';
import { formatFilePatch } from '../../dataset/pair/patch.js';
import { fileEntry, type Entry } from '../../platform/file-tree.js';

/** Makes the edits of both versions. A line goes if either removes it, and each one's new lines stay. */
function mergeLines(original: string, ...versions: string[]): string {
  const lines = original.split('\n');
  const slots = [...lines, undefined].map((line) => ({ before: [] as string[], line }));
  for (const version of versions) {
    let at = 0;
    for (const { added, removed, value } of diffArrays(lines, version.split('\n'))) {
      if (added) slots[at]?.before.push(...value);
      if (removed) for (const slot of slots.slice(at, at + value.length)) slot.line = undefined;
      if (!added) at += value.length;
    }
  }
  return slots.flatMap(({ before, line }) => before.concat(line ?? [])).join('\n');
}

/** Returns undefined if the patch fits the variant's file as it is, or cannot be made to. */
function adaptFilePatch(file: FilePatch, plus: Project, own: Project): Buffer | undefined {
  const path = file.from ?? '';
  const [original, edited] = [plus.texts.get(path), own.texts.get(path)];
  if (!original || !edited || original === edited || file.to !== path) return undefined;
  const patch = formatFilePatch(file, false).toString();
  const solved = applyPatch(original, patch);
  if (solved === false || applyPatch(edited, patch) !== false) return undefined;
  const merged = mergeLines(original, edited, solved);
  const text = createTwoFilesPatch(`a/${path}`, `b/${path}`, edited, merged, '', '', {
    context: 3,
  });
  return Buffer.from(`diff --git a/${path} b/${path}\n${text.replace(/^=+\n/, '')}`);
}

/** Gives RUN/changes.patch for each run whose patch does not fit the variant's project, `own`. */
export function adaptRuns(pair: Pair, plus: Project, own: Project): Entry[] {
  return listAllRuns(pair).flatMap((run) => {
    const files = run.plus.actions.flatMap((action) =>
      'patch' in action ? action.patch.files : [],
    );
    const adapted = files.map((file) => adaptFilePatch(file, plus, own));
    if (!adapted.some(Boolean)) return [];
    const patches = files.map((file, at) => adapted[at] ?? formatFilePatch(file, false));
    return fileEntry(`${run.name}/changes.patch`, Buffer.concat(patches));
  });
}
