// A dendrogram is the tree that hierarchical clustering builds. Its leaves are vectors, and each inner
// node joins two clusters. Undoing the highest joins cuts the tree into any number of clusters.
import { setImmediate } from 'node:timers/promises';
import { countOccurrences } from '../platform/collections.js';
import { seededRandom, shuffled, type Random } from './random.js';
import { dotProduct } from './summary.js';
import { findJoins, type Centroid, type Join, type WorkReporter } from './ward.js';

/** The nodes are numbered as in SciPy's `linkage`: first the vectors, then one for each merge. */
export interface Dendrogram {
  /** The number of vectors. Merge i makes node `size + i`. */
  size: number;
  /** The two nodes of merge i are at 2i and 2i + 1. */
  merges: Int32Array;
  /** The height of each merge, in rising order. */
  heights: Float32Array;
  /** False when there were too many vectors to compare each with every other. */
  exact: boolean;
}

interface DendrogramOptions {
  signal?: AbortSignal;
  onProgress?: (fraction: number) => void;
  /** Only the approximate method uses the seed. The default is 1. */
  seed?: number;
  /** The most vectors that are all compared with each other. The default, 10,000, needs 200 MB. */
  exactUpTo?: number;
}

/** Each round of the approximate method divides the number of clusters by this. */
const shrinkFactor = 3;
const planeSampleSize = 1024;
const planeRefinements = 12;

const getBlockSize = (exactUpTo: number): number => Math.max(8, Math.floor(exactUpTo / 5));

function averageVectors(vectors: Float32Array[], width: number): Float32Array {
  const mean = new Float32Array(width);
  for (const vector of vectors) {
    for (let at = 0; at < width; at++)
      (mean[at] as number) += (vector[at] as number) / vectors.length;
  }
  return mean;
}

/** Returns a function that is positive for vectors nearer to `a`, and negative for those nearer to `b`. */
function createPlaneBetween(a: Float32Array, b: Float32Array): (vector: Float32Array) => number {
  const normal = a.map((value, at) => value - (b[at] as number));
  const middle = (dotProduct(a, a) - dotProduct(b, b)) / 2;
  return (vector) => dotProduct(vector, normal) - middle;
}

/** Splits the clusters in two along a plane, which k-means (k = 2) finds from a random sample. */
function bisect(clusters: Centroid[], random: Random): Centroid[][] {
  const sample = shuffled(clusters, random)
    .slice(0, planeSampleSize)
    .map(({ centre }) => centre);
  const [first, second] = sample as [Float32Array, Float32Array];
  let getOffset = createPlaneBetween(first, second);
  for (let round = 0; round < planeRefinements; round++) {
    const above: Float32Array[] = [];
    const below: Float32Array[] = [];
    for (const vector of sample) (getOffset(vector) > 0 ? above : below).push(vector);
    const width = first.length;
    getOffset = createPlaneBetween(averageVectors(above, width), averageVectors(below, width));
  }
  const placed = clusters
    .map((cluster) => ({ cluster, offset: getOffset(cluster.centre) }))
    .sort((a, b) => a.offset - b.offset);
  // Each half gets at least an eighth, or outliers would be split off one at a time.
  const fewest = Math.ceil(clusters.length / 8);
  const belowPlane = placed.filter(({ offset }) => offset <= 0).length;
  const cut = Math.min(Math.max(belowPlane, fewest), clusters.length - fewest);
  const ordered = placed.map(({ cluster }) => cluster);
  return [ordered.slice(0, cut), ordered.slice(cut)];
}

/** Divides the clusters into blocks of at most `size`, keeping similar clusters together. */
function* splitIntoBlocks(
  clusters: Centroid[],
  size: number,
  random: Random,
): Generator<Centroid[]> {
  if (clusters.length <= size) yield clusters;
  else for (const half of bisect(clusters, random)) yield* splitIntoBlocks(half, size, random);
}

function joinCentroids(a: Centroid, b: Centroid, height: number): Centroid {
  const size = a.size + b.size;
  const share = b.size / size;
  const centre = a.centre.map((value, at) => value + ((b.centre[at] as number) - value) * share);
  return { member: a.member, size, centre, height };
}

/**
 * Joins the vectors into one cluster. Ward's method needs memory for every two vectors, so a large
 * input is first shrunk by clustering within blocks. Each round draws new blocks, so neighbours that
 * one round separated can meet in the next.
 */
async function joinAll(
  vectors: Float32Array[],
  exactUpTo: number,
  random: Random,
  reportWork: WorkReporter,
): Promise<Join[]> {
  const joins: Join[] = [];

  async function shrink(block: Centroid[], targetCount: number): Promise<Centroid[]> {
    const clusters = new Map(block.entries());
    const lowestJoins = (await findJoins(block, reportWork)).slice(0, block.length - targetCount);
    for (const { a, b, height } of lowestJoins) {
      const kept = clusters.get(a) as Centroid;
      const absorbed = clusters.get(b) as Centroid;
      joins.push({ a: kept.member, b: absorbed.member, height });
      clusters.set(a, joinCentroids(kept, absorbed, height));
      clusters.delete(b);
      await reportWork(0);
    }
    return [...clusters.values()];
  }

  let clusters = vectors.map((centre, member) => ({ member, size: 1, centre, height: 0 }));
  while (clusters.length > exactUpTo) {
    const shrunk: Centroid[][] = [];
    for (const block of splitIntoBlocks(clusters, getBlockSize(exactUpTo), random))
      shrunk.push(await shrink(block, Math.ceil(block.length / shrinkFactor)));
    clusters = shrunk.flat();
  }
  await shrink(clusters, 1);
  return joins.sort((x, y) => x.height - y.height);
}

/** Estimates the work for the progress report, assuming that the average block is two-thirds full. */
function estimateComparisons(count: number, exactUpTo: number): number {
  if (count <= exactUpTo) return count ** 2 / 2;
  const thisRound = (count * getBlockSize(exactUpTo)) / 3;
  return thisRound + estimateComparisons(count / shrinkFactor, exactUpTo);
}

const pauseEveryMs = 25;

/** Reports progress, and pauses now and then so that a screen can redraw or abort. */
function createWorkReporter(expected: number, { signal, onProgress }: DendrogramOptions) {
  let done = 0;
  let lastPause = performance.now();
  return async (comparisons: number) => {
    done += comparisons;
    if (performance.now() - lastPause < pauseEveryMs) return;
    onProgress?.(Math.min(0.99, done / expected));
    await setImmediate();
    signal?.throwIfAborted();
    lastPause = performance.now();
  };
}

/** A join names each cluster by one of its vectors. This renames the clusters to their tree nodes. */
function toMerges(size: number, joins: Join[]): Int32Array {
  const nodes = Array.from({ length: size }, (_, leaf) => leaf);
  const merges = new Int32Array(2 * joins.length);
  for (const [at, { a, b }] of joins.entries()) {
    merges.set(Int32Array.of(nodes[a] as number, nodes[b] as number).sort(), 2 * at);
    // The joined cluster keeps the name `a` in later joins.
    nodes[a] = size + at;
  }
  return merges;
}

/**
 * Clusters vectors of equal length. The same input always gives the same tree. Ward's method is used
 * because, on sentence embeddings, average linkage grows one huge cluster and many tiny ones.
 */
export async function buildDendrogram(
  vectors: Float32Array[],
  options: DendrogramOptions = {},
): Promise<Dendrogram> {
  const { seed = 1, exactUpTo = 10_000, signal, onProgress } = options;
  signal?.throwIfAborted();
  const size = vectors.length;
  const reportWork = createWorkReporter(estimateComparisons(size, exactUpTo), options);
  const joins = await joinAll(vectors, exactUpTo, seededRandom(seed), reportWork);
  onProgress?.(1);
  return {
    size,
    merges: toMerges(size, joins),
    heights: Float32Array.from(joins, ({ height }) => height),
    exact: size <= exactUpTo,
  };
}

/**
 * Cuts the tree into `count` clusters, but at least one and at most one for each vector. Returns the
 * number of each vector's cluster, where 0 is the largest cluster.
 */
export function cutDendrogram({ size, merges }: Dendrogram, count: number): Int32Array {
  const mergesKept = Math.max(0, size - Math.max(1, Math.round(count)));
  const roots = Int32Array.from({ length: size + mergesKept }, (_, node) => node);
  for (let at = mergesKept - 1; at >= 0; at--) {
    for (const child of merges.subarray(2 * at, 2 * at + 2))
      roots[child] = roots[size + at] as number;
  }
  const leafRoots = roots.subarray(0, size);
  const largestFirst = [...countOccurrences(leafRoots).keys()];
  const labels = new Map(largestFirst.map((root, label) => [root, label]));
  return leafRoots.map((root) => labels.get(root) as number);
}

/**
 * Suggests how many clusters to cut the tree into. A good cut lies where the next merge would be much
 * higher than the last. Counts near the rule of thumb √(size / 2) are favoured, which settles the
 * choice when no gap stands out. Identical vectors are never separated.
 */
export function suggestClusterCount({ size, heights }: Dendrogram): number {
  const distinctVectors = Math.min(size, heights.filter((height) => height > 0).length + 1);
  const ruleOfThumb = Math.sqrt(size / 2);
  let best = Math.min(distinctVectors, Math.max(2, Math.round(ruleOfThumb)));
  let bestScore = 0;
  for (let count = 2; count <= Math.min(distinctVectors, size / 2, 4 * ruleOfThumb); count++) {
    const aboveCut = heights[size - count] as number;
    const belowCut = heights[size - count - 1] as number;
    // The gap is capped because duplicates merge at height 0, which would make it infinite.
    const gap = Math.min(1, Math.log(aboveCut / belowCut));
    // Even in pure noise the gaps widen towards the root, roughly as 1 / count.
    const score = gap * count * Math.exp(-(Math.log(count / ruleOfThumb) ** 2) / 2);
    if (score > bestScore) {
      best = count;
      bestScore = score;
    }
  }
  return best;
}
