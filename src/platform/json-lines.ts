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

/** Only LF ends a line: JSON may hold a raw U+2028. */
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

/** The lines of a file, a block at a time. */
export const readLines = (path: string): Generator<string> =>
  splitLines(decodeBlocks(readBlocks(path)));

/** The outermost objects among other text. One that is never closed runs to the end. */
export function* findObjectTexts(text: string): Generator<string> {
  const opening = /\{\s*"/g;
  for (let found = opening.exec(text); found; found = opening.exec(text)) {
    let [at, depth, isQuoted] = [found.index, 0, false];
    do {
      const character = text[at++];
      if (character === '"') isQuoted = !isQuoted;
      else if (isQuoted) at += Number(character === '\\');
      else depth += Number(character === '{') - Number(character === '}');
    } while (depth && at < text.length);
    yield text.slice(found.index, at);
    opening.lastIndex = at;
  }
}

export type Fields = Record<string, unknown>;

export const isFields = (value: unknown): value is Fields =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** The object in `text`, if it is the JSON of one. */
export function parseFields(text: string): Fields | undefined {
  try {
    const value: unknown = JSON.parse(text);
    return isFields(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

// A log has no schema, and the agent can write to it. These read a field whatever it holds.
export const asFields = (value: unknown): Fields => (isFields(value) ? value : {});
export const asString = (value: unknown) => (typeof value === 'string' ? value : undefined);
export const asInteger = (value: unknown) =>
  Number.isInteger(value) ? (value as number) : undefined;
export const asFieldsList = (value: unknown): Fields[] =>
  Array.isArray(value) ? value.filter(isFields) : [];

/** The objects on those lines. One bad line loses only itself, and is counted in `gaps`. */
export function* parseJsonLines(lines: Iterable<string>, name: string, gaps: string[]) {
  let skipped = 0;
  for (const line of lines) {
    const fields = parseFields(line);
    if (fields) yield fields;
    else if (line.trim()) skipped++;
  }
  if (skipped) gaps.push(`${plural(skipped, 'line')} of ${name} could not be read`);
}
