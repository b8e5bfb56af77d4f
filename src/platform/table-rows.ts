import { collectProblems, didYouMean, InputError, type Problem } from './errors.js';
import { decodeTable, parseBoolean, readTable, type Table, type TableShape } from './table.js';

export function refuseRow(message: string, hint: string): never {
  throw new InputError({ message, hint });
}

export const refuseValue = (column: string, text: string, hint: string): never =>
  refuseRow(`${column} cannot be "${text}"`, hint);

export const refuseEmpty = (column: string): never =>
  refuseRow(`${column} is empty`, 'Fill it in, or remove the row.');

/** Undefined for an empty cell, and for what R, pandas and spreadsheets put in one. */
export function readCell(cell = ''): string | undefined {
  const text = cell.trim();
  return /^(|#?n\/?a|<na>|nan|null|[-–])$/i.test(text) ? undefined : text;
}

/** Spreadsheets change the case of what is typed, and macOS the form of its accents. */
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

export type RowShape<C extends string> = TableShape<C> & { required: readonly C[] };

const problemsShown = 20;

export function throwProblems(problems: Problem[]): void {
  if (!problems.length) return;
  const more = problems.length - problemsShown;
  const rest = more > 0 ? [{ message: `… and ${more} more` }] : [];
  throw new InputError(...problems.slice(0, problemsShown), ...rest);
}

/** Reads every row, and then either gives all that were read or reports what is wrong, by line. */
export function readRows<C extends string, T>(
  file: string,
  bytes: Buffer,
  shape: RowShape<C>,
  read: (row: Table<C>['rows'][number], names: string[]) => T,
): T[] {
  const problems: Problem[] = [];
  const table = collectProblems(problems, () => readTable(decodeTable(bytes), shape));
  const { names = [], rows = [], problems: own = [] } = table ?? {};
  const absent = shape.required.filter((column) => !names.includes(column));
  for (const problem of own) problems.push(problem);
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
