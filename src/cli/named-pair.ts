import { openDataset } from '../dataset/dataset.js';
import { selectPair } from '../dataset/pair/selection.js';
import type { Invocation } from './invocation.js';

/** The dataset, and the one pair that a command's first argument names. */
export function namedPair({ args: [name = ''], folder }: Invocation) {
  const dataset = openDataset(folder);
  return { dataset, id: selectPair(dataset, name) };
}
