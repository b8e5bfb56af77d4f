// Turns the bytes of input files into text, and refuses files that are too large to read.
import { readFileSync, statSync } from 'node:fs';
import { TextDecoder } from 'node:util';
import { errorCode, errorMessage, InputError, type Problem } from './errors.js';
import { lineAt } from './text.js';

export const MiB = 1024 * 1024;

/** Input past these sizes is refused before it is read. */
export const sizeLimits = {
  document: 256 * 1024,
  pair: { files: 2_000, bytes: 64 * MiB },
  source: { files: 200_000, bytes: 1024 * MiB },
} as const;

const formatSize = (bytes: number): string =>
  bytes < MiB ? `${Math.ceil(bytes / 1024)} KiB` : `${Math.ceil(bytes / MiB)} MiB`;

export function refuseLarger(file: string, bytes: number, limit: number, hint: string): void {
  if (bytes <= limit) return;
  const message = `too large: ${formatSize(bytes)} is past the limit of ${formatSize(limit)}`;
  throw new InputError({ file, message, hint });
}

/** Text is UTF-8 unless it starts with the mark of UTF-16, which PowerShell's `>` writes. */
function createDecoder([first, second]: Uint8Array, fatal = false): TextDecoder {
  if (first === 0xff && second === 0xfe) return new TextDecoder('utf-16le', { fatal });
  if (first === 0xfe && second === 0xff) return new TextDecoder('utf-16be', { fatal });
  return new TextDecoder('utf-8', { fatal });
}

/** Decodes a file, without its byte-order mark. A byte that is not text becomes U+FFFD. */
export const toText = (bytes: Uint8Array): string => createDecoder(bytes).decode(bytes);

/** Does what `toText` does, a block at a time. */
export function* decodeBlocks(blocks: Iterable<Uint8Array>): Generator<string> {
  let decoder: TextDecoder | undefined;
  for (const block of blocks) {
    if (!block.length) continue;
    decoder ??= createDecoder(block);
    yield decoder.decode(block, { stream: true });
  }
  if (decoder) yield decoder.decode();
}

/**
 * Reads a patch or a script as Latin-1, one character to a byte, so that content in any encoding can
 * be written back unchanged. The byte-order mark is dropped, and UTF-16 becomes UTF-8.
 */
export function toByteString(bytes: Buffer): string {
  if (createDecoder(bytes).encoding !== 'utf-8')
    return Buffer.from(toText(bytes)).toString('latin1');
  return bytes.toString('latin1').replace(/^\xef\xbb\xbf/, '');
}

/** Finds the first line that holds a NUL or a byte that is not text. */
export function findBinaryLine(bytes: Uint8Array): number | undefined {
  const findLine = (text: string, character: string) =>
    text.includes(character) ? lineAt(text, text.indexOf(character)) : undefined;
  try {
    return findLine(createDecoder(bytes, true).decode(bytes), '\0');
  } catch {
    return findLine(toText(bytes), '\uFFFD');
  }
}

const sizeHint = 'Move bulky content to a file of its own.';

/** Decodes a file that people edit, with LF line ends. It refuses a file that is not text. */
export function decodeText(
  file: string,
  bytes: Uint8Array,
  maxBytes: number = sizeLimits.document,
): string {
  refuseLarger(file, bytes.length, maxBytes, sizeHint);
  const line = findBinaryLine(bytes);
  if (line) {
    throw new InputError({ file, line, message: 'not UTF-8 text', hint: 'Save it as UTF-8.' });
  }
  return toText(bytes).replace(/\r\n?/g, '\n');
}

/** Explains why `file` could not be read. `ifMissing` is what to say if it does not exist. */
export function toReadError(file: string, error: unknown, ifMissing: Problem): InputError {
  if (error instanceof InputError) return error;
  if (errorCode(error) === 'ENOENT') return new InputError({ file, ...ifMissing });
  const message = `cannot be read: ${errorMessage(error)}`;
  return new InputError({ file, message, hint: 'Check its permissions.' });
}

/** Reads the text file at `path`, which errors call `file`. */
export function readText(path: string, file: string, hintIfMissing: string): string {
  try {
    const stat = statSync(path);
    if (!stat.isFile()) throw new InputError({ file, message: 'not a file', hint: hintIfMissing });
    refuseLarger(file, stat.size, sizeLimits.document, sizeHint);
    return decodeText(file, readFileSync(path));
  } catch (error) {
    throw toReadError(file, error, { message: 'no such file', hint: hintIfMissing });
  }
}
