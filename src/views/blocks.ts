// The building blocks of every view: marks, notes, tables, titled sections and folded text.
import { plural } from '../platform/text.js';
import { keepParts, type OptionalText } from './amounts.js';
import { measureWidth, styled, type Line, type Span, type Style } from './spans.js';

export const marks = {
  pass: styled('green', '✓'),
  warn: styled('yellow', '!'),
  fail: styled('red', '✗'),
  skip: styled('yellow', '-'),
  untested: styled('dim', '·'),
};

export const renderWarning = (text: string): Line => [marks.warn, ` ${text}`];

export const renderFailure = (text: string): Line => [marks.fail, ` ${text}`];

/** Gives each note a line in one style. A note that does not apply is written `condition && text`. */
export function renderNotes(style: Style, notes: readonly OptionalText[]): Line[] {
  return keepParts(notes).map((note) => styled(style, note));
}

/** Keeps the first `limit` lines, and counts the rest in a line that ends with `suffix`. */
export function truncateLines(lines: Line[], limit: number, suffix = ''): Line[] {
  if (lines.length <= limit) return lines;
  return [...lines.slice(0, limit), `… and ${lines.length - limit} more${suffix}`];
}

/** Aligns cells in columns: to the left, and from the column `rightFrom` on to the right. */
export function renderTable(
  head: string[],
  rows: (Span | number)[][],
  rightFrom = Infinity,
): Line[] {
  const body = rows.map((row) => row.map((cell) => (typeof cell === 'number' ? `${cell}` : cell)));
  const allRows = head.length ? [head.map((title) => styled('bold', title)), ...body] : body;
  const widths: number[] = [];
  for (const row of allRows) {
    for (const [column, cell] of row.entries()) {
      widths[column] = Math.max(widths[column] ?? 0, measureWidth(cell));
    }
  }
  return allRows.map((row) =>
    row.flatMap((cell, column) => {
      const padding = ' '.repeat((widths[column] ?? 0) - measureWidth(cell));
      return column >= rightFrom ? [padding, cell, '  '] : [cell, padding, '  '];
    }),
  );
}

/** Indents an agent's text. Unlike `indent`, it does not treat a carriage return as a new line. */
export const indentBlock = (text: string, margin = '  '): string =>
  margin + text.trimEnd().replaceAll('\n', `\n${margin}`);

export const renderField = (name: string, value: Line): Line =>
  [styled('bold', name.padEnd(9)), ' ', value].flat();

export const renderBullets = (items: readonly string[]): Line[] =>
  items.map((item) => `  - ${indentBlock(item, '    ').trimStart()}`);

/** Puts a title over some lines. With no lines, the title is left out too. */
export const renderSection = (title: string, lines: Line[]): Line[] =>
  lines.length ? [styled('bold', title), ...lines] : [];

/** Like `renderSection`, with a blank line before the title. */
export const renderSpacedSection = (title: string, lines: Line[]): Line[] =>
  lines.length ? ['', ...renderSection(title, lines)] : [];

export const renderList = (title: string, items: readonly string[] = []): Line[] =>
  renderSpacedSection(title, renderBullets(items));

export const renderPassage = (text: string): Line =>
  text.trim() ? indentBlock(text) : styled('dim', '  (none)');

/** Tells the user how to see folded text, such as "o unfolds". With no hint, nothing is folded. */
export type UnfoldHint = string | undefined;

/** The most characters that are kept at each end of a folded text. */
const foldedEndLength = 160;

/** Shows the start and the end of a long text, with a count of what is hidden between them. */
export function renderFolded(
  fullText: string,
  unfoldHint: UnfoldHint,
  renderText: (text: string) => Line,
): Line[] {
  const text = fullText.trimEnd();
  if (!text) return [];
  if (unfoldHint === undefined) return [renderText(text)];
  const head = text.slice(0, foldedEndLength).split('\n', 3).join('\n');
  const tail = text.slice(-foldedEndLength).split('\n').slice(-2).join('\n');
  const hidden = text.slice(head.length, -tail.length);
  const hiddenLines = hidden.split('\n').length - 2;
  if (hiddenLines < 2 && hidden.length < foldedEndLength) return [renderText(text)];
  const amount = hiddenLines < 2 ? plural(hidden.length, 'character') : plural(hiddenLines, 'line');
  return [
    renderText(head),
    styled('cyan', `    … ${amount} more: ${unfoldHint}`),
    renderText(tail),
  ];
}
