import { readFileSync, statSync } from 'node:fs';
import { errorCode, errorMessage, InputError } from './errors.js';
import { lineAt } from './text.js';

export const MiB = 1024 * 1024;

/** Sizes past which input is refused before it is read. docs/format.md lists them. */
export const sizeLimits = {
  document: 256 * 1024,
  pair: { files: 2_000, bytes: 64 * MiB },
  source: { files: 200_000, bytes: 1024 * MiB },
} as const;

const describe = (bytes: number): string =>
  bytes < MiB ? `${Math.ceil(bytes / 1024)} KiB` : `${Math.ceil(bytes / MiB)} MiB`;

export function refuseLarger(file: string, bytes: number, limit: number, hint: string): void {
  if (bytes <= limit) return;
  const message = `too large: ${describe(bytes)} is past the limit of ${describe(limit)}`;
  throw new InputError({ file, message, hint });
}

/** Drops a byte-order mark, and turns UTF-16 (what PowerShell's `>` writes) into UTF-8. */
export function withoutBom(bytes: Buffer): Buffer {
  if (bytes[0] === 0xef && bytes[1] === 0xbb && bytes[2] === 0xbf) return bytes.subarray(3);
  if (bytes[0] === 0xff && bytes[1] === 0xfe) {
    return Buffer.from(new TextDecoder('utf-16le').decode(bytes));
  }
  if (bytes[0] === 0xfe && bytes[1] === 0xff) {
    return Buffer.from(new TextDecoder('utf-16be').decode(bytes));
  }
  return bytes;
}

/** The text of a file as an editor saved it, with LF line ends. */
export function decodeText(file: string, saved: Buffer): string {
  refuseLarger(file, saved.length, sizeLimits.document, 'Move bulky content to a file of its own.');
  const bytes = withoutBom(saved);
  const text = bytes.toString('utf8');
  const bad = Buffer.from(text).equals(bytes) ? text.indexOf('\0') : text.indexOf('\uFFFD');
  if (bad >= 0) {
    const line = lineAt(text, bad);
    throw new InputError({ file, line, message: 'not UTF-8 text', hint: 'Save it as UTF-8.' });
  }
  return text.replace(/\r\n?/g, '\n');
}

/** Reads the text file at `path`; errors call it `file`. */
export function readText(path: string, file: string, hintIfMissing: string): string {
  try {
    const stat = statSync(path);
    if (!stat.isFile()) throw new InputError({ file, message: 'not a file', hint: hintIfMissing });
    refuseLarger(file, stat.size, sizeLimits.document, 'Move bulky content to a file of its own.');
    return decodeText(file, readFileSync(path));
  } catch (error) {
    if (error instanceof InputError) throw error;
    const missing = errorCode(error) === 'ENOENT';
    throw new InputError({
      file,
      message: missing ? 'no such file' : `cannot be read: ${errorMessage(error)}`,
      hint: missing ? hintIfMissing : 'Check its permissions.',
    });
  }
}
