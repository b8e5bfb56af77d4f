import { formatValue, type ResultTable } from '../scoring/result-table.js';
import { fit, restyle } from './layout.js';
import { measureWidth, styled, type Line, type Span } from './spans.js';

const gap = 2;

/** Lays a table out in pages of columns that fit `width`. Each page repeats the first column. */
export function paginateColumns({ columns, rows }: ResultTable, width: number) {
  const textsOf = (cells: ResultTable['rows'][number]['cells']) =>
    columns.map(({ kind }, at) => formatValue(cells[at], kind));
  const head = columns.map(({ title }) => title);
  const [longest = 0, ...widths] = rows
    .map(({ cells }) => textsOf(cells))
    .reduce(
      (most, texts) => most.map((each, at) => Math.max(each, measureWidth(texts[at] ?? ''))),
      head.map(measureWidth),
    );
  const nameWidth = Math.min(longest, Math.floor(width / 2));

  const pages: { at: number; width: number }[][] = [];
  let room = 0;
  for (const [index, own] of widths.entries()) {
    // A figure stays on one page with its interval.
    const isFollowed = head[index + 2]?.endsWith('95% CI');
    if (own + gap + (isFollowed ? (widths[index + 1] as number) + gap : 0) > room) {
      pages.push([]);
      room = width - nameWidth;
    }
    pages.at(-1)?.push({ at: index + 1, width: own + gap });
    room -= own + gap;
  }

  return pages.map((page) => {
    const line = (texts: string[]): Span[] => [
      ...fit(texts[0] ?? '', nameWidth),
      ...page.map(({ at, width: own }) => {
        const text = texts[at] ?? '';
        const padding = ' '.repeat(own - gap - measureWidth(text));
        return ' '.repeat(gap) + (columns[at]?.kind === 'text' ? text + padding : padding + text);
      }),
    ];
    return { head: line(head), row: ({ cells }: (typeof rows)[number]) => line(textsOf(cells)) };
  });
}

/** A table that is wider than `width` continues below, with its first column repeated. */
export const renderResultTable = (table: ResultTable, width = Infinity): Line[] => [
  styled('cyan', table.title),
  ...paginateColumns(table, width).flatMap((page) => [
    restyle('bold', page.head),
    ...table.rows.map((row) => (row.isTotal ? restyle('bold', page.row(row)) : page.row(row))),
  ]),
  styled('dim', table.caption),
];

export const renderResultTables = (tables: ResultTable[], width?: number): Line[] =>
  tables.flatMap((table) => [...renderResultTable(table, width), '']);
