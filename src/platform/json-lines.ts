// Reads JSON that has no schema and may be damaged, such as an agent's log or a server's reply.
import { closeSync, openSync, readSync } from 'node:fs';
import { decodeBlocks } from './text-file.js';
import { plural } from './text.js';

export function* readBlocks(path: string): Generator<Buffer> {
  const file = openSync(path, 'r');
  try {
    for (;;) {
      const block = Buffer.allocUnsafe(256 * 1024);
      const size = readSync(file, block);
      if (!size) return;
      yield block.subarray(0, size);
    }
  } finally {
    closeSync(file);
  }
}

/** Splits at LF only, because a JSON string may hold a raw U+2028. */
export function* splitLines(texts: Iterable<string>): Generator<string> {
  let rest = '';
  for (const text of texts) {
    const [first = '', ...others] = text.split('\n');
    const lines = [rest + first, ...others];
    rest = lines.pop() ?? '';
    yield* lines;
  }
  if (rest) yield rest;
}

/** Reads the lines of a file without holding all of it in memory. */
export const readLines = (path: string): Generator<string> =>
  splitLines(decodeBlocks(readBlocks(path)));

/** Finds where the object that opens at `start` ends. An unclosed object runs to the end. */
function findObjectEnd(text: string, start: number): number {
  let depth = 0;
  let isQuoted = false;
  for (let at = start; at < text.length; at++) {
    const character = text[at];
    if (character === '"') isQuoted = !isQuoted;
    else if (isQuoted && character === '\\') at++;
    else if (!isQuoted && character === '{') depth++;
    else if (!isQuoted && character === '}') depth--;
    if (depth === 0) return at + 1;
  }
  return text.length;
}

/** Finds the outermost JSON objects among other text, without parsing them. */
export function* findObjectTexts(text: string): Generator<string> {
  const opening = /\{\s*"/g;
  for (let found = opening.exec(text); found; found = opening.exec(text)) {
    opening.lastIndex = findObjectEnd(text, found.index);
    yield text.slice(found.index, opening.lastIndex);
  }
}

export type Fields = Record<string, unknown>;

export const isFields = (value: unknown): value is Fields =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** Parses a JSON object, and returns undefined for any other text. */
export function parseFields(text: string): Fields | undefined {
  try {
    const value: unknown = JSON.parse(text);
    return isFields(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

// These functions read a field of unknown type, and treat a value of the wrong type as absent.
export const asFields = (value: unknown): Fields => (isFields(value) ? value : {});
export const asString = (value: unknown) => (typeof value === 'string' ? value : undefined);
export const asInteger = (value: unknown) =>
  Number.isInteger(value) ? (value as number) : undefined;
export const asFieldsList = (value: unknown): Fields[] =>
  Array.isArray(value) ? value.filter(isFields) : [];

/** Parses an object from each line. Bad lines are skipped, and a note in `gaps` counts them. */
export function* parseJsonLines(lines: Iterable<string>, name: string, gaps: string[]) {
  let skipped = 0;
  for (const line of lines) {
    const fields = parseFields(line);
    if (fields) yield fields;
    else if (line.trim()) skipped++;
  }
  if (skipped) gaps.push(`${plural(skipped, 'line')} of ${name} could not be read`);
}
