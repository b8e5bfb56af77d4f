import { existsSync, realpathSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { memo } from '../platform/cache.js';
import { InputError } from '../platform/errors.js';
import { findUpward } from '../platform/locations.js';
import { readText } from '../platform/text-file.js';
import { linkReaches } from './links.js';
import { configSchema, defaultLimits, type Config, type Limits } from './schemas/config.js';
import { requireConsent } from './trust.js';
import { parseYaml } from './yaml.js';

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
  requireConsent(linkReaches(root));
  return readDataset(root);
}

/** For commands that also work outside a dataset. */
export const optionalDataset = (folder = findDataset()): Dataset | undefined =>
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
