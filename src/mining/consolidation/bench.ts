// Consolidation is the step in which people merge, split and name clusters until those can be written
// to the taxonomy as situations. The commands and the studio both do that through a `Bench`.
import { existsSync, readFileSync } from 'node:fs';
import { privatePath, type Dataset } from '../../dataset/dataset.js';
import { toJson, writeAtomic } from '../../platform/atomic.js';
import { InputError } from '../../platform/errors.js';
import type { ProgressOptions } from '../../platform/progress.js';
import { dotProduct } from '../../stats/summary.js';
import {
  buildClustering,
  findNextCut,
  splitIntoSubclusters,
  type Cluster,
  type Clustering,
} from '../clustering/clusters.js';
import {
  openEmbeddingSpace,
  type EmbeddingOptions,
  type EmbeddingSpace,
} from '../clustering/embedding-space.js';
import { toInputChoice } from '../clustering/input.js';
import type { PairSeed } from '../prefill.js';
import { findSegment, getListedId } from '../store/segments.js';
import type { Decision } from './decisions.js';
import { readConsolidation, recordDecision, undoDecisions } from './store.js';

/** How the tree was last cut. It is stored so that a cluster id from one command works in the next. */
type Cut = Pick<Clustering, 'basis' | 'coders' | 'seed' | 'segments' | 'granularity'>;

const getCutPath = (dataset: Dataset) => privatePath(dataset, 'consolidation', 'cut.json');

const readLastCut = (dataset: Dataset): Cut | undefined =>
  existsSync(getCutPath(dataset))
    ? (JSON.parse(readFileSync(getCutPath(dataset), 'utf8')) as Cut)
    : undefined;

/**
 * An open clustering on which decisions can be made and undone. `view` has the present clusters,
 * and `space` has the embedded segments, which `writeGroups` takes.
 */
export class Bench {
  view: Clustering;

  constructor(
    public dataset: Dataset,
    public space: EmbeddingSpace,
    clusters?: number,
  ) {
    this.view = this.cut(clusters);
  }

  /** Cuts the tree into this many branches, and updates `view` with the stored decisions. */
  cut(clusters: number | undefined): Clustering {
    this.view = buildClustering(this.space, readConsolidation(this.dataset), clusters);
    const { basis, coders, seed, segments, granularity } = this.view;
    const cut: Cut = { basis, coders, seed, segments, granularity };
    writeAtomic(getCutPath(this.dataset), toJson(cut));
    return this.view;
  }

  /** Reads the segments and the situations again, and keeps the cut. */
  async reload(dataset: Dataset, progress: ProgressOptions): Promise<void> {
    const options = { ...progress, ...toInputChoice(this.space), seed: this.space.seed };
    this.space = await openEmbeddingSpace(dataset, options);
    this.dataset = dataset;
    this.cut(this.view.granularity);
  }

  /** Lists every cluster except the noise, with those nearest to these segments first. */
  listNearestClusters(segments: string[]): { cluster: Cluster; similarity: number }[] {
    const getCentre = (ids: string[]) => this.space.profile(ids).centre;
    const own = getCentre(segments);
    return this.view.clusters
      .filter(({ state }) => state !== 'noise')
      .map((cluster) => ({ cluster, similarity: dotProduct(own, getCentre(cluster.segments)) }))
      .sort((a, b) => b.similarity - a.similarity);
  }

  /** Cuts the tree into one undecided cluster more or fewer. Returns false if no such cut exists. */
  stepGranularity(by: 1 | -1): boolean {
    const decisions = readConsolidation(this.dataset);
    const next = findNextCut(this.space, decisions, this.view.granularity, by);
    if (next !== undefined) this.cut(next);
    return next !== undefined;
  }

  find(id: string): Cluster {
    const cluster = this.view.clusters.find((each) => each.id === id);
    if (cluster) return cluster;
    const { groups } = readConsolidation(this.dataset);
    const into = groups.find(({ merged }) => merged?.includes(id));
    throw new InputError({
      message: into ? `${id} was merged into ${into.id}` : `unknown or stale cluster "${id}"`,
      hint: '`paranoia mine cluster --list` shows the clusters as they are now.',
    });
  }

  /** Finds a cluster that can be decided on, which is any but the noise. */
  findDecidable(id: string): Cluster {
    if (id !== 'noise') return this.find(id);
    const hint = 'Move its segments to a cluster, or to "undecided".';
    throw new InputError({ message: 'the noise is no cluster', hint });
  }

  /** Completes the id of a segment, which must be one of those that are clustered. */
  resolveSegmentId(given: string): string {
    const id = getListedId(this.dataset, findSegment(this.dataset, given).id);
    if (this.space.segments.has(id)) return id;
    const requirement = this.space.basis === 'codes' ? 'kept' : 'flagged';
    const message = `${id} is in no cluster: it is held out, or not ${requirement}`;
    throw new InputError({ message });
  }

  /** Works out how to split a cluster. Pass the result to `decide` to make the split. */
  async planSplit(id: string, count: number, progress?: ProgressOptions): Promise<Decision> {
    const of = this.findDecidable(id);
    const parts = await splitIntoSubclusters(this.space, of.segments, count, progress);
    return { type: 'split', of, parts };
  }

  /** Stores a decision made by the named person, and returns a description of it. */
  decide(decision: Decision, by: string): string {
    const { basis, coders } = this.space;
    const did = recordDecision(this.dataset, decision, { by, basis, coders });
    this.cut(this.view.granularity);
    return did;
  }

  /** Takes back the last decisions, and returns their descriptions. */
  undo(count = 1): string[] {
    const undone = undoDecisions(this.dataset, count);
    this.cut(this.view.granularity);
    return undone;
  }
}

export interface BenchOptions extends EmbeddingOptions {
  /** The default is the last granularity, if the segments are unchanged. `auto` lets the tree decide. */
  clusters?: number | 'auto';
}

/** Clusters the dataset's mined segments, and opens the clusters for decisions. */
export async function openBench(dataset: Dataset, options: BenchOptions = {}): Promise<Bench> {
  const last = readLastCut(dataset);
  const space = await openEmbeddingSpace(dataset, { ...options, seed: options.seed ?? last?.seed });
  const hasSameInput = last?.coders === space.coders && last.segments === space.tree.size;
  const { clusters = hasSameInput ? last.granularity : 'auto' } = options;
  return new Bench(dataset, space, clusters === 'auto' ? undefined : clusters);
}

/** Opens the clusters as they were last shown, so that the ids which were printed then are valid. */
export function resumeBench(dataset: Dataset, options: BenchOptions = {}): Promise<Bench> {
  const last = (options.basis ?? options.kind) ? undefined : readLastCut(dataset);
  return openBench(dataset, { ...options, ...(last && toInputChoice(last)) });
}

export const toPairSeed = ({ segments, adopts, written, nearest }: Cluster): PairSeed => ({
  segments,
  situation: adopts ?? written ?? nearest?.id,
});

/** Finds the segments and the situation that `pair new --from CLUSTER` starts with. */
export const readClusterSeed = async (
  dataset: Dataset,
  id: string,
  progress: ProgressOptions = {},
): Promise<PairSeed> => toPairSeed((await resumeBench(dataset, progress)).findDecidable(id));

/** A cluster's id starts with `c-`, and a segment's id is hexadecimal. */
export const isClusterId = (id: string): boolean => id.startsWith('c-');
