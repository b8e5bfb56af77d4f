import type { Dataset } from '../dataset/dataset.js';
import { tryLoadPair, type Pair } from '../dataset/pair/pair.js';
import { pairIds } from '../dataset/pair/selection.js';
import { openRelease } from '../dataset/releases.js';
import { hashJson } from '../platform/hash.js';

export interface ReleaseDifference {
  from: string;
  /** Null for the dataset's pairs as they are now. */
  to: string | null;
  added: string[];
  removed: string[];
  /** Each with the files that differ, and `repository` or `treatment` if that does. */
  changed: { pair: string; in: string[] }[];
  /** Results on these can be set side by side. */
  unchanged: string[];
}

const partsOf = ({ repo, situation, files }: Pair): Map<string, string> =>
  new Map([
    ['repository', repo.hash],
    ['treatment', situation.treatment],
    ...files.map(({ path, content }) => [path, hashJson(content)] as const),
  ]);

function changesTo(id: string, ...sides: [Dataset, Dataset]): string[] {
  const [before, after] = sides.map((dataset) => {
    const { pair } = tryLoadPair(dataset, id);
    return pair && partsOf(pair);
  });
  if (!before || !after) return ['(it does not load)'];
  const names = new Set([...before.keys(), ...after.keys()]);
  return [...names].filter((name) => before.get(name) !== after.get(name));
}

/** What changed from one release to another, or with no `to`, to the dataset as it is now. */
export function compareReleases(dataset: Dataset, from: string, to?: string): ReleaseDifference {
  const before = openRelease(dataset, from);
  const after = to === undefined ? undefined : openRelease(dataset, to);
  const later = after?.frozen ?? dataset;
  const [old, now] = [new Set(pairIds(before.frozen)), new Set(pairIds(later))];
  const shared = [...old]
    .filter((id) => now.has(id))
    .map((pair) => ({ pair, in: changesTo(pair, before.frozen, later) }));
  return {
    from: before.manifest.name,
    to: after?.manifest.name ?? null,
    added: [...now].filter((id) => !old.has(id)),
    removed: [...old].filter((id) => !now.has(id)),
    changed: shared.filter((each) => each.in.length),
    unchanged: shared.flatMap((each) => (each.in.length ? [] : each.pair)),
  };
}
