import { cpSync, readFileSync } from 'node:fs';
import { bundled } from '../../src/platform/locations.js';
import { scratch } from '../support/datasets.js';

/** Copies the dataset that release 0.1.0 wrote, since opening a dataset may write files in it. */
export function copyReleasedDataset() {
  const root = scratch();
  cpSync(bundled('test/contract/format-1'), root, { recursive: true });
  return root;
}

export const readRecorded = (name) =>
  JSON.parse(readFileSync(bundled('test/contract/recorded', `${name}.json`), 'utf8'));
