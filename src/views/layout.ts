// Fits styled lines to a width. Ink can wrap text too, but commands need the same rows without Ink,
// and a scrolling view must know the rows before it draws them.
import { showControlCharacters } from '../platform/text.js';
import { measureWidth, styled, toPlainText, type Line, type Span, type Style } from './spans.js';

export interface Size {
  width: number;
  height: number;
}

/** `min` wins if the two bounds cross, as they do for the cursor of an empty list. */
export const clamp = (value: number, min: number, max: number): number =>
  Math.max(min, Math.min(max, value));

let segmenter: Intl.Segmenter | undefined;

/** The characters of a text as a reader counts them. */
export function graphemes(text: string): string[] {
  // The segmenter is slow, and ASCII does not need it.
  if (/^[ -~]*$/.test(text)) return text.split('');
  segmenter ??= new Intl.Segmenter();
  return Array.from(segmenter.segment(text), ({ segment }) => segment);
}

/** The line's text in one style. */
export const restyle = (style: Style, line: Line): Span => styled(style, toPlainText(line));

const replaceText = (span: Span, text: string): Span =>
  typeof span === 'string' ? text : { ...span, text };

/** Tabs and control characters have no width, so they are replaced before anything is measured. */
function makePrintable(line: Line): Span[] {
  const replaceControls = (text: string) => showControlCharacters(text).replaceAll('\t', '    ');
  return [line].flat().map((span) => replaceText(span, replaceControls(toPlainText(span))));
}

/** Splits spans at an offset into their text. */
export function splitAtOffset(spans: Span[], offset: number): [Span[], Span[]] {
  const head: Span[] = [];
  const rest: Span[] = [];
  let start = 0;
  for (const span of spans) {
    const text = toPlainText(span);
    const length = clamp(offset - start, 0, text.length);
    if (length > 0) head.push(replaceText(span, text.slice(0, length)));
    if (length < text.length) rest.push(replaceText(span, text.slice(length)));
    start += text.length;
  }
  return [head, rest];
}

/** An emoji can take this many code units for each column. Text beyond that cannot fit in a row. */
const maxUnitsPerColumn = 20;

/** The length of the longest start of the text that fits in `width` columns. */
function measureFittingLength(text: string, width: number): number {
  let length = 0;
  let room = width;
  for (const character of graphemes(text.slice(0, maxUnitsPerColumn * width))) {
    room -= measureWidth(character);
    if (room < 0) break;
    length += character.length;
  }
  return length;
}

/** Splits spans after the most text that fits in `width` columns. */
function splitAtWidth(spans: Span[], width: number): [Span[], Span[]] {
  let room = width;
  let offset = 0;
  for (const span of spans) {
    const text = toPlainText(span);
    const needed = text.length > maxUnitsPerColumn * width ? Infinity : measureWidth(text);
    if (needed > room) return splitAtOffset(spans, offset + measureFittingLength(text, room));
    room -= needed;
    offset += text.length;
  }
  return [spans, []];
}

const endWithEllipsis = (row: Span[], width: number): Span[] => [
  ...splitAtWidth(row, width - 1)[0],
  '…',
];

/** No terminal is this wide, so the rest of a longer span need not be measured. */
const maxRowLength = 1000;

/** A line as one row, with "⏎" for each line break. */
export function toSingleRow(line: Line): Span[] {
  return makePrintable(line).map((span) =>
    replaceText(span, toPlainText(span).slice(0, maxRowLength).replaceAll('\n', ' ⏎ ')),
  );
}

/** One row of exactly `width` columns, padded or cut. */
export function fit(line: Line, width: number): Span[] {
  const [head, rest] = splitAtWidth(toSingleRow(line), width);
  const row = rest.length && width > 0 ? endWithEllipsis(head, width) : head;
  return [...row, ' '.repeat(Math.max(0, width - measureWidth(row)))];
}

export function splitAtLineBreaks(line: Line): Span[][] {
  const lines: Span[][] = [[]];
  for (const span of makePrintable(line)) {
    for (const [index, text] of toPlainText(span).split('\n').entries()) {
      if (index > 0) lines.push([]);
      lines.at(-1)?.push(replaceText(span, text));
    }
  }
  return lines;
}

/** Breaks lines at spaces where it can. Further rows keep the indentation, and that of a list item. */
export function wrap(lines: Line[], width: number): Span[][] {
  return lines.flatMap(splitAtLineBreaks).flatMap((line) => wrapLine(line, Math.max(width, 8)));
}

function wrapLine(line: Span[], width: number): Span[][] {
  const ownIndent = /^ *(- )?/.exec(toPlainText(line))?.[0].length ?? 0;
  const indent = ' '.repeat(Math.min(ownIndent, width / 4));
  const rows: Span[][] = [];
  let remaining = line;
  for (;;) {
    const [head, overflow] = splitAtWidth(remaining, width);
    if (!overflow.length) return [...rows, remaining];
    const fitting = toPlainText(head);
    const wordStart = fitting.lastIndexOf(' ') + 1;
    // A word that would leave most of the row empty, such as a long path, is broken instead.
    const end = wordStart > width / 3 ? wordStart : Math.max(fitting.length, indent.length + 1);
    const [row, rest] = splitAtOffset(remaining, end);
    rows.push(row);
    remaining = [indent, ...rest];
  }
}

/** Wraps lines to a size. If they do not all fit, the last row ends with "…". */
export function wrapToFit(lines: Line[], { width, height }: Size): Span[][] {
  const rows = wrap(lines, width);
  if (rows.length <= height) return rows;
  return rows
    .slice(0, height)
    .map((row, index) => (index === height - 1 ? endWithEllipsis(row, width) : row));
}

const divider = ' │ ';

/** How wide each of `count` columns may be, so that `joinColumns` fills `width`. */
export const divideWidth = (width: number, count: number): number =>
  Math.floor((width + divider.length) / count) - divider.length;

/** Puts columns of wrapped rows side by side, with a rule between them. */
export function joinColumns(columns: Span[][][], columnWidth: number): Line[] {
  const height = Math.max(...columns.map(({ length }) => length));
  return Array.from({ length: height }, (_, row) =>
    columns
      .flatMap((rows) => [styled('dim', divider), ...fit(rows[row] ?? '', columnWidth)])
      .slice(1),
  );
}
