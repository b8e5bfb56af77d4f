// Reads the JSON files that the toolkit writes, and refuses those of a later release.
import { existsSync, readFileSync } from 'node:fs';
import type { Static, TSchema } from '@sinclair/typebox';
import { errorMessage, InputError } from '../platform/errors.js';
import { asFields, asString, parseFields } from '../platform/json-lines.js';
import { toText } from '../platform/text-file.js';
import { findSchemaProblems } from './validation.js';

function readFormatVersion(data: unknown): number {
  const { format, schema_version } = asFields(data);
  if (typeof format === 'number') return format;
  // A trajectory is stored as ATIF, which names its version in its own way.
  return Number(/^ATIF-v(\d+)/.exec(asString(schema_version) ?? '')?.[1] ?? 1);
}

/** Call this before validating, or the user would be told to mend or delete a sound file. */
export function refuseNewerFormat(file: string, data: unknown): void {
  const format = readFormatVersion(data);
  if (format <= 1) return;
  throw new InputError({
    file,
    message: `format ${format} is newer than this release, which reads format 1`,
    hint: 'Upgrade Paranoia.',
  });
}

/** Call this before replacing or skipping a JSON file that seems damaged: it may only be newer. */
export function refuseNewerFile(path: string): void {
  if (existsSync(path)) refuseNewerFormat(path, parseFields(toText(readFileSync(path))));
}

/** Reads and validates a JSON file, if it exists. `hint` tells the user how to mend a bad file. */
export function readStored<S extends TSchema>(file: string, schema: S, hint: string) {
  if (!existsSync(file)) return undefined;
  let data: unknown;
  try {
    data = JSON.parse(toText(readFileSync(file)));
  } catch (error) {
    throw new InputError({ file, message: `not valid JSON: ${errorMessage(error)}`, hint });
  }
  refuseNewerFormat(file, data);
  const [problem] = findSchemaProblems(schema, data);
  if (problem) throw new InputError({ file, message: problem.message, hint });
  return data as Static<S>;
}
