import { showControlCharacters } from '../platform/text.js';
import { measureWidth, styled, toPlainText, type Line, type Span, type Style } from './spans.js';
import { isNarrow } from './width.js';

export interface Size {
  width: number;
  height: number;
}

let segmenter: Intl.Segmenter | undefined;

/** The characters of a text as a reader counts them. */
export const graphemes = (text: string): string[] =>
  isNarrow(text)
    ? text.split('')
    : Array.from((segmenter ??= new Intl.Segmenter()).segment(text), ({ segment }) => segment);

const withText = (span: Span, text: string): Span =>
  typeof span === 'string' ? text : { ...span, text };

/** What the terminal will show: a tab or a control character has no width of its own to go by. */
const shown = (line: Line): Span[] =>
  [line]
    .flat()
    .map((span) =>
      withText(span, showControlCharacters(toPlainText(span)).replaceAll('\t', '    ')),
    );

/** Splits spans after the most text that fits in `width` columns. */
function cut(spans: Span[], width: number): [Span[], Span[]] {
  let room = width;
  for (const [at, span] of spans.entries()) {
    const text = toPlainText(span);
    const whole = text.length > 20 * width ? Infinity : measureWidth(text);
    if (whole <= room) {
      room -= whole;
      continue;
    }
    let length = 0;
    for (const character of graphemes(text.slice(0, 20 * width))) {
      if ((room -= measureWidth(character)) < 0) break;
      length += character.length;
    }
    return [
      [...spans.slice(0, at), withText(span, text.slice(0, length))],
      [withText(span, text.slice(length)), ...spans.slice(at + 1)],
    ];
  }
  return [spans, []];
}

/** One row of exactly `width` columns. */
export function fit(line: Line, width: number): Span[] {
  const spans = shown(line).map((span) =>
    withText(span, toPlainText(span).replaceAll('\n', ' ⏎ ')),
  );
  const [head, rest] = cut(spans, width);
  const kept = rest.length && width > 0 ? [...cut(head, width - 1)[0], '…'] : head;
  return [...kept, ' '.repeat(Math.max(0, width - measureWidth(kept)))];
}

export function splitAt(spans: Span[], offset: number): [Span[], Span[]] {
  let start = 0;
  const parts = spans.map((span) => {
    const text = toPlainText(span);
    const at = Math.max(0, offset - start);
    start += text.length;
    return [withText(span, text.slice(0, at)), withText(span, text.slice(at))] as const;
  });
  return [
    parts.map(([head]) => head).filter(toPlainText),
    parts.map(([, rest]) => rest).filter(toPlainText),
  ];
}

export function paragraphs(line: Line): Span[][] {
  const rows: Span[][] = [[]];
  for (const span of shown(line)) {
    for (const [at, text] of toPlainText(span).split('\n').entries()) {
      if (at) rows.push([]);
      rows.at(-1)?.push(withText(span, text));
    }
  }
  return rows;
}

/** Breaks lines at spaces where it can, and keeps their indentation. */
export function wrap(lines: Line[], columns: number): Span[][] {
  const width = Math.max(columns, 8);
  return lines.flatMap(paragraphs).flatMap((paragraph) => {
    const hang = ' '.repeat(
      Math.min(/^ *(- )?/.exec(toPlainText(paragraph))?.[0].length ?? 0, width / 4),
    );
    const rows: Span[][] = [];
    for (let left = paragraph; ;) {
      const [head, rest] = cut(left, width);
      if (!rest.length) return [...rows, left];
      const fitting = toPlainText(head);
      const space = fitting.lastIndexOf(' ') + 1;
      const [row, next] = splitAt(
        left,
        space > width / 3 ? space : Math.max(fitting.length, hang.length + 1),
      );
      rows.push(row);
      left = [hang, ...next];
    }
  });
}

export const restyled = (style: Style, line: Line): Span => styled(style, toPlainText(line));

export const inner = ({ width, height }: Size): Size => ({
  width: width - 4,
  height: Math.max(1, height - 2),
});

/** A box of exactly this size, with its title in the top border. */
export function panel(title: string, lines: Line[], size: Size, corner = ''): Span[][] {
  const { width, height } = inner(size);
  const border = (text: string) => styled('dim', text);
  const edge = (left: string, label: Span, right: string): Span[] => {
    const [kept] = cut(shown(label), width);
    return [
      border(`${left}─`),
      ...kept,
      border(`${'─'.repeat(Math.max(0, width + 1 - measureWidth(kept)))}${right}`),
    ];
  };
  return [
    edge('╭', styled('bold', title && ` ${title.replaceAll('\n', ' ')} `), '╮'),
    ...Array.from({ length: height }, (_, at) => [
      border('│ '),
      ...fit(lines[at] ?? '', width),
      border(' │'),
    ]),
    edge('╰', border(corner && ` ${corner} `), '╯'),
  ];
}

export const beside = (left: Span[][], right: Span[][]): Span[][] =>
  left.map((row, at) => [...row, ...(right[at] ?? [])]);

/** Two panes: side by side on a wide terminal, and else one above the other. */
export function split(size: Size, first: Size, wideFrom = 120) {
  const isWide = size.width >= wideFrom;
  const a = isWide ? { ...size, width: first.width } : { ...size, height: first.height };
  const b = isWide
    ? { ...size, width: size.width - a.width }
    : { ...size, height: size.height - a.height };
  const join = (one: Span[][], other: Span[][]) =>
    isWide ? beside(one, other) : [...one, ...other];
  return { a, b, join, isWide };
}
