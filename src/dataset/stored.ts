import { existsSync, readFileSync } from 'node:fs';
import type { Static, TSchema } from '@sinclair/typebox';
import { errorMessage, InputError } from '../platform/errors.js';
import { toText } from '../platform/text-file.js';
import { findSchemaProblems } from './validation.js';

/** A trajectory is ATIF, which names its own version. */
function formatOf(data: unknown): number {
  const { format, schema_version } = (data ?? {}) as Record<string, unknown>;
  return typeof format === 'number'
    ? format
    : Number(typeof schema_version === 'string' && /^ATIF-v(\d+)/.exec(schema_version)?.[1]);
}

/** Comes before validation, whose advice would be to mend or delete a sound file. */
export function refuseNewerFormat(file: string, data: unknown): void {
  const format = formatOf(data);
  if (!(format > 1)) return;
  throw new InputError({
    file,
    message: `format ${format} is newer than this release, which reads format 1`,
    hint: 'Upgrade Paranoia.',
  });
}

/** For a JSON file that is about to be replaced or passed over, as a damaged one may be. */
export function refuseNewerFile(path: string): void {
  if (!existsSync(path)) return;
  let data: unknown;
  try {
    data = JSON.parse(toText(readFileSync(path)));
  } catch {
    return;
  }
  refuseNewerFormat(path, data);
}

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
  const [problem] = findSchemaProblems(schema, data);
  if (problem) throw new InputError({ file, message: problem.message, hint });
  return data as Static<S>;
}
