import type { Dataset } from '../dataset/dataset.js';
import { tryLoadPair, type Pair } from '../dataset/pair.js';
import { selectPairs } from '../dataset/selection.js';
import { InputError } from '../platform/errors.js';

/** An export leaves nothing out unasked, so one pair that does not load stops it. */
export function pairsToExport(dataset: Dataset, patterns?: string[]): Pair[] {
  const loaded = selectPairs(dataset, patterns).map((id) => tryLoadPair(dataset, id));
  if (!loaded.length) {
    const hint = '`paranoia pair new` starts one.';
    throw new InputError({ message: 'no pairs to export', hint });
  }
  const problems = loaded.flatMap((each) => each.problems ?? []);
  if (!problems.length) return loaded.flatMap(({ pair }) => pair ?? []);
  const hint = 'Mend that, name the other pairs with --pair, or export a --release.';
  throw new InputError(...problems, { message: 'nothing was exported', hint });
}
