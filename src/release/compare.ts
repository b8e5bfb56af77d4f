import type { Dataset } from '../dataset/dataset.js';
import { tryLoadPair, type Pair } from '../dataset/pair/pair.js';
import { pairIds } from '../dataset/pair/selection.js';
import { openRelease } from '../dataset/releases.js';
import { hashJson } from '../platform/hash.js';

export type ReleaseDifference = ReturnType<typeof compareReleases>;

/** Says what changed between two releases. Without `to`, it compares with the dataset as it is now. */
export function compareReleases(dataset: Dataset, from: string, to?: string) {
  const before = openRelease(dataset, from);
  const after = to === undefined ? undefined : openRelease(dataset, to);
  const newDataset = after?.frozen ?? dataset;
  const oldIds = new Set(pairIds(before.frozen));
  const newIds = new Set(pairIds(newDataset));
  const inBoth = [...oldIds]
    .filter((id) => newIds.has(id))
    .map((id) => ({ pair: id, in: listChanges(id, before.frozen, newDataset) }));
  return {
    from: before.manifest.name,
    to: after?.manifest.name ?? null,
    added: [...newIds].filter((id) => !oldIds.has(id)),
    removed: [...oldIds].filter((id) => !newIds.has(id)),
    /** `in` names the files that differ, and `repository` or `treatment` if that differs. */
    changed: inBoth.filter((each) => each.in.length),
    /** Results on these pairs can be compared across the two releases. */
    unchanged: inBoth.filter((each) => !each.in.length).map(({ pair }) => pair),
  };
}

function listChanges(id: string, oldDataset: Dataset, newDataset: Dataset): string[] {
  const oldPair = tryLoadPair(oldDataset, id).pair;
  const newPair = tryLoadPair(newDataset, id).pair;
  if (!oldPair || !newPair) return ['(it does not load)'];
  const before = hashComponents(oldPair);
  const after = hashComponents(newPair);
  const names = new Set([...before.keys(), ...after.keys()]);
  return [...names].filter((name) => before.get(name) !== after.get(name));
}

const hashComponents = ({ repo, situation, files }: Pair): Map<string, string> =>
  new Map([
    ['repository', repo.hash],
    ['treatment', situation.treatment],
    ...files.map(({ path, content }) => [path, hashJson(content)] as const),
  ]);
