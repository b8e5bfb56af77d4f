import type { Progress } from '../../models/embeddings/vector-cache.js';
import { InputError } from '../../platform/errors.js';
import { cutInto } from '../../stats/clustering/cut.js';
import type { Dendrogram } from '../../stats/clustering/dendrogram.js';
import { decidedIn, type Decisions } from '../consolidation/decisions.js';
import { treeOf, type Space } from './space.js';

/** The ids under each branch of a cut, the largest branch first. */
export function branches(tree: Dendrogram, leaves: string[], count: number): string[][] {
  const parts: string[][] = [];
  cutInto(tree, count).forEach((label, at) => (parts[label] ??= []).push(leaves[at] as string));
  return parts;
}

/**
 * The nearest finer (1) or coarser (-1) cut that changes the undecided clusters, if there is one.
 * A cut that only parts the members of a decided group would look like a dead key.
 */
export function nextCut(space: Space, decisions: Decisions, from: number, by: 1 | -1) {
  const decided = decidedIn(decisions);
  const isOpen = Array.from(space.points.keys(), (id) => !decided.has(id));
  const shown = (count: number) =>
    new Set(cutInto(space.tree, count).filter((_, at) => isOpen[at])).size;
  const now = shown(from);
  let [same, other] = [from, by > 0 ? space.tree.size : 1];
  if (shown(other) === now) return undefined;
  while (Math.abs(other - same) > 1) {
    const middle = Math.floor((same + other) / 2);
    if (shown(middle) === now) same = middle;
    else other = middle;
  }
  return other;
}

/** Clusters some segments among themselves. The largest part comes first. */
export async function subClusters(
  space: Space,
  segments: string[],
  count: number,
  progress: Progress = {},
): Promise<string[][]> {
  if (count < 2 || count > segments.length) {
    throw new InputError({
      message: `a cluster of ${segments.length} cannot be split into ${count}`,
      hint: 'A split makes at least two parts, each with at least one segment.',
    });
  }
  const leaves = segments.toSorted();
  const points = leaves.flatMap((id) => space.points.get(id) ?? []);
  return branches(await treeOf(space, points, progress), leaves, count);
}
