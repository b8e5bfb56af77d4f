// Reads the rows and cells of a table that a person has filled in, and reports faults by line.
import { collectProblems, didYouMean, InputError, type Problem } from './errors.js';
import { decodeTable, parseBoolean, readTable, type Table, type TableShape } from './table.js';

export type RowShape<C extends string> = TableShape<C> & { required: readonly C[] };

const mostProblemsShown = 20;

/** Throws the first few problems, if there are any, and says how many more there are. */
export function throwProblems(problems: Problem[]): void {
  if (!problems.length) return;
  const more = problems.length - mostProblemsShown;
  const rest = more > 0 ? [{ message: `… and ${more} more` }] : [];
  throw new InputError(...problems.slice(0, mostProblemsShown), ...rest);
}

/** Passes each row to `read`. If any row is faulty, the faults of all rows are thrown together. */
export function readRows<C extends string, T>(
  file: string,
  bytes: Buffer,
  shape: RowShape<C>,
  read: (row: Table<C>['rows'][number], names: string[]) => T,
): T[] {
  const problems: Problem[] = [];
  const table = collectProblems(problems, () => readTable(decodeTable(bytes), shape));
  const { names = [], rows = [], problems: tableProblems = [] } = table ?? {};
  const absent = shape.required.filter((column) => !names.includes(column));
  for (const problem of tableProblems) problems.push(problem);
  if (absent.length && !problems.length)
    problems.push({ message: `no column ${absent.join(' or ')}`, hint: shape.hint });
  const results = (absent.length ? [] : rows).map((row) => {
    const found: Problem[] = [];
    const result = collectProblems(found, () => read(row, names));
    problems.push(...found.map((problem) => ({ ...problem, line: row.line })));
    return result as T;
  });
  problems.sort((a, b) => (a.line ?? 0) - (b.line ?? 0));
  throwProblems(problems.map((problem) => ({ ...problem, file })));
  return results;
}

export function refuseRow(message: string, hint: string): never {
  throw new InputError({ message, hint });
}

export const refuseValue = (column: string, text: string, hint: string): never =>
  refuseRow(`${column} cannot be "${text}"`, hint);

export const refuseEmpty = (column: string): never =>
  refuseRow(`${column} is empty`, 'Fill it in, or remove the row.');

/** Gives undefined for an empty cell, and for marks of missing data such as `NA` and `#N/A`. */
export function readCell(cell = ''): string | undefined {
  const text = cell.trim();
  return /^(|#?n\/?a|<na>|nan|null|[-–])$/i.test(text) ? undefined : text;
}

/** Makes names comparable: spreadsheets change a name's case, and macOS the form of its accents. */
export const foldName = (name: string): string => name.trim().normalize('NFC').toLowerCase();

export function readWord<T extends string>(
  column: string,
  cell: string | undefined,
  words: readonly T[],
): T | undefined {
  const text = readCell(cell);
  if (text === undefined) return undefined;
  return (
    words.find((word) => word === text.toLowerCase()) ??
    refuseValue(column, text, didYouMean(text, words, `It takes ${words.join(', ')}.`))
  );
}

export function readYesOrNo(column: string, cell: string | undefined): boolean | undefined {
  const text = readCell(cell);
  if (text === undefined) return undefined;
  return parseBoolean(text) ?? refuseValue(column, text, 'Write yes or no, or 1 or 0.');
}
