import { collectProblems, InputError, type Problem } from '../platform/errors.js';
import { decodeTable, readTable, type Table, type TableShape } from '../platform/table.js';

export type RowShape<C extends string> = TableShape<C> & { required: readonly C[] };

const problemsShown = 20;

export function refuseAny(problems: Problem[]): void {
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
  refuseAny(problems.map((problem) => ({ ...problem, file })));
  return results;
}
