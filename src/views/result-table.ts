import type { ResultTable } from '../scoring/tables/table.js';
import { columnPages } from './column-pages.js';
import { restyled } from './layout.js';
import { styled, type Line } from './spans.js';

/** A table that is wider than `width` continues below, with its first column repeated. */
export const resultTableLines = (table: ResultTable, width = Infinity): Line[] => [
  styled('cyan', table.title),
  ...columnPages(table, width).flatMap((page) => [
    restyled('bold', page.head),
    ...table.rows.map((row) => (row.isTotal ? restyled('bold', page.row(row)) : page.row(row))),
  ]),
  styled('dim', table.caption),
];
