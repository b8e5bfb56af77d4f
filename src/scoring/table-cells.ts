import { didYouMean, InputError } from '../platform/errors.js';
import { parseBoolean } from '../platform/table.js';

export function refuse(message: string, hint: string): never {
  throw new InputError({ message, hint });
}

export const refuseValue = (column: string, text: string, hint: string): never =>
  refuse(`${column} cannot be "${text}"`, hint);

export const refuseEmpty = (column: string): never =>
  refuse(`${column} is empty`, 'Fill it in, or remove the row.');

/** Undefined for an empty cell, and for what R, pandas and spreadsheets put in one. */
export function filled(cell = ''): string | undefined {
  const text = cell.trim();
  return /^(|#?n\/?a|<na>|nan|null|[-–])$/i.test(text) ? undefined : text;
}

/** Spreadsheets change the case of what is typed, and macOS the form of its accents. */
export const folded = (name: string): string => name.trim().normalize('NFC').toLowerCase();

export function wordIn<T extends string>(
  column: string,
  cell: string | undefined,
  words: readonly T[],
): T | undefined {
  const text = filled(cell);
  if (text === undefined) return undefined;
  return (
    words.find((word) => word === text.toLowerCase()) ??
    refuseValue(column, text, didYouMean(text, words, `It takes ${words.join(', ')}.`))
  );
}

export function answerIn(column: string, cell: string | undefined): boolean | undefined {
  const text = filled(cell);
  if (text === undefined) return undefined;
  return parseBoolean(text) ?? refuseValue(column, text, 'Write yes or no, or 1 or 0.');
}
