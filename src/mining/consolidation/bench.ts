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
import { findSegment } from '../store/segments.js';
import type { Decision } from './decisions.js';
import { readConsolidation, recordDecision, undoDecisions } from './store.js';

type Cut = Pick<Clustering, 'basis' | 'coders' | 'seed' | 'segments' | 'granularity'>;

const cutPath = (dataset: Dataset) => privatePath(dataset, 'consolidation', 'cut.json');

const lastCut = (dataset: Dataset): Cut | undefined =>
  existsSync(cutPath(dataset))
    ? (JSON.parse(readFileSync(cutPath(dataset), 'utf8')) as Cut)
    : undefined;

/** The clusters that someone is working on. The cut is remembered, so that its ids keep working. */
export class Bench {
  view: Clustering;

  constructor(
    public dataset: Dataset,
    public space: EmbeddingSpace,
    clusters?: number,
  ) {
    this.view = this.cut(clusters);
  }

  /** Also shows what has been decided since. */
  cut(clusters: number | undefined): Clustering {
    this.view = buildClustering(this.space, readConsolidation(this.dataset), clusters);
    const { basis, coders, seed, segments, granularity } = this.view;
    const cut: Cut = { basis, coders, seed, segments, granularity };
    writeAtomic(cutPath(this.dataset), toJson(cut));
    return this.view;
  }

  /** Reads the segments and the situations again, and keeps the cut. */
  async reload(dataset: Dataset, progress: ProgressOptions): Promise<void> {
    const { seed } = this.space;
    this.space = await openEmbeddingSpace(dataset, {
      ...progress,
      ...toInputChoice(this.space),
      seed,
    });
    this.dataset = dataset;
    this.cut(this.view.granularity);
  }

  /** Every cluster but the noise, those nearest to these segments first. */
  nearestTo(segments: string[]): { cluster: Cluster; similarity: number }[] {
    const centreOf = (ids: string[]) => this.space.profile(ids).centre;
    const own = centreOf(segments);
    return this.view.clusters
      .filter(({ state }) => state !== 'noise')
      .map((cluster) => ({ cluster, similarity: dotProduct(own, centreOf(cluster.segments)) }))
      .sort((a, b) => b.similarity - a.similarity);
  }

  /** One undecided cluster more or fewer. False if the tree has no such cut. */
  step(by: 1 | -1): boolean {
    const next = findNextCut(
      this.space,
      readConsolidation(this.dataset),
      this.view.granularity,
      by,
    );
    if (next !== undefined) this.cut(next);
    return next !== undefined;
  }

  find(id: string): Cluster {
    const cluster = this.view.clusters.find((each) => each.id === id);
    if (cluster) return cluster;
    const heir = readConsolidation(this.dataset).groups.find(({ merged }) => merged?.includes(id));
    throw new InputError({
      message: heir ? `${id} was merged into ${heir.id}` : `unknown or stale cluster "${id}"`,
      hint: '`paranoia mine cluster --list` shows the clusters as they are now.',
    });
  }

  /** A cluster that can be decided on. */
  part(id: string): Cluster {
    if (id !== 'noise') return this.find(id);
    const hint = 'Move its segments to a cluster, or to "undecided".';
    throw new InputError({ message: 'the noise is no cluster', hint });
  }

  /** The whole id of a segment that takes part. */
  segment(given: string): string {
    const { id } = findSegment(this.dataset, given);
    if (this.space.points.has(id)) return id;
    const not = this.space.basis === 'codes' ? 'kept' : 'flagged';
    throw new InputError({ message: `${id} is in no cluster: it is held out, or not ${not}` });
  }

  async splitting(id: string, count: number, progress?: ProgressOptions): Promise<Decision> {
    const of = this.part(id);
    return {
      type: 'split',
      of,
      parts: await splitIntoSubclusters(this.space, of.segments, count, progress),
    };
  }

  decide(decision: Decision, by: string): string {
    const { basis, coders } = this.space;
    const did = recordDecision(this.dataset, decision, { by, basis, coders });
    this.cut(this.view.granularity);
    return did;
  }

  undo(count = 1): string[] {
    const undone = undoDecisions(this.dataset, count);
    this.cut(this.view.granularity);
    return undone;
  }
}

export interface BenchOptions extends EmbeddingOptions {
  /** By default as last time, while the segments are the same. `auto` chooses from the tree. */
  clusters?: number | 'auto';
}

export async function openBench(dataset: Dataset, options: BenchOptions = {}): Promise<Bench> {
  const last = lastCut(dataset);
  const space = await openEmbeddingSpace(dataset, { ...options, seed: options.seed ?? last?.seed });
  const isSame = last?.coders === space.coders && last.segments === space.tree.size;
  const { clusters = isSame ? last.granularity : 'auto' } = options;
  return new Bench(dataset, space, clusters === 'auto' ? undefined : clusters);
}

/** The bench as it was last shown, which is what an id in the next command refers to. */
export function resumeBench(dataset: Dataset, options: BenchOptions = {}): Promise<Bench> {
  const last = (options.basis ?? options.kind) ? undefined : lastCut(dataset);
  return openBench(dataset, { ...options, ...(last && toInputChoice(last)) });
}

export const toPairSeed = ({ segments, adopts, written, nearest }: Cluster): PairSeed => ({
  segments,
  situation: adopts ?? written ?? nearest?.id,
});

/** What `pair new --from` starts with, for a cluster's id as `mine cluster` last printed it. */
export const readClusterSeed = async (
  dataset: Dataset,
  id: string,
  progress: ProgressOptions = {},
): Promise<PairSeed> => toPairSeed((await resumeBench(dataset, progress)).part(id));

/** Tells a cluster's id from a segment's. */
export const isClusterId = (id: string): boolean => id.startsWith('c-');
