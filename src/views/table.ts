import { styled, widthOf, type Line, type Span } from './spans.js';

/** Aligns rows in columns: to the left, and from column `rightFrom` on to the right. */
export function table(head: string[], rows: Span[][], rightFrom = Infinity): Line[] {
  const all = head.length ? [head.map((title) => styled('bold', title)), ...rows] : rows;
  const widths: number[] = [];
  for (const row of all) {
    row.forEach((cell, at) => (widths[at] = Math.max(widths[at] ?? 0, widthOf(cell))));
  }
  return all.map((row) =>
    row.flatMap((cell, at) => {
      const padding = ' '.repeat((widths[at] ?? 0) - widthOf(cell));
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
