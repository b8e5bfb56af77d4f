import { isFields, parseFields } from '../platform/json-lines.js';
import {
  columnName,
  headerProblems,
  readTable,
  tableText,
  toCsv,
  type Table,
  type TableShape,
} from '../platform/table.js';
import { lineAt } from '../platform/text.js';
import { columns, type Cells, type Column } from './rows.js';

export type Sheet = Pick<Table<Column, unknown>, 'rows' | 'problems'>;

const shape: TableShape<Column> = {
  columns,
  known: ['episode', 'label'],
  aliases: { id: 'episode', episode_id: 'episode', reviewer: 'annotator' },
  hint: '`paranoia label RUN --export FILE.csv --blank` writes a file to fill in.',
};

export const labelsCsv = (rows: Partial<Record<Column, string>>[]): string =>
  toCsv([columns, ...rows.map((row) => columns.map((name) => row[name] ?? ''))]);

const isColumn = (name: string): name is Column => columns.some((column) => column === name);

const isEmpty = (value: unknown): boolean =>
  typeof value === 'string' ? !value.trim() : Array.isArray(value) ? !value.length : value == null;

const cellsOf = (names: string[], values: unknown[]): Cells =>
  Object.fromEntries(
    names.flatMap((name, at) =>
      isColumn(name) && !isEmpty(values[at]) ? [[name, values[at]]] : [],
    ),
  );

function readJson(text: string): Sheet {
  const sheet: Sheet = { rows: [], problems: [] };
  const add = (fields: unknown, line: number) => {
    if (!isFields(fields)) {
      const hint = 'Write each label as one {…} on a line of its own.';
      return sheet.problems.push({ line, message: 'not a JSON object', hint });
    }
    const names = Object.keys(fields).map((title) => columnName(shape, title));
    sheet.problems.push(...headerProblems(shape, names, line));
    return sheet.rows.push({ line, cells: cellsOf(names, Object.values(fields)) });
  };
  const whole = parseFields(`{"whole":${text}}`)?.whole;
  if (whole === undefined) {
    text.split('\n').forEach((line, at) => line.trim() && add(parseFields(line), at + 1));
    return sheet;
  }
  // One document, as a model or --json writes it. A row's line is where its id next stands.
  const ids = text.matchAll(/"(?:episode|id)"\s*:/gi);
  let [line, offset] = [1, 0];
  for (const fields of [isFields(whole) ? (whole.rows ?? whole) : whole].flat()) {
    const next = ids.next().value?.index ?? offset;
    line += lineAt(text.slice(offset, next), Infinity) - 1;
    offset = next;
    add(fields, line);
  }
  return sheet;
}

/** Reads CSV or JSON Lines, whichever the content is. */
export function readSheet(saved: Buffer): Sheet {
  // A model's answer often comes in a Markdown fence. Blanking it keeps the lines' numbers.
  const bare = tableText(saved).replace(/^(\s*)```\w*(\n[^]*\n)```\s*$/, '$1$2');
  return /^\s*(\{|\[\s*[{\]])/.test(bare) ? readJson(bare) : readTable(bare, shape);
}
