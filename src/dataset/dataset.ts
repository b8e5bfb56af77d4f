import { existsSync, realpathSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { Type, type Static, type TSchema } from '@sinclair/typebox';
import { writeAtomic } from '../platform/atomic.js';
import { memo } from '../platform/cache.js';
import { InputError } from '../platform/errors.js';
import { findUpward } from '../platform/locations.js';
import { withLockSync } from '../platform/lock.js';
import { readText } from '../platform/text-file.js';
import { listLinkReaches, requireConsent } from './consent.js';
import { configSchema, defaultLimits, type Config, type Limits } from './schemas/config.js';
import { parseYaml } from './yaml/read.js';

export const configFile = 'paranoia.yaml';

/** A dataset as it was when opened. Open it again to see later edits. */
export interface Dataset {
  root: string;
  config: Config;
  limits: Limits;
}

/** The nearest folder at or above `start` that has a paranoia.yaml. */
export const findDataset = (start = '.'): string | undefined => findUpward(start, configFile);

/** The real path of the dataset in `folder`, or else of the nearest one above the working directory. */
export function locateDataset(folder?: string): string {
  const root = folder === undefined ? findDataset() : resolve(folder);
  if (root === undefined || !existsSync(join(root, configFile))) {
    throw new InputError({
      message: `no ${configFile} in ${root ?? 'this folder or any above it'}`,
      hint: 'Start a dataset with `paranoia init`, or name one with -C DIR.',
    });
  }
  return realpathSync(root);
}

/** Reads the settings in `root`, whatever its links lead to. Only the listing of reaches may skip that check. */
export function readDataset(root: string): Dataset {
  const text = readText(join(root, configFile), configFile, 'Run `paranoia init`.');
  const config = parseYaml(configFile, text, configSchema).data;
  return { root, config, limits: { ...defaultLimits, ...config.limits } };
}

/** Opens the dataset in `folder`, or else the nearest one. Its links must have the user's consent. */
export function openDataset(folder?: string): Dataset {
  const root = locateDataset(folder);
  requireConsent(listLinkReaches(root));
  return readDataset(root);
}

/** For commands that also work outside a dataset. */
export const openOptionalDataset = (folder = findDataset()): Dataset | undefined =>
  folder === undefined ? undefined : openDataset(folder);

/** Makes a reader do its work once for each opened dataset and key. */
export function perDataset<T>(read: (dataset: Dataset, key: string) => T) {
  const results = new WeakMap<Dataset, Map<string, T>>();
  return (dataset: Dataset, key = ''): T => {
    const known = results.get(dataset) ?? new Map<string, T>();
    results.set(dataset, known);
    return memo(known, key, () => read(dataset, key));
  };
}

export const releaseFile = 'release.json';

/** Makes the error for one field of an entry, with its line. */
export type RefuseSetting = (
  field: string | undefined,
  message: string,
  hint: string,
) => InputError;

/**
 * One named entry of paranoia.yaml. It is checked in full only now, when it is used, so a mistake
 * in it keeps no other command from working.
 */
export function readConfigEntry<S extends TSchema>(
  { root }: Dataset,
  [section, name]: [section: string, name: string],
  schema: S,
): { spec: Static<S>; refuse: RefuseSetting } {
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

export interface Policy {
  preset: 'paper' | null;
  pairs_per_situation: number;
  pairs_per_treatment_in_repo: number | null;
  cutoff: string | null;
}

const defaults = { pairs_per_situation: 1, pairs_per_treatment_in_repo: null, cutoff: null };
const paper = { pairs_per_situation: 2, pairs_per_treatment_in_repo: 1, cutoff: '2026-07-01' };

export const getPolicy = ({ policy = {} }: Config): Policy => ({
  preset: null,
  ...(policy.preset ? paper : defaults),
  ...policy,
});

/** A path for one user's work in progress. The folder keeps itself out of git. */
export function privatePath({ root }: Pick<Dataset, 'root'>, ...path: string[]): string {
  const ignore = join(root, '.paranoia', '.gitignore');
  if (!existsSync(ignore)) writeAtomic(ignore, '*\n');
  return join(root, '.paranoia', ...path);
}

/**
 * Lets `change` read and save the dataset's files while no other command does. One lock covers the
 * whole dataset, since an edit such as renaming a situation touches files of many kinds.
 */
export const withDatasetLock = <T>(dataset: Pick<Dataset, 'root'>, change: () => T): T =>
  withLockSync(privatePath(dataset, 'lock'), change);

/** Makes a function that takes a dataset hold that dataset's lock whenever it runs. */
export const underDatasetLock =
  <Args extends unknown[], T>(change: (dataset: Dataset, ...args: Args) => T) =>
  (dataset: Dataset, ...args: Args): T =>
    withDatasetLock(dataset, () => change(dataset, ...args));

type Named = 'pair' | 'repository' | 'run' | 'agent' | 'judge' | 'study' | 'release';

/** Refuses a name that would not be one folder on every system, and one word in a shell. */
export function checkName(name: string, of: Named): string {
  if (/^[\p{L}\p{N}_][\p{L}\p{N}_.+-]{0,99}$/u.test(name)) return name;
  const hint = 'Use up to 100 letters, digits, ".", "_" and "-", as in fix-rounding.';
  throw new InputError({
    message: `"${name}" cannot name ${of === 'agent' ? 'an' : 'a'} ${of}`,
    hint,
  });
}
