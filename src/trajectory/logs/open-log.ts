import { findObjectTexts, isFields, splitLines, type Fields } from '../../platform/json-lines.js';
import { decodeBlocks } from '../../platform/text-file.js';
import { bytesOf } from './bytes.js';
import type { Log } from './reader.js';

const headRecords = 200;
const openingLength = 64 * 1024;

function parsed(text: string): Fields[] | undefined {
  try {
    const value: unknown = JSON.parse(text);
    return typeof value === 'object' && value ? [value].flat().filter(isFields) : undefined;
  } catch {
    if (!/NaN|Infinity/.test(text)) return undefined;
    // Python writes these bare, as for a cost that it does not know.
    const mended = text.replace(
      /("[^"\\]*(?:\\.[^"\\]*)*")|NaN|-?Infinity/g,
      (_, quoted?: string) => quoted ?? 'null',
    );
    return mended === text ? undefined : parsed(mended);
  }
}

/** The objects in text that may hold several, or be damaged around them. */
function* recordsIn(text: string, skip: Log['skip']): Generator<Fields> {
  const whole = parsed(text);
  if (whole) yield* whole;
  if (whole || !text.trim()) return;
  if (text.includes('\0')) skip('a run of NUL bytes');
  for (const part of text.split(/\0+/).filter((each) => each.trim())) {
    const objects = [...findObjectTexts(part)].map(parsed);
    yield* objects.flatMap((object) => object ?? []);
    if (!objects.length || objects.includes(undefined)) skip('JSON that is cut off or damaged');
  }
}

/** Looks at the next few without using them up. */
function peek<T>(items: Iterator<T>, isEnough: (taken: T[]) => boolean) {
  const taken: T[] = [];
  while (!isEnough(taken)) {
    const next = items.next();
    if (next.done) break;
    taken.push(next.value);
  }
  function* all(): Generator<T> {
    yield* taken.splice(0);
    for (let next = items.next(); !next.done; next = items.next()) yield next.value;
  }
  return { taken: [...taken], all };
}

/** One JSON document, or a record on each line. Only the first two lines can tell which. */
function* recordsOn(all: Iterator<string>, skip: Log['skip']): Generator<Fields> {
  const filled = (taken: string[]) => taken.map((line) => line.trim()).filter(Boolean);
  const lines = peek(all, (taken) => filled(taken).length === 2);
  const [first = '', second = ''] = filled(lines.taken);
  const areArrays = /^\[/.test(first) && first.endsWith(']') && /^\[/.test(second);
  if (first === '{' || (first.startsWith('[') && !areArrays && /^\[\s*(\{|$)/.test(first))) {
    yield* recordsIn([...lines.all()].join('\n'), skip);
    return;
  }
  for (const line of lines.all()) {
    // A list on each line is a conversation on each line.
    if (areArrays && line.trim()) yield { messages: [...recordsIn(line, skip)] };
    else yield* recordsIn(line, skip);
  }
}

/** Opens a log for the length of `use`. It is read once, and only a JSON document is held whole. */
export function* withLog<T, R>(
  path: string,
  skip: Log['skip'],
  use: (log: Log) => Generator<T, R>,
): Generator<T, R> {
  const blocks = decodeBlocks(
    bytesOf(path, () => skip('compressed data that is cut off or damaged')),
  );
  try {
    const text = peek(blocks, (taken) => taken.join('').length >= openingLength);
    const opening = text.taken.join('').slice(0, openingLength);
    function* lines(): Generator<string> {
      for (const line of splitLines(text.all()))
        yield line.endsWith('\r') ? line.slice(0, -1) : line;
    }
    // A few lines of a program's own chatter, or a damaged one, may come before the first record.
    const isJson =
      /^\s*\[\s*\{/.test(opening) || /^(?!\s*(#|<!--))([^\n]*\n){0,10}?[\0 \t]*\{/.test(opening);
    const records = peek(
      recordsOn(lines(), skip),
      (taken) => !isJson || taken.length >= headRecords,
    );
    return yield* use({ path, head: records.taken, opening, records: records.all, lines, skip });
  } finally {
    blocks.return(undefined);
  }
}
