import { plural } from '../platform/text.js';
import { measureWidth, styled, type Line, type Span } from './spans.js';

/** Aligns rows in columns: to the left, and from column `rightFrom` on to the right. */
export function renderTable(head: string[], rows: Span[][], rightFrom = Infinity): Line[] {
  const all = head.length ? [head.map((title) => styled('bold', title)), ...rows] : rows;
  const widths: number[] = [];
  for (const row of all) {
    row.forEach((cell, at) => (widths[at] = Math.max(widths[at] ?? 0, measureWidth(cell))));
  }
  return all.map((row) =>
    row.flatMap((cell, at) => {
      const padding = ' '.repeat((widths[at] ?? 0) - measureWidth(cell));
      return at >= rightFrom ? [padding, cell, '  '] : [cell, padding, '  '];
    }),
  );
}

export const marks = {
  pass: styled('green', '✓'),
  warn: styled('yellow', '!'),
  fail: styled('red', '✗'),
  skip: styled('yellow', '-'),
};

/** Unlike `indent`, it takes no carriage return for the start of a line. */
export const indentBlock = (text: string, by = '  '): string =>
  by + text.trimEnd().replaceAll('\n', `\n${by}`);

export const renderField = (name: string, value: Line): Line =>
  [styled('bold', name.padEnd(9)), ' ', value].flat();

export const renderPassage = (title: string, text: string): Line[] => [
  '',
  styled('bold', title),
  text.trim() ? indentBlock(text) : styled('dim', '  (none)'),
];

export const renderBullets = (items: readonly string[]): Line[] =>
  items.map((item) => `  - ${indentBlock(item, '    ').trimStart()}`);

/** Nothing at all when there are no items. */
export const renderList = (title: string, items: readonly string[] = []): Line[] =>
  items.length ? ['', styled('bold', title), ...renderBullets(items)] : [];

const keptAtEachEnd = 160;

/** How to see what is folded, such as "o unfolds". Without it, nothing is folded. */
export type UnfoldHint = string | undefined;

/** The start and the end of a long text, around a count of what lies between. */
export function renderFolded(
  whole: string,
  folding: UnfoldHint,
  show: (text: string) => Line,
): Line[] {
  const text = whole.trimEnd();
  if (!text) return [];
  if (folding === undefined) return [show(text)];
  const head = text.slice(0, keptAtEachEnd).split('\n', 3).join('\n');
  const tail = text.slice(-keptAtEachEnd).split('\n').slice(-2).join('\n');
  const hidden = text.slice(head.length, -tail.length);
  const lines = hidden.split('\n').length - 2;
  if (lines < 2 && hidden.length < keptAtEachEnd) return [show(text)];
  const amount = lines < 2 ? plural(hidden.length, 'character') : plural(lines, 'line');
  return [show(head), styled('cyan', `    … ${amount} more: ${folding}`), show(tail)];
}

export const renderWarning = (text: string): Line => [marks.warn, ` ${text}`];
