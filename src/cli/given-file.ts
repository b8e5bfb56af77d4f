import { readFileSync, statSync } from 'node:fs';
import { addAbortSignal } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { errorMessage, InputError } from '../platform/errors.js';

/** The bytes of a file that a flag names. */
export function givenFile(file: string, hint?: string): Buffer {
  const stat = statSync(file, { throwIfNoEntry: false });
  if (!stat || stat.isDirectory())
    throw new InputError({ file, message: stat ? 'this is a folder' : 'no such file', hint });
  try {
    return readFileSync(file);
  } catch (error) {
    throw new InputError({ file, message: `cannot be read: ${errorMessage(error)}`, hint });
  }
}

/** The same for a flag that takes - for stdin, with the name by which errors call it. */
export const givenInput = async (file: string, hint: string, signal: AbortSignal) =>
  file === '-'
    ? { name: 'stdin', bytes: await buffer(addAbortSignal(signal, process.stdin)) }
    : { name: file, bytes: givenFile(file, hint) };
