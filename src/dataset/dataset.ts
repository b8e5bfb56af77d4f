// Finds and opens a dataset, reads the settings in its paranoia.yaml, and locks it for changes.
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
import { formatPath, type FieldPath } from './validation.js';
import { parseYaml } from './yaml/read.js';

export const configFile = 'paranoia.yaml';

/** A dataset that has this file is a release: a frozen copy of another dataset's pairs. */
export const releaseFile = 'release.json';

/** A dataset as it was when opened. Open it again to see later edits. */
export interface Dataset {
  root: string;
  config: Config;
  limits: Limits;
  /** True for a release, or a worker's copy of a dataset, whose private files are already left out. */
  isFrozen: boolean;
}

/** Finds the nearest folder at or above `start` that has a paranoia.yaml. */
export const findDataset = (start = '.'): string | undefined => findUpward(start, configFile);

/** Returns the real path of the dataset in `folder`, or else of the one around the current folder. */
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

/** Opens a dataset without checking its links for consent. Only `paranoia trust` may do that. */
export function readDataset(root: string): Dataset {
  const text = readText(join(root, configFile), configFile, 'Run `paranoia init`.');
  const config = parseYaml(configFile, text, configSchema).data;
  const limits = { ...defaultLimits, ...config.limits };
  return { root, config, limits, isFrozen: existsSync(join(root, releaseFile)) };
}

/** Opens the dataset in `folder`, or else the nearest one. Its links must have the user's consent. */
export function openDataset(folder?: string): Dataset {
  const root = locateDataset(folder);
  requireConsent(listLinkReaches(root));
  return readDataset(root);
}

/** Opens the dataset if there is one, for commands that also work outside a dataset. */
export const openOptionalDataset = (folder = findDataset()): Dataset | undefined =>
  folder === undefined ? undefined : openDataset(folder);

/** Wraps `read` so that it runs only once for each opened dataset and key. */
export function perDataset<T>(read: (dataset: Dataset, key: string) => T) {
  const results = new WeakMap<Dataset, Map<string, T>>();
  return (dataset: Dataset, key = ''): T => {
    const known = results.get(dataset) ?? new Map<string, T>();
    results.set(dataset, known);
    return memo(known, key, () => read(dataset, key));
  };
}

/** Makes the error for a setting or one of its fields, with its line in paranoia.yaml. */
export type RefuseSetting = (
  field: string | undefined,
  message: string,
  hint: string,
) => InputError;

function parseConfig<S extends TSchema>({ root }: Dataset, setting: FieldPath, schema: S) {
  const text = readText(join(root, configFile), configFile, 'Restore it.');
  const { data, locate } = parseYaml(configFile, text, schema);
  const refuse: RefuseSetting = (field, message, hint) => {
    const path = field ? [...setting, field] : setting;
    return new InputError(locate({ path, message: `${formatPath(path)} ${message}`, hint }));
  };
  return { data, refuse };
}

/** Makes the errors for a setting, such as `embeddings`, by its path. */
export const refuseSetting = (dataset: Dataset, ...path: FieldPath): RefuseSetting =>
  parseConfig(dataset, path, configSchema).refuse;

/**
 * Reads one named entry of paranoia.yaml, such as an agent. An entry is checked in full only when it
 * is used, so that a mistake in it does not stop other commands.
 */
export function readConfigEntry<S extends TSchema>(
  dataset: Dataset,
  [section, name]: [section: string, name: string],
  schema: S,
): { spec: Static<S>; refuse: RefuseSetting } {
  const entryOnly = Type.Object({ [section]: Type.Object({ [name]: schema }) });
  const { data, refuse } = parseConfig(dataset, [section, name], entryOnly);
  return { spec: (data as Record<string, Record<string, unknown>>)[section]?.[name], refuse };
}

/** What a dataset should cover, with the defaults filled in. */
export interface Policy {
  preset: 'paper' | null;
  pairs_per_situation: number;
  pairs_per_treatment_in_repo: number | null;
  cutoff: string | null;
}

export function getPolicy({ policy = {} }: Config): Policy {
  const defaults = policy.preset
    ? { pairs_per_situation: 2, pairs_per_treatment_in_repo: 1, cutoff: '2026-07-01' }
    : { pairs_per_situation: 1, pairs_per_treatment_in_repo: null, cutoff: null };
  return { preset: null, ...defaults, ...policy };
}

/** Returns a path in .paranoia/, which holds one user's work in progress and stays out of git. */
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

/** Wraps `change` so that it holds the lock of the dataset in its first argument. */
export const underDatasetLock =
  <Args extends unknown[], T>(change: (dataset: Dataset, ...args: Args) => T) =>
  (dataset: Dataset, ...args: Args): T =>
    withDatasetLock(dataset, () => change(dataset, ...args));

type NamedKind = 'pair' | 'repository' | 'run' | 'agent' | 'judge' | 'study' | 'release';

/** Refuses a name that would not be one folder on every system, and one word in a shell. */
export function checkName(name: string, kind: NamedKind): string {
  if (/^[\p{L}\p{N}_][\p{L}\p{N}_.+-]{0,99}$/u.test(name)) return name;
  const hint = 'Use up to 100 letters, digits, ".", "_" and "-", as in fix-rounding.';
  const article = kind === 'agent' ? 'an' : 'a';
  throw new InputError({ message: `"${name}" cannot name ${article} ${kind}`, hint });
}
