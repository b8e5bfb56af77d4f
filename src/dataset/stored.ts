import { existsSync, readFileSync } from 'node:fs';
import type { Static, TSchema } from '@sinclair/typebox';
import { errorMessage, InputError } from '../platform/errors.js';
import { toText } from '../platform/text-file.js';
import { refuseNewerFormat } from './newer-format.js';
import { problemsWith } from './validation.js';

/** A JSON file that the toolkit wrote, or undefined if there is none. `hint` says how to mend it. */
export function readStored<S extends TSchema>(file: string, schema: S, hint: string) {
  if (!existsSync(file)) return undefined;
  let data: unknown;
  try {
    data = JSON.parse(toText(readFileSync(file)));
  } catch (error) {
    throw new InputError({ file, message: `not valid JSON: ${errorMessage(error)}`, hint });
  }
  refuseNewerFormat(file, data);
  const [problem] = problemsWith(schema, data);
  if (problem) throw new InputError({ file, message: problem.message, hint });
  return data as Static<S>;
}
