import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { writeAtomic } from './atomic.js';
import type { Dataset } from './dataset.js';

/** A path for one user's work in progress. The folder keeps itself out of git. */
export function privatePath({ root }: Pick<Dataset, 'root'>, ...path: string[]): string {
  const ignore = join(root, '.paranoia', '.gitignore');
  if (!existsSync(ignore)) writeAtomic(ignore, '*\n');
  return join(root, '.paranoia', ...path);
}
