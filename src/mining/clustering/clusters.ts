import type { Dataset } from '../../dataset/dataset.js';
import type { Consolidation, Group } from '../../dataset/schemas/consolidation.js';
import { currentId } from '../../dataset/taxonomy.js';
import type { Treatment } from '../../dataset/vocabulary.js';
import { collectProblems } from '../../platform/errors.js';
import { suggestedCount } from '../../stats/clustering/cut.js';
import { dot } from '../../stats/dot.js';
import { sum } from '../../stats/summary.js';
import { claimId, decidedIn, idsIn } from '../consolidation/decisions.js';
import { readConsolidation, writtenFor } from '../consolidation/store.js';
import { branches } from './cutting.js';
import { basisNote, type Basis, type Coders } from './pool.js';
import { rounded, type Nearby } from './profile.js';
import { openSpace, type Space, type SpaceOptions } from './space.js';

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
  nearest: Nearby | null;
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
  encoder: Space['encoder'];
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

export const membersOf = (space: Space, segments: string[], most?: number): ClusterMember[] =>
  space
    .profile(segments)
    .members.slice(0, most)
    .map(({ point: { id, labels, reasons }, similarity }) => ({ id, similarity, labels, reasons }));

function described(space: Space, id: string, state: Cluster['state'], all: string[]): Cluster {
  const { members, terms, situations } = space.profile(all);
  return {
    id,
    state,
    size: members.length,
    terms,
    segments: members.map(({ point }) => point.id),
    typical: membersOf(space, all, typicalShown),
    nearest: (members.length > 0 && situations[0]) || null,
  };
}

function decidedCluster(space: Space, file: Consolidation, group: Group): Cluster {
  const { taxonomy } = space;
  const adopts = group.adopts && (currentId(taxonomy, group.adopts) ?? group.adopts);
  const adopted = adopts ? collectProblems([], () => taxonomy.get(adopts)) : undefined;
  const { name, treatment, summary } = adopted ?? group;
  const cluster = described(space, group.id, 'decided', group.segments);
  const written = writtenFor(file, group, taxonomy)[0]?.situation;
  const absent = group.segments.length - cluster.size;
  return { ...cluster, name, treatment, summary, adopts, written, absent };
}

/**
 * Suggests the group whose centroid is as near to a cluster's as to its own average member, and
 * clearly nearer than the next. A fixed bar would not do, since each encoder has its own scale.
 */
function resemblance(space: Space, groups: Cluster[]) {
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
      .map((group) => ({ ...group, similarity: rounded(dot(centre, group.centre)) }))
      .sort((a, b) => b.similarity - a.similarity);
    if (!best || best.similarity < Math.max(best.bar, (next?.similarity ?? 0) + leastLead)) return;
    return { id: best.id, name: best.name, similarity: best.similarity };
  };
}

/**
 * Lays the decisions over a cut of the tree. The tree covers decided segments too, so that a
 * decision on one cluster changes neither the members nor the id of any other.
 */
export function arrange(space: Space, file: Consolidation, clusters?: number): Clustering {
  const { basis, coders, encoder, seed, tree } = space;
  const granularity = Math.min(clusters ?? suggestedCount(tree), tree.size);
  const groups = file.groups.map((group) => decidedCluster(space, file, group));
  const [decided, taken] = [decidedIn(file), idsIn(file)];
  const resembled = resemblance(space, groups);
  const undecided = branches(tree, [...space.points.keys()], granularity)
    .map((branch) => ({ branch, open: branch.filter((id) => !decided.has(id)) }))
    .filter(({ open }) => open.length)
    .map(({ branch, open }) => described(space, claimId(branch, taken), 'undecided', open))
    .map((cluster) => ({ ...cluster, resembles: resembled(cluster) }))
    .sort((a, b) => b.size - a.size);
  const noise = described(space, 'noise', 'noise', file.noise);
  return {
    basis,
    coders,
    note: basisNote(coders),
    encoder,
    seed,
    exact: tree.exact,
    segments: tree.size,
    held_out: space.heldOut,
    granularity,
    clusters: [...groups, ...undecided, ...(noise.size ? [noise] : [])],
  };
}

export interface ClusterOptions extends SpaceOptions {
  /** The granularity. By default it is chosen from the tree. */
  clusters?: number;
}

/** Clusters the mined segments around the decisions made so far. It changes no file of the dataset. */
export async function clusterSegments(
  dataset: Dataset,
  options: ClusterOptions = {},
): Promise<Clustering> {
  const file = readConsolidation(dataset);
  return arrange(await openSpace(dataset, options), file, options.clusters);
}
