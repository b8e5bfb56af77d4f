import { join } from 'node:path';
import { Type, type Static, type TSchema } from '@sinclair/typebox';
import { InputError } from '../platform/errors.js';
import { readText } from '../platform/text-file.js';
import { configFile, type Dataset } from './dataset.js';
import { parseYaml } from './yaml.js';

/** Makes the error for one field of an entry, with its line. */
export type Refuse = (field: string | undefined, message: string, hint: string) => InputError;

/**
 * One named entry of paranoia.yaml. It is checked in full only now, when it is used, so a mistake
 * in it keeps no other command from working.
 */
export function readEntry<S extends TSchema>(
  { root }: Dataset,
  [section, name]: [section: string, name: string],
  schema: S,
): { spec: Static<S>; refuse: Refuse } {
  const text = readText(join(root, configFile), configFile, 'Restore it.');
  const whole = Type.Object({ [section]: Type.Object({ [name]: schema }) });
  const { data, locate } = parseYaml(configFile, text, whole);
  return {
    spec: (data as Record<string, Record<string, unknown>>)[section]?.[name],
    refuse(field, message, hint) {
      const path = [section, name, ...(field ? [field] : [])];
      return new InputError(locate({ path, message: `${path.join('.')} ${message}`, hint }));
    },
  };
}
