// Tables of results, which may have more columns than the terminal has room for.
import { formatValue, type ResultTable } from '../scoring/result-table.js';
import { fit, restyle } from './layout.js';
import { measureWidth, styled, type Line, type Span } from './spans.js';

type Row = ResultTable['rows'][number];

/** The space between two columns. */
const gap = 2;

/** A column after the first, which holds the rows' names. */
interface DataColumn {
  index: number;
  title: string;
  isText: boolean;
  width: number;
}

/** Splits columns into pages that fit `room`. An estimate stays on one page with its interval. */
function splitIntoPages(columns: DataColumn[], room: number): DataColumn[][] {
  const pages: DataColumn[][] = [];
  let roomLeft = 0;
  for (const [position, column] of columns.entries()) {
    const next = columns[position + 1];
    const intervalWidth = next?.title.endsWith('95% CI') ? gap + next.width : 0;
    if (gap + column.width + intervalWidth > roomLeft) {
      pages.push([]);
      roomLeft = room;
    }
    pages.at(-1)?.push(column);
    roomLeft -= gap + column.width;
  }
  return pages;
}

/** Lays a table out in pages of columns that fit `width`. Each page repeats the first column. */
export function paginateColumns({ columns, rows }: ResultTable, width: number) {
  const formatRow = ({ cells }: Row) =>
    columns.map(({ kind }, index) => formatValue(cells[index], kind));
  const titles = columns.map(({ title }) => title);
  const texts = [titles, ...rows.map(formatRow)];
  const [nameColumn, ...dataColumns] = columns.map(({ title, kind }, index) => ({
    index,
    title,
    isText: kind === 'text',
    width: texts.reduce((widest, row) => Math.max(widest, measureWidth(row[index] ?? '')), 0),
  }));
  const nameWidth = Math.min(nameColumn?.width ?? 0, Math.floor(width / 2));

  return splitIntoPages(dataColumns, width - nameWidth).map((page) => {
    const alignCells = (cells: string[]): Span[] => [
      ...fit(cells[0] ?? '', nameWidth),
      ...page.map((column) => {
        const text = cells[column.index] ?? '';
        const padding = ' '.repeat(column.width - measureWidth(text));
        return ' '.repeat(gap) + (column.isText ? text + padding : padding + text);
      }),
    ];
    return { head: alignCells(titles), row: (row: Row) => alignCells(formatRow(row)) };
  });
}

/** A table that is wider than `width` continues below, with its first column repeated. */
const renderResultTable = (table: ResultTable, width = Infinity): Line[] => [
  styled('cyan', table.title),
  ...paginateColumns(table, width).flatMap((page) => [
    restyle('bold', page.head),
    ...table.rows.map((row) => (row.isTotal ? restyle('bold', page.row(row)) : page.row(row))),
  ]),
  styled('dim', table.caption),
];

export const renderResultTables = (tables: ResultTable[], width?: number): Line[] =>
  tables.flatMap((table) => [...renderResultTable(table, width), '']);
