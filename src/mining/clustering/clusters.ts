// Cuts the tree of segments into clusters, and combines those with the groups that people have
// already decided on. A cluster is undecided until a decision makes it a stored group.
import type { Dataset } from '../../dataset/dataset.js';
import type { Consolidation, Group } from '../../dataset/schemas/mining.js';
import { findCurrentId } from '../../dataset/taxonomy.js';
import type { Treatment } from '../../dataset/vocabulary.js';
import { collectProblems, InputError } from '../../platform/errors.js';
import type { ProgressOptions } from '../../platform/progress.js';
import { cutDendrogram, suggestClusterCount, type Dendrogram } from '../../stats/dendrogram.js';
import { sum } from '../../stats/summary.js';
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
import { bySimilarity, measureSimilarity, type NearbySituation } from './profiles.js';

export interface ClusterMember {
  id: string;
  /** The cosine between the segment's vector and the centre of its cluster. */
  similarity: number;
  labels: string[];
  reasons: string[];
}

export interface Cluster {
  id: string;
  state: 'undecided' | 'decided' | 'noise';
  size: number;
  terms: string[];
  /** The ids of the segments, with the most typical first. */
  segments: string[];
  typical: ClusterMember[];
  nearest: NearbySituation | null;
  /** The decided group, if any, that this undecided cluster clearly resembles. */
  resembles?: { id: string; name?: string; similarity: number };
  name?: string;
  treatment?: Treatment;
  summary?: string;
  adopts?: string;
  /** The situation that the group was last written to. */
  written?: string;
  /** How many of a group's segments are not clustered now, being excluded, held out or not yet coded. */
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
  /** How many branches the tree is cut into. A branch whose segments are all decided is not listed. */
  granularity: number;
  /** Decided groups, then undecided clusters by size, then the noise. */
  clusters: Cluster[];
}

const typicalMemberCount = 3;
/** The only member of a group has similarity 1 to it, which no cluster could reach. */
const maxThreshold = 0.9;
const minLead = 0.05;

/** Lists the segments with their descriptions, with the most typical first. */
export const listMembers = (space: EmbeddingSpace, segments: string[], limit?: number) =>
  space
    .profile(segments)
    .members.slice(0, limit)
    .map(({ id, similarity, labels, reasons }): ClusterMember => ({
      id,
      similarity,
      labels,
      reasons,
    }));

function describeSegments(space: EmbeddingSpace, segments: string[]) {
  const { members, terms, situations } = space.profile(segments);
  return {
    size: members.length,
    terms,
    segments: members.map(({ id }) => id),
    typical: listMembers(space, segments, typicalMemberCount),
    nearest: members.length ? (situations[0] ?? null) : null,
  };
}

function describeGroup(space: EmbeddingSpace, file: Consolidation, group: Group): Cluster {
  const { taxonomy } = space;
  const adopts = group.adopts && (findCurrentId(taxonomy, group.adopts) ?? group.adopts);
  const adopted = adopts ? collectProblems([], () => taxonomy.get(adopts)) : undefined;
  const { name, treatment, summary } = adopted ?? group;
  const cluster: Cluster = {
    id: group.id,
    state: 'decided',
    ...describeSegments(space, group.segments),
  };
  const written = findWrittenEntries(file, group, taxonomy)[0]?.situation;
  const absent = group.segments.length - cluster.size;
  return { ...cluster, name, treatment, summary, adopts, written, absent };
}

/**
 * Returns a function that finds the group which a cluster resembles. The cluster must be as near to
 * the group's centre as the group's average member is, and clearly nearer to it than to any other
 * group. A fixed threshold would not work, because each encoder has its own scale of similarity.
 */
function createGroupMatcher(space: EmbeddingSpace, groups: Cluster[]) {
  const profiles = groups
    .filter(({ size }) => size)
    .map(({ id, name, segments, size }) => {
      const { centre, members } = space.profile(segments);
      const average = sum(members.map(({ similarity }) => similarity)) / size;
      return { id, name, centre, threshold: Math.min(maxThreshold, average) };
    });
  return (segments: string[]): Cluster['resembles'] => {
    const { centre } = space.profile(segments);
    const [best, next] = profiles
      .map((group) => ({ ...group, similarity: measureSimilarity(centre, group.centre) }))
      .sort(bySimilarity);
    if (!best || best.similarity < Math.max(best.threshold, (next?.similarity ?? 0) + minLead))
      return;
    return { id: best.id, name: best.name, similarity: best.similarity };
  };
}

/** Lists the segment ids in each branch of a cut, with the largest branch first. */
function listBranches(tree: Dendrogram, leaves: string[], count: number): string[][] {
  const branches: string[][] = [];
  for (const [at, label] of cutDendrogram(tree, count).entries())
    (branches[label] ??= []).push(leaves[at] as string);
  return branches;
}

/**
 * Combines a cut of the tree with the decisions. The tree includes decided segments too, so a
 * decision on one cluster changes neither the members nor the id of another.
 */
export function buildClustering(
  space: EmbeddingSpace,
  file: Consolidation,
  clusters?: number,
): Clustering {
  const { basis, coders, encoder, seed, tree } = space;
  const granularity = Math.min(clusters ?? suggestClusterCount(tree), tree.size);
  const groups = file.groups.map((group) => describeGroup(space, file, group));
  const decided = listDecidedSegments(file);
  const taken = listGroupIds(file);
  const findSimilarGroup = createGroupMatcher(space, groups);
  const undecided = listBranches(tree, [...space.segments.keys()], granularity)
    .map((branch) => ({ branch, open: branch.filter((id) => !decided.has(id)) }))
    .filter(({ open }) => open.length)
    .map(({ branch, open }): Cluster => ({
      id: claimClusterId(branch, taken),
      state: 'undecided',
      ...describeSegments(space, open),
      resembles: findSimilarGroup(open),
    }))
    .sort((a, b) => b.size - a.size);
  const noise: Cluster = { id: 'noise', state: 'noise', ...describeSegments(space, file.noise) };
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

interface ClusterOptions extends EmbeddingOptions {
  /** How many branches to cut the tree into. By default the shape of the tree decides. */
  clusters?: number;
}

/** Clusters the mined segments, keeping the decisions made so far. It changes no file of the dataset. */
export async function clusterSegments(
  dataset: Dataset,
  options: ClusterOptions = {},
): Promise<Clustering> {
  const file = readConsolidation(dataset);
  return buildClustering(await openEmbeddingSpace(dataset, options), file, options.clusters);
}

/**
 * Finds the nearest finer (1) or coarser (−1) cut that changes the undecided clusters, if there is
 * one. A cut that only divides a decided group would look to the user as if nothing had happened.
 */
export function findNextCut(space: EmbeddingSpace, decisions: Decisions, from: number, by: 1 | -1) {
  const decided = listDecidedSegments(decisions);
  const isUndecided = Array.from(space.segments.keys(), (id) => !decided.has(id));
  const countUndecided = (count: number) =>
    new Set(cutDendrogram(space.tree, count).filter((_, at) => isUndecided[at])).size;
  const current = countUndecided(from);
  let unchanged = from;
  let changed = by > 0 ? space.tree.size : 1;
  if (countUndecided(changed) === current) return undefined;
  while (Math.abs(changed - unchanged) > 1) {
    const middle = Math.floor((unchanged + changed) / 2);
    if (countUndecided(middle) === current) unchanged = middle;
    else changed = middle;
  }
  return changed;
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
  const embedded = leaves.flatMap((id) => space.segments.get(id) ?? []);
  return listBranches(await buildTree(space, embedded, progress), leaves, count);
}
