// A sheet is a CSV or JSON Lines file with one annotation in each row. Annotators who work in a
// spreadsheet, and models, export a blank sheet, fill it in and import it.

import { collectProblems, InputError, type Problem } from '../platform/errors.js';
import { hashJson } from '../platform/hash.js';
import { isFields, parseFields } from '../platform/json-lines.js';
import {
  decodeTable,
  findHeaderProblems,
  readTable,
  toColumnName,
  toCsv,
  type Table,
  type TableShape,
} from '../platform/table.js';
import { lineAt } from '../platform/text.js';

export type SheetFormat = 'csv' | 'jsonl';

/** One row as it was written, without its empty cells. A cell from JSON need not be a string. */
export type SheetCells<C extends string> = Partial<Record<C, unknown>>;

type Sheet<C extends string> = Pick<Table<C, unknown>, 'rows' | 'problems'>;

/** How many rows were new, replaced a saved annotation, repeated one, or had no answers. */
export interface ImportReport {
  added: number;
  changed: number;
  unchanged: number;
  unfilled: number;
}

export interface SheetShape<C extends string> extends TableShape<C> {
  /** The columns that a CSV header must have, beyond the `known` ones. */
  required?: readonly C[];
  /** Rows that fill this column depend on other rows, as adjudications do, and are read last. */
  readLast?: C;
}

/** The annotation in one row of a sheet. Its methods throw to refuse the row. */
export interface FilledRow {
  /** Two rows with the same key would be saved in the same place. */
  key: string;
  answers: unknown;
  /** The answers that are saved in that place already, if there are any. */
  savedAnswers: unknown;
  /** Called if an earlier row has the same key. Unless this throws, the row is skipped. */
  onRepeat(earlier: { line: number; isSame: boolean }): void;
  /** Called if the row adds or changes an annotation. */
  onChange(): void;
}

/**
 * Passes every row of a sheet to `readRow`, which gives undefined for a row without answers. If any
 * row is wrong, this throws and reports each by line, so the caller saves only after it returns.
 */
export function importRows<C extends string>(
  file: string,
  bytes: Buffer,
  shape: SheetShape<C>,
  readRow: (cells: SheetCells<C>) => FilledRow | undefined,
): ImportReport {
  const report = { added: 0, changed: 0, unchanged: 0, unfilled: 0 };
  const seen = new Map<string, { line: number; hash: string }>();
  function addRow(line: number, cells: SheetCells<C>): void {
    const row = readRow(cells);
    if (!row) {
      report.unfilled++;
      return;
    }
    const hash = hashJson(row.answers);
    const earlier = seen.get(row.key);
    if (earlier) row.onRepeat({ line: earlier.line, isSame: earlier.hash === hash });
    else if (row.savedAnswers && hashJson(row.savedAnswers) === hash) report.unchanged++;
    else {
      row.onChange();
      report[row.savedAnswers ? 'changed' : 'added']++;
    }
    if (!earlier) seen.set(row.key, { line, hash });
  }

  const unreadable: Problem[] = [];
  const sheet = collectProblems(unreadable, () => readSheet(bytes, shape));
  const { rows, problems } = sheet ?? { rows: [], problems: unreadable };
  const rank = (cells: SheetCells<C>) => (shape.readLast && shape.readLast in cells ? 1 : 0);
  for (const { line, cells } of rows.sort((a, b) => rank(a.cells) - rank(b.cells))) {
    const found: Problem[] = [];
    collectProblems(found, () => addRow(line, cells));
    // A problem that names a file is about that file, not about this line of the sheet.
    problems.push(...found.map((problem) => (problem.file ? problem : { ...problem, line })));
  }
  if (!problems.length) return report;

  const shown = problems.sort((a, b) => (a.line ?? 0) - (b.line ?? 0)).slice(0, 100);
  const more = problems.length - shown.length;
  const message = `Nothing was imported.${more ? ` There are ${more} more problems.` : ''}`;
  throw new InputError(...shown.map((problem) => ({ file, ...problem })), { message });
}

/** Reads CSV or JSON, whichever the content is. */
function readSheet<C extends string>(bytes: Buffer, shape: SheetShape<C>): Sheet<C> {
  // Models often wrap their answer in a Markdown fence. Blanking the fence keeps the line numbers.
  const text = decodeTable(bytes).replace(/^(\s*)```\w*(\n[^]*\n)```\s*$/, '$1$2');
  if (/^\s*(\{|\[\s*[{\]])/.test(text)) return readJsonSheet(text, shape);

  const table = readTable(text, shape);
  const absent = (shape.required ?? []).filter((column) => !table.names.includes(column));
  if (!absent.length) return table;
  const missing = { message: `no column ${absent.join(' or ')}`, hint: shape.hint };
  return { rows: [], problems: table.problems.length ? table.problems : [missing] };
}

function isEmptyCell(value: unknown): boolean {
  if (typeof value === 'string') return !value.trim();
  return Array.isArray(value) ? !value.length : value === null;
}

function readJsonSheet<C extends string>(text: string, shape: TableShape<C>): Sheet<C> {
  const sheet: Sheet<C> = { rows: [], problems: [] };
  for (const { line, value } of splitJsonRows(text, shape)) {
    if (!isFields(value)) {
      const hint = 'Write each row as one {…} on a line of its own.';
      sheet.problems.push({ line, message: 'not a JSON object', hint });
      continue;
    }
    const names = Object.keys(value).map((title) => toColumnName(shape, title));
    sheet.problems.push(...findHeaderProblems(shape, names, line));
    const cells: SheetCells<C> = {};
    for (const [index, cell] of Object.values(value).entries()) {
      const column = shape.columns.find((name) => name === names[index]);
      if (column && !isEmptyCell(cell)) cells[column] = cell;
    }
    sheet.rows.push({ line, cells });
  }
  return sheet;
}

/** Accepts JSON Lines, and also one document: a row, a list of rows, or `{ "rows": […] }`. */
function* splitJsonRows(text: string, { known: [idColumn] }: TableShape<string>) {
  const document = parseFields(`{"document":${text}}`)?.document;
  if (document === undefined) {
    for (const [index, line] of text.split('\n').entries()) {
      if (line.trim()) yield { line: index + 1, value: parseFields(line) };
    }
    return;
  }
  // JSON.parse gives no positions, so a row's line is taken to be that of the next id in the text.
  const ids = text.matchAll(new RegExp(`"(?:${idColumn}|id)"\\s*:`, 'gi'));
  let line = 1;
  let offset = 0;
  for (const value of [isFields(document) ? (document.rows ?? document) : document].flat()) {
    const next = ids.next().value?.index ?? offset;
    line += lineAt(text.slice(offset, next), Infinity) - 1;
    offset = next;
    yield { line, value };
  }
}

function formatCell(value: unknown): string {
  if (typeof value === 'boolean') return value ? 'yes' : 'no';
  return typeof value === 'string' ? value : '';
}

/** Writes rows as a sheet. In CSV, a cell is text, a boolean or empty. */
export function formatSheet<C extends string>(
  columns: readonly C[],
  rows: SheetCells<C>[],
  format: SheetFormat,
): string {
  if (format === 'jsonl') return rows.map((row) => `${JSON.stringify(row)}\n`).join('');
  return toCsv([columns, ...rows.map((row) => columns.map((name) => formatCell(row[name])))]);
}
