// Reads tables as people and spreadsheets save them, and writes CSV that is safe to open in one.
import { CsvError, parse } from 'csv-parse/sync';
import { stringify } from 'csv-stringify/sync';
import { errorMessage, findNearest, InputError, type Problem } from './errors.js';
import { findBinaryLine, toText } from './text-file.js';

export interface TableShape<C extends string> {
  columns: readonly C[];
  /** The header is the first line that names all of these, so a title or `sep=` may come first. */
  known: readonly [C, ...C[]];
  /** Columns that hold no answers. A title that only resembles one of these is the user's own. */
  exact?: readonly C[];
  /** Other titles for columns, in lower case with underscores. */
  aliases?: Readonly<Record<string, C>>;
  /** What to tell the user if there is no header. */
  hint: string;
}

/** Empty cells are left out. The problems name no file, so the caller adds that. */
export interface Table<C extends string, V = string> {
  names: string[];
  rows: { line: number; cells: Partial<Record<C, V>> }[];
  problems: Problem[];
}

/**
 * A leading apostrophe stops a spreadsheet from running a cell as a formula. Cells that already
 * have apostrophes get one more, so that reading can always take exactly one off.
 */
const formula = /^'*[=+\-@\t\r＝＋－＠]/;
const escapeFormula = (text: string) => (formula.test(text) ? `'${text}` : text);
const unescapeFormula = (text: string) =>
  text.startsWith("'") && formula.test(text) ? text.slice(1) : text;

/** Writes CSV in which no text is a formula. Numbers stay numbers, and null is an empty cell. */
export const toCsv = (rows: readonly (readonly (string | number | null | undefined)[])[]): string =>
  stringify(
    rows.map((row) => row.map((cell) => (typeof cell === 'string' ? escapeFormula(cell) : cell))),
    { quoted_match: /[;\t]/ },
  );

/** Spreadsheets write true and false in their user's language. */
export function parseBoolean(cell: unknown): boolean | undefined {
  const text = String(cell).trim();
  if (/^(true|t|yes|y|1([.,]0+)?(e\+?0+)?|wahr|vrai|verdadero)$/i.test(text)) return true;
  return /^(false|f|no|n|0([.,]0+)?(e\+?0+)?|falsch|faux|falso)$/i.test(text) ? false : undefined;
}

/** Turns a title such as "Task done" into its column's name, `task_done`. */
export function toColumnName({ columns, aliases = {} }: TableShape<string>, title: string): string {
  const name = title
    .trim()
    .toLowerCase()
    .replace(/[\s-]+/g, '_');
  if (Object.hasOwn(aliases, name)) return aliases[name] as string;
  return columns.find((column) => column.replaceAll('_', '') === name) ?? name;
}

/** Extra columns are allowed, but a misspelt or doubled column would silently lose answers. */
export function findHeaderProblems(shape: TableShape<string>, names: string[], line: number) {
  const { columns, exact = [] } = shape;
  const absent = columns.filter((column) => !names.includes(column) && !exact.includes(column));
  return names.flatMap((name, at): Problem[] => {
    if (columns.includes(name)) {
      const isSecond = names.indexOf(name) < at;
      return isSecond ? [{ line, message: `a second column "${name}"`, hint: 'Keep one.' }] : [];
    }
    const meant = findNearest(name, absent);
    const hint = `Did you mean "${meant ?? ''}"? Rename it.`;
    return meant ? [{ line, message: `unknown column "${name}"`, hint }] : [];
  });
}

function findHeader(lines: string[], shape: TableShape<string>) {
  for (const [at, line] of lines.entries()) {
    const delimiter = [',', ';', '\t', '|'].find((each) => {
      const titles = line.replaceAll('"', '').split(each);
      return shape.known.every((name) =>
        titles.some((title) => toColumnName(shape, title) === name),
      );
    });
    if (delimiter) return { at, delimiter };
  }
  const message = `no header with the columns ${shape.known.join(' and ')}`;
  throw new InputError({ line: 1, message, hint: shape.hint });
}

function splitRecords(lines: string[], at: number, delimiter: string) {
  const body = lines.slice(at);
  // Without quotes a line is a record, and splitting is many times quicker than the parser.
  if (!body.some((line) => line.includes('"')))
    return body.map((text, below) => ({ line: at + below + 1, values: text.split(delimiter) }));
  const records: { line: number; values: string[] }[] = [];
  let line = at + 1;
  try {
    parse(body.join('\n'), {
      delimiter,
      ltrim: delimiter !== '\t',
      relax_column_count: true,
      relax_quotes: true,
      on_record(values: string[], { lines: read }) {
        records.push({ line, values });
        line = at + read + 1;
        return null;
      },
    });
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    const message = `not valid CSV: ${errorMessage(error).split(':')[0] ?? ''}`;
    const hint = 'Close the quote, and double any quote inside a cell.';
    throw new InputError({ line, message, hint });
  }
  return records;
}

export function readTable<C extends string>(text: string, shape: TableShape<C>): Table<C> {
  const lines = text.split('\n');
  const { at, delimiter } = findHeader(lines, shape);
  const [header, ...body] = splitRecords(lines, at, delimiter);
  const names = header?.values.map((title) => toColumnName(shape, title)) ?? [];
  const table: Table<C> = { names, rows: [], problems: findHeaderProblems(shape, names, at + 1) };
  const isColumn = names.map((name) => shape.columns.includes(name as C));
  const titles = shape.known.map((name) => [name, header?.values[names.indexOf(name)]] as const);
  for (const { line, values } of body) {
    const cells: Partial<Record<C, string>> = {};
    let width = 0;
    for (const [column, value] of values.entries()) {
      if (!value.trim()) continue;
      width = column + 1;
      if (isColumn[column]) cells[names[column] as C] = unescapeFormula(value.replace(/^ +/, ''));
    }
    // The header is repeated where tables were pasted together.
    if (!width || titles.every(([name, title]) => cells[name] === title?.trimStart())) continue;
    if (width <= names.length) table.rows.push({ line, cells });
    else {
      const hint = `Put double quotes round a cell that holds ${JSON.stringify(delimiter)}.`;
      table.problems.push({ line, message: 'more cells than the header has columns', hint });
    }
  }
  return table;
}

/** Decodes a saved table, with LF line ends. */
export function decodeTable(bytes: Uint8Array): string {
  const line = findBinaryLine(bytes);
  if (!line) return toText(bytes).replace(/\r*\n|\r/g, '\n');
  const hint = 'In a spreadsheet, save it as "CSV UTF-8".';
  throw new InputError({ line, message: 'not UTF-8 or UTF-16 text', hint });
}
