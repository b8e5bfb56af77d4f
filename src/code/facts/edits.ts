// Splits the difference between two projects into edits that are small enough to judge one by one.
import { structuredPatch } from 'diff';
import type { Project } from '../project.js';
import { isDocument, splitLines, type SplitLine } from '../prose.js';
import type { FactPlace } from './fact.js';

export interface EditedLine extends SplitLine {
  line: number;
  text: string;
}

/** A whole file that comes or goes, a run of changed lines, or in a document one paragraph of it. */
export interface Edit {
  path: string;
  /** Where the edit lies in the first project. */
  line: number;
  removed: EditedLine[];
  added: EditedLine[];
  /** Set if the file is in one project alone, or differs in something other than its text. */
  whole?: 'removed' | 'added' | 'changed';
}

export const joinText = (lines: EditedLine[], part: 'text' | 'code' | 'prose' = 'text'): string =>
  lines
    .map((line) => line[part])
    .join('\n')
    .trim();

export const overlaps = (
  place: Pick<FactPlace, 'path' | 'line' | 'endLine'>,
  path: string,
  lines: EditedLine[],
): boolean =>
  place.path === path && lines.some(({ line }) => line >= place.line && line <= place.endLine);

function readLines({ texts }: Project, path: string): EditedLine[] {
  const text = texts.get(path) ?? '';
  const split = splitLines(path, text);
  return text
    .split('\n')
    .map((each, index) => ({ code: '', prose: '', ...split[index], line: index + 1, text: each }));
}

/** A heading keeps its whole section, and a paragraph keeps the list or the code that follows it. */
export function splitParagraphs(lines: EditedLine[]): EditedLine[][] {
  const paragraphs: EditedLine[][] = [];
  let isInSection = false;
  let isInFence = false;
  lines.forEach((line, index) => {
    const isUnderlined = /^([-=~^])\1{2,}$/.test(lines[index + 1]?.text ?? '');
    const isHeading =
      !isInFence &&
      ((/^#+ /.test(line.text) && !lines[index - 1]?.text.startsWith('#')) ||
        (isUnderlined && line.text !== ''));
    const followsGap =
      !isInFence && lines[index - 1]?.text.trim() === '' && /^[^\s`*|-]|^`[^`]/.test(line.text);
    const last = paragraphs.at(-1);
    if (last && !isHeading && (isInSection || !followsGap)) last.push(line);
    else paragraphs.push([line]);
    isInSection ||= isHeading;
    if (line.text.startsWith('```')) isInFence = !isInFence;
  });
  return paragraphs.filter((paragraph) => joinText(paragraph));
}

/** Lists the edits that turn `before` into `after`, in the files that are known to differ. */
export function listEdits(before: Project, after: Project, paths: string[]): Edit[] {
  const [pathsBefore, pathsAfter] = [new Set(before.paths), new Set(after.paths)];
  return paths.flatMap((path): Edit[] => {
    const [oldLines, newLines] = [readLines(before, path), readLines(after, path)];
    const file = { path, line: 1, removed: [], added: [] };
    if (!pathsAfter.has(path)) return [{ ...file, removed: oldLines, whole: 'removed' }];
    if (!pathsBefore.has(path)) return [{ ...file, added: newLines, whole: 'added' }];
    const [oldText = '', newText = ''] = [before.texts.get(path), after.texts.get(path)];
    const { hunks } = structuredPatch('', '', oldText, newText, '', '', { context: 0 });
    if (!hunks.length) return [{ ...file, whole: 'changed' }];

    return hunks.flatMap((hunk) => {
      const removed = oldLines.slice(hunk.oldStart - 1, hunk.oldStart - 1 + hunk.oldLines);
      const added = newLines.slice(hunk.newStart - 1, hunk.newStart - 1 + hunk.newLines);
      if (!isDocument(path)) return [{ path, line: hunk.oldStart, removed, added }];
      const [gone, come] = [splitParagraphs(removed), splitParagraphs(added)];
      return Array.from({ length: Math.max(gone.length, come.length) }, (_, index) => ({
        path,
        line: gone[index]?.[0]?.line ?? hunk.oldStart,
        removed: gone[index] ?? [],
        added: come[index] ?? [],
      }));
    });
  });
}
