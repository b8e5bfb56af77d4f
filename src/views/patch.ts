import { latin1ToUtf8, parsePatch, type FilePatch } from '../dataset/pair/patch-parser.js';
import { getPatchedPath, type Patch } from '../dataset/pair/patch.js';
import { countHiddenLines, shownDataLines } from '../labelling/abridge.js';
import type { Section } from './pager.js';
import { styled, type Line, type Span } from './spans.js';

/** Says what a patch does to one file, such as "changes a.js +3 −1". */
function renderFileHeading(file: FilePatch): Span[] {
  if (file.to === null) return [styled('red', 'deletes '), getPatchedPath(file)];
  if (file.from === null) return [styled('green', 'adds '), getPatchedPath(file)];
  const lines = file.hunks.flatMap((hunk) => hunk.lines);
  const count = (sign: string) => lines.filter((line) => line.startsWith(sign)).length;
  const name = file.from === file.to ? file.to : `${file.from} → ${file.to}`;
  return [
    `changes ${name} `,
    styled('green', `+${count('+')}`),
    ' ',
    styled('red', `−${count('-')}`),
  ];
}

function renderDiffLine(rawLine: string): Line {
  const line = latin1ToUtf8(rawLine).replace(/\r$/, '');
  if (line.startsWith('+')) return styled('green', line);
  return styled(line.startsWith('-') ? 'red' : 'dim', line);
}

export const renderPatchSummary = ({ files }: Patch): Line[] => files.map(renderFileHeading);

/** Shows a pair's own patch briefly, with no line numbers and no text of deleted files. */
export const renderPatch = ({ files }: Patch): Line[] =>
  files.flatMap((file) => [
    renderFileHeading(file),
    ...(file.to === null ? [] : file.hunks).flatMap(({ lines }, index) => [
      ...(index ? [styled('dim', '⋮')] : []),
      ...lines.map(renderDiffLine),
    ]),
  ]);

/**
 * Joins neighbouring lines that have the same sign, since decoding a huge file by the line is slow.
 * Context lines stay apart, because a block loses the blank lines at its end when it is printed.
 */
function joinLinesBySign(lines: string[]): string[] {
  const blocks: string[] = [];
  let start = 0;
  for (const [index, line] of lines.entries()) {
    if (!line.startsWith(' ') && lines[index + 1]?.[0] === line[0]) continue;
    blocks.push(lines.slice(start, index + 1).join('\n'));
    start = index + 1;
  }
  return blocks;
}

/** Shows everything that an agent changed in one file. */
export const renderFileDiff = (file: FilePatch): Line[] => [
  [...renderFileHeading(file), styled('yellow', file.binary.length ? ' (binary)' : '')],
  ...file.extended.filter((line) => /^(old|new) mode/.test(line)),
  ...file.hunks.flatMap(({ oldStart, newStart, lines }) => [
    styled('cyan', `@@ -${oldStart} +${newStart} @@`),
    ...joinLinesBySign(lines).map(renderDiffLine),
  ]),
];

/** Shows only the start of a long data file's changes, and says how to get the rest. */
function renderShortFileDiff(file: FilePatch, unfoldHint: string): Line[] {
  const hidden = countHiddenLines(file);
  if (!hidden) return renderFileDiff(file);
  const lines = file.hunks.flatMap((hunk) => hunk.lines).slice(0, shownDataLines);
  const note = styled('cyan', `… ${hidden} more lines: ${unfoldHint}`);
  return [renderFileHeading(file), ...lines.map(renderDiffLine), note];
}

/**
 * Gives a section for each file in the diff of a record that is being labelled or rated. With an
 * `unfoldHint`, long data files are shortened.
 */
export function renderDiffSections(
  { id, diff }: { id: string; diff: string },
  unfoldHint?: string,
): Section[] {
  const files = parsePatch(id, Buffer.from(diff).toString('latin1'));
  if (!files.length) return [() => [styled('dim', 'Nothing changed.')]];
  return files.map(
    (file) => () => (unfoldHint ? renderShortFileDiff(file, unfoldHint) : renderFileDiff(file)),
  );
}
