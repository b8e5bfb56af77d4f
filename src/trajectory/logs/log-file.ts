// Opens a log file as a stream of lines or JSON records. The file may be compressed or damaged, and
// may be larger than memory: only a file that is a single JSON document is held whole.

import { Gunzip } from 'fflate';
import { Decompress } from 'fzstd';
import {
  findObjectTexts,
  isFields,
  readBlocks,
  splitLines,
  type Fields,
} from '../../platform/json-lines.js';
import { decodeBlocks } from '../../platform/text-file.js';
import type { LogFile } from './reader.js';

const headRecords = 200;
const openingLength = 64 * 1024;

/** Opens a log. Call `close` afterwards, since a reader may stop before the end. */
export function openLog(path: string, skip: LogFile['skip']) {
  const chunks = decodeBlocks(readDecompressed(path, skip));
  const text = peek(chunks, (first) => first.join('').length >= openingLength);
  const opening = text.first.join('').slice(0, openingLength);
  function* lines(): Generator<string> {
    for (const line of splitLines(text.all())) yield line.endsWith('\r') ? line.slice(0, -1) : line;
  }
  // A few lines of other output, or a damaged line, may come before the first record.
  const isJson =
    /^\s*\[\s*\{/.test(opening) || /^(?!\s*(#|<!--))([^\n]*\n){0,10}?[\0 \t]*\{/.test(opening);
  const isEnough = (first: Fields[]) => !isJson || first.length >= headRecords;
  const { first: head, all: records } = peek(readRecords(lines(), skip), isEnough);
  const log: LogFile = { path, head, opening, records, lines, skip };
  return { log, close: () => chunks.return(undefined) };
}

/** Reads the first few items ahead. `all` still yields every item, from the start. */
function peek<T>(items: Iterator<T>, isEnough: (first: T[]) => boolean) {
  const buffer: T[] = [];
  while (!isEnough(buffer)) {
    const next = items.next();
    if (next.done) break;
    buffer.push(next.value);
  }
  function* all(): Generator<T> {
    yield* buffer.splice(0);
    for (let next = items.next(); !next.done; next = items.next()) yield next.value;
  }
  return { first: [...buffer], all };
}

/** Node 20's zlib has no zstd, and streams only asynchronously, so two libraries do the work. */
function createDecompressor(firstBlock: Buffer, onData: (chunk: Uint8Array) => void) {
  const magic = firstBlock.subarray(0, 4).toString('hex');
  if (magic.startsWith('1f8b')) return new Gunzip(onData);
  return magic === '28b52ffd' ? new Decompress(onData) : undefined;
}

/** Yields a file's bytes. A damaged archive yields what comes before the damage. */
function* readDecompressed(path: string, skip: LogFile['skip']): Generator<Uint8Array> {
  const output: Uint8Array[] = [];
  let decompressor: Gunzip | Decompress | undefined;
  function tryPush(chunk: Uint8Array, isLast: boolean): boolean {
    try {
      decompressor?.push(chunk, isLast);
      return true;
    } catch {
      skip('compressed data that is cut off or damaged');
      return false;
    }
  }

  let isFirst = true;
  for (const block of readBlocks(path)) {
    if (isFirst) decompressor = createDecompressor(block, (chunk) => output.push(chunk.slice()));
    isFirst = false;
    if (!decompressor) {
      yield block;
      continue;
    }
    // The input goes in a few kilobytes at a time, since even those can expand to many megabytes.
    for (let start = 0; start < block.length; start += 4096) {
      const isIntact = tryPush(block.subarray(start, start + 4096), false);
      yield* output.splice(0);
      if (!isIntact) return;
    }
  }
  tryPush(new Uint8Array(), true);
  yield* output;
}

/** The first two lines show whether the file is one JSON document or has a record on each line. */
function* readRecords(allLines: Iterator<string>, skip: LogFile['skip']): Generator<Fields> {
  const dropBlank = (lines: string[]) => lines.map((line) => line.trim()).filter(Boolean);
  const lines = peek(allLines, (first) => dropBlank(first).length === 2);
  const [first = '', second = ''] = dropBlank(lines.first);
  const hasArrayPerLine = first.startsWith('[') && first.endsWith(']') && second.startsWith('[');
  if (first === '{' || (!hasArrayPerLine && /^\[\s*(\{|$)/.test(first))) {
    yield* salvageRecords([...lines.all()].join('\n'), skip);
    return;
  }
  for (const line of lines.all()) {
    // An array on a line of its own is the messages of one conversation.
    if (hasArrayPerLine && line.trim()) yield { messages: [...salvageRecords(line, skip)] };
    else yield* salvageRecords(line, skip);
  }
}

/** Yields the intact objects in text that may hold several, or be damaged around them. */
function* salvageRecords(text: string, skip: LogFile['skip']): Generator<Fields> {
  const records = parseRecords(text);
  if (records) yield* records;
  if (records || !text.trim()) return;
  if (text.includes('\0')) skip('a run of NUL bytes');
  for (const part of text.split(/\0+/).filter((each) => each.trim())) {
    const objects = [...findObjectTexts(part)].map(parseRecords);
    yield* objects.flatMap((object) => object ?? []);
    if (!objects.length || objects.includes(undefined)) skip('JSON that is cut off or damaged');
  }
}

/** Parses a JSON object, or an array of them. Returns undefined for any other text. */
function parseRecords(text: string): Fields[] | undefined {
  try {
    const value: unknown = JSON.parse(text);
    return typeof value === 'object' && value ? [value].flat().filter(isFields) : undefined;
  } catch {
    // Python writes a bare NaN or Infinity, for example for a cost that it does not know.
    if (!/NaN|Infinity/.test(text)) return undefined;
    const repaired = text.replace(
      /("[^"\\]*(?:\\.[^"\\]*)*")|NaN|-?Infinity/g,
      (_, quoted?: string) => quoted ?? 'null',
    );
    return repaired === text ? undefined : parseRecords(repaired);
  }
}
