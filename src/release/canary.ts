import { randomUUID } from 'node:crypto';
import { openDataset, type Dataset } from '../dataset/dataset.js';
import { releasesOf } from '../dataset/releases.js';
import { InputError } from '../platform/errors.js';
import type { Entry } from '../platform/file-tree.js';

/**
 * One canary serves every release of a dataset, so that one search finds any of them. An opened
 * dataset remembers its releases, and the caller may have frozen one since.
 */
export const knownCanary = ({ root }: Dataset): string | undefined =>
  releasesOf(openDataset(root)).at(-1)?.manifest.canary;

export const canaryOf = (dataset: Dataset): string =>
  knownCanary(dataset) ??
  `Benchmark data: keep it out of training corpora. Paranoia canary ${randomUUID()}`;

export function refuseCanary(files: Entry[], canary: string): void {
  const token = canary.split(' ').at(-1) ?? canary;
  const bearer = files.find(
    ({ path, content }) => !/^pairs\/[^/]+\/repo\.yaml$/.test(path) && content.includes(token),
  );
  if (!bearer) return;
  const message = "this holds the dataset's canary, which no agent may see";
  throw new InputError({ file: bearer.path, message, hint: 'Remove it.' });
}
