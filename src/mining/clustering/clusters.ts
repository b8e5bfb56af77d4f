import type { Dataset } from '../../dataset/dataset.js';
import type { Consolidation, Group } from '../../dataset/schemas/mining.js';
import { findCurrentId } from '../../dataset/taxonomy.js';
import type { Treatment } from '../../dataset/vocabulary.js';
import { collectProblems, InputError } from '../../platform/errors.js';
import type { ProgressOptions } from '../../platform/progress.js';
import { cutDendrogram, suggestClusterCount, type Dendrogram } from '../../stats/dendrogram.js';
import { dotProduct, sum } from '../../stats/summary.js';
import {
  claimClusterId,
  listDecidedSegments,
  listGroupIds,
  type Decisions,
} from '../consolidation/decisions.js';
import { findWrittenEntries, readConsolidation } from '../consolidation/store.js';
import {
  buildTree,
  openEmbeddingSpace,
  type EmbeddingOptions,
  type EmbeddingSpace,
} from './embedding-space.js';
import { describeBasis, type Basis, type Coders } from './input.js';
import { roundSimilarity, type NearbySituation } from './profiles.js';

export interface ClusterMember {
  id: string;
  /** The cosine with its cluster's centroid. */
  similarity: number;
  labels: string[];
  reasons: string[];
}

export interface Cluster {
  id: string;
  state: 'undecided' | 'decided' | 'noise';
  size: number;
  terms: string[];
  /** The most typical first. */
  segments: string[];
  typical: ClusterMember[];
  nearest: NearbySituation | null;
  /** Of an undecided cluster: the decided group that it clearly resembles. */
  resembles?: { id: string; name?: string; similarity: number };
  name?: string;
  treatment?: Treatment;
  summary?: string;
  adopts?: string;
  /** The situation to which it was last written. */
  written?: string;
  /** Members of a decided group that take no part now: excluded, held out or not yet coded. */
  absent?: number;
}

export interface Clustering {
  basis: Basis;
  coders: Coders;
  /** What was clustered, in a sentence. */
  note: string;
  encoder: EmbeddingSpace['encoder'];
  seed: number;
  exact: boolean;
  segments: number;
  held_out: number;
  /** Into how many branches the tree is cut. One whose members are all decided is not listed. */
  granularity: number;
  /** Decided groups, then undecided clusters by size, then the noise. */
  clusters: Cluster[];
}

const typicalShown = 3;
/** A group of one has no spread to go by, so no group asks for more than `alwaysNear`. */
const [alwaysNear, leastLead] = [0.9, 0.05];

export const listMembers = (
  space: EmbeddingSpace,
  segments: string[],
  most?: number,
): ClusterMember[] =>
  space
    .profile(segments)
    .members.slice(0, most)
    .map(({ point: { id, labels, reasons }, similarity }) => ({ id, similarity, labels, reasons }));

function described(
  space: EmbeddingSpace,
  id: string,
  state: Cluster['state'],
  all: string[],
): Cluster {
  const { members, terms, situations } = space.profile(all);
  return {
    id,
    state,
    size: members.length,
    terms,
    segments: members.map(({ point }) => point.id),
    typical: listMembers(space, all, typicalShown),
    nearest: (members.length > 0 && situations[0]) || null,
  };
}

function decidedCluster(space: EmbeddingSpace, file: Consolidation, group: Group): Cluster {
  const { taxonomy } = space;
  const adopts = group.adopts && (findCurrentId(taxonomy, group.adopts) ?? group.adopts);
  const adopted = adopts ? collectProblems([], () => taxonomy.get(adopts)) : undefined;
  const { name, treatment, summary } = adopted ?? group;
  const cluster = described(space, group.id, 'decided', group.segments);
  const written = findWrittenEntries(file, group, taxonomy)[0]?.situation;
  const absent = group.segments.length - cluster.size;
  return { ...cluster, name, treatment, summary, adopts, written, absent };
}

/**
 * Suggests the group whose centroid is as near to a cluster's as to its own average member, and
 * clearly nearer than the next. A fixed bar would not do, since each encoder has its own scale.
 */
function resemblance(space: EmbeddingSpace, groups: Cluster[]) {
  const known = groups
    .filter(({ size }) => size)
    .map(({ id, name, segments, size }) => {
      const { centre, members } = space.profile(segments);
      const average = sum(members.map(({ similarity }) => similarity)) / size;
      return { id, name, centre, bar: Math.min(alwaysNear, average) };
    });
  return (cluster: Cluster): Cluster['resembles'] => {
    const { centre } = space.profile(cluster.segments);
    const [best, next] = known
      .map((group) => ({ ...group, similarity: roundSimilarity(dotProduct(centre, group.centre)) }))
      .sort((a, b) => b.similarity - a.similarity);
    if (!best || best.similarity < Math.max(best.bar, (next?.similarity ?? 0) + leastLead)) return;
    return { id: best.id, name: best.name, similarity: best.similarity };
  };
}

/**
 * Lays the decisions over a cut of the tree. The tree covers decided segments too, so that a
 * decision on one cluster changes neither the members nor the id of any other.
 */
export function buildClustering(
  space: EmbeddingSpace,
  file: Consolidation,
  clusters?: number,
): Clustering {
  const { basis, coders, encoder, seed, tree } = space;
  const granularity = Math.min(clusters ?? suggestClusterCount(tree), tree.size);
  const groups = file.groups.map((group) => decidedCluster(space, file, group));
  const [decided, taken] = [listDecidedSegments(file), listGroupIds(file)];
  const resembled = resemblance(space, groups);
  const undecided = listBranches(tree, [...space.points.keys()], granularity)
    .map((branch) => ({ branch, open: branch.filter((id) => !decided.has(id)) }))
    .filter(({ open }) => open.length)
    .map(({ branch, open }) => described(space, claimClusterId(branch, taken), 'undecided', open))
    .map((cluster) => ({ ...cluster, resembles: resembled(cluster) }))
    .sort((a, b) => b.size - a.size);
  const noise = described(space, 'noise', 'noise', file.noise);
  return {
    basis,
    coders,
    note: describeBasis(coders),
    encoder,
    seed,
    exact: tree.exact,
    segments: tree.size,
    held_out: space.heldOut,
    granularity,
    clusters: [...groups, ...undecided, ...(noise.size ? [noise] : [])],
  };
}

export interface ClusterOptions extends EmbeddingOptions {
  /** The granularity. By default it is chosen from the tree. */
  clusters?: number;
}

/** Clusters the mined segments around the decisions made so far. It changes no file of the dataset. */
export async function clusterSegments(
  dataset: Dataset,
  options: ClusterOptions = {},
): Promise<Clustering> {
  const file = readConsolidation(dataset);
  return buildClustering(await openEmbeddingSpace(dataset, options), file, options.clusters);
}

/** The ids under each branch of a cut, the largest branch first. */
export function listBranches(tree: Dendrogram, leaves: string[], count: number): string[][] {
  const parts: string[][] = [];
  cutDendrogram(tree, count).forEach((label, at) =>
    (parts[label] ??= []).push(leaves[at] as string),
  );
  return parts;
}

/**
 * The nearest finer (1) or coarser (-1) cut that changes the undecided clusters, if there is one.
 * A cut that only parts the members of a decided group would look like a dead key.
 */
export function findNextCut(space: EmbeddingSpace, decisions: Decisions, from: number, by: 1 | -1) {
  const decided = listDecidedSegments(decisions);
  const isOpen = Array.from(space.points.keys(), (id) => !decided.has(id));
  const shown = (count: number) =>
    new Set(cutDendrogram(space.tree, count).filter((_, at) => isOpen[at])).size;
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
export async function splitIntoSubclusters(
  space: EmbeddingSpace,
  segments: string[],
  count: number,
  progress: ProgressOptions = {},
): Promise<string[][]> {
  if (count < 2 || count > segments.length) {
    throw new InputError({
      message: `a cluster of ${segments.length} cannot be split into ${count}`,
      hint: 'A split makes at least two parts, each with at least one segment.',
    });
  }
  const leaves = segments.toSorted();
  const points = leaves.flatMap((id) => space.points.get(id) ?? []);
  return listBranches(await buildTree(space, points, progress), leaves, count);
}
