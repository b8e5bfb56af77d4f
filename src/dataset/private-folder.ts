import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { writeAtomic } from '../platform/atomic.js';
import { withLockSync } from '../platform/lock.js';
import type { Dataset } from './dataset.js';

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
