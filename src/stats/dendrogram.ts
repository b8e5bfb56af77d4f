import { seededRandom, shuffled } from './random.js';
import { dotProduct } from './summary.js';
import {
  joinCost,
  paced,
  wardJoins,
  type Group,
  type Join,
  type Pacing,
  type Work,
} from './ward.js';

/** A tree by Ward's method, numbered as SciPy's `linkage` numbers it. */
export interface Dendrogram {
  /** How many vectors. They are the nodes below `size`, and merge i makes node `size + i`. */
  size: number;
  /** The two nodes of merge i, at 2i and 2i + 1. */
  merges: Int32Array;
  /** The height of each merge. It never falls. */
  heights: Float32Array;
  /** False when the lower merges were found within blocks of similar vectors. */
  exact: boolean;
}

export interface DendrogramOptions extends Pacing {
  /** Matters only to the approximate method. By default 1. */
  seed?: number;
  /** The most vectors that are all compared with each other. The default takes 200 MB for that. */
  exactUpTo?: number;
}

/** A round of the approximate method leaves one group in so many. */
const shrinkage = 3;
const blockSize = (exactUpTo: number): number => Math.max(8, Math.floor(exactUpTo / 5));

function united(a: Group, b: Group, height: number): Group {
  const weight = a.weight + b.weight;
  const share = b.weight / weight;
  const centre = a.centre.map((value, at) => value + ((b.centre[at] as number) - value) * share);
  return { member: a.member, weight, centre, height };
}

/** Makes the lowest joins of a block until `left` groups remain, and adds them to `joins`. */
function* condense(block: Group[], left: number, joins: Join[]): Work<Group[]> {
  const groups: (Group | undefined)[] = [...block];
  for (const { a, b, height } of (yield* wardJoins(block)).slice(0, block.length - left)) {
    const [kept, gone] = [groups[a] as Group, groups[b] as Group];
    joins.push({ a: kept.member, b: gone.member, height });
    [groups[a], groups[b]] = [united(kept, gone, height), undefined];
    yield 0;
  }
  return groups.filter((group) => group !== undefined);
}

/** Each round draws its blocks afresh, so that neighbours which one round parted meet in the next. */
function* allJoins(vectors: Float32Array[], exactUpTo: number, seed: number): Work<Join[]> {
  const random = seededRandom(seed);
  const joins: Join[] = [];
  let groups = vectors.map((centre, member) => ({ member, weight: 1, centre, height: 0 }));
  while (groups.length > exactUpTo) {
    const fewer: Group[][] = [];
    for (const block of yield* blocksOf(groups, blockSize(exactUpTo), random)) {
      fewer.push(yield* condense(block, Math.ceil(block.length / shrinkage), joins));
    }
    groups = fewer.flat();
  }
  yield* condense(groups, 1, joins);
  return joins.sort((x, y) => x.height - y.height);
}

/** How many pairs will be compared, if the average block is two-thirds full. */
const comparisons = (count: number, exactUpTo: number): number =>
  count > exactUpTo
    ? (count * blockSize(exactUpTo)) / 3 + comparisons(count / shrinkage, exactUpTo)
    : count ** 2 / 2;

function numbered(size: number, joins: Join[]): Int32Array {
  const parents = Int32Array.from({ length: size + joins.length }, (_, node) => node);
  function top(leaf: number): number {
    let node = leaf;
    while (parents[node] !== node)
      node = parents[node] = parents[parents[node] as number] as number;
    return node;
  }
  const merges = new Int32Array(2 * joins.length);
  joins.forEach(({ a, b }, at) => {
    const [one, other] = [top(a), top(b)];
    merges.set([Math.min(one, other), Math.max(one, other)], 2 * at);
    parents[one] = parents[other] = size + at;
  });
  return merges;
}

/**
 * Clusters vectors of one length from the bottom up. The same input gives the same tree. The
 * linkage is Ward's, since on sentence embeddings average linkage grows one huge cluster and
 * leaves stragglers alone.
 */
export async function buildDendrogram(
  vectors: Float32Array[],
  options: DendrogramOptions = {},
): Promise<Dendrogram> {
  const { seed = 1, exactUpTo = 10_000 } = options;
  const size = vectors.length;
  const expected = comparisons(size, exactUpTo) * ((vectors[0]?.length ?? 0) + joinCost);
  const joins = await paced(allJoins(vectors, exactUpTo, seed), expected, options);
  return {
    size,
    merges: numbered(size, joins),
    heights: Float32Array.from(joins, ({ height }) => height),
    exact: size <= exactUpTo,
  };
}

/**
 * A label for each vector: 0 for the largest cluster, and among equals the earliest first.
 * `clusters` is held between 1 and the number of vectors.
 */
export function cutDendrogram({ size, merges }: Dendrogram, clusters: number): Int32Array {
  const made = Math.max(0, size - Math.max(1, Math.round(clusters)));
  const tops = Int32Array.from({ length: size + made }, (_, node) => node);
  for (let at = made - 1; at >= 0; at--) {
    for (const child of merges.subarray(2 * at, 2 * at + 2))
      tops[child] = tops[size + at] as number;
  }
  const leaves = tops.subarray(0, size);
  const sizes = new Map<number, number>();
  for (const top of leaves) sizes.set(top, (sizes.get(top) ?? 0) + 1);
  const ranked = [...sizes].sort(([, a], [, b]) => b - a);
  const labels = new Map(ranked.map(([top], label) => [top, label]));
  return leaves.map((top) => labels.get(top) as number);
}

/**
 * The count at the clearest gap between successive merge heights, with a preference for counts
 * near √(size / 2), which decides where nothing stands out. It never parts identical vectors.
 */
export function suggestClusterCount({ size, heights }: Dendrogram): number {
  const distinct = Math.min(size, heights.filter((height) => height > 0).length + 1);
  const usual = Math.sqrt(size / 2);
  let [best, highest] = [Math.min(distinct, Math.max(2, Math.round(usual))), 0];
  for (let count = 2; count <= Math.min(distinct, size / 2, 4 * usual); count++) {
    const [undone, made] = [heights[size - count] as number, heights[size - count - 1] as number];
    // Duplicates join at height 0, which would make their gap endless.
    const gap = Math.min(1, Math.log(undone / made));
    // Even in noise the gaps widen towards the root, about as 1 / count.
    const score = gap * count * Math.exp(-(Math.log(count / usual) ** 2) / 2);
    if (score > highest) [best, highest] = [count, score];
  }
  return best;
}

const [sampleSize, rounds] = [1024, 12];

function meanOf(vectors: Float32Array[], width: number): Float32Array {
  const mean = new Float32Array(width);
  for (const vector of vectors) {
    for (let at = 0; at < width; at++) {
      mean[at] = (mean[at] as number) + (vector[at] as number) / vectors.length;
    }
  }
  return mean;
}

/** The plane midway between two points, as the signed distance of a vector from it, to scale. */
function planeBetween(a: Float32Array, b: Float32Array): (vector: Float32Array) => number {
  const normal = a.map((value, at) => value - (b[at] as number));
  const middle = (dotProduct(a, a) - dotProduct(b, b)) / 2;
  return (vector) => dotProduct(vector, normal) - middle;
}

/** Two-means on a sample finds a plane that passes between clusters more than through them. */
function* bisect(groups: Group[], random: () => number): Work<[Group[], Group[]]> {
  const sample = shuffled(groups, random)
    .slice(0, sampleSize)
    .map(({ centre }) => centre);
  const [first, second] = sample as [Float32Array, Float32Array];
  let side = planeBetween(first, second);
  for (let round = 0; round < rounds; round++) {
    const [near, far]: [Float32Array[], Float32Array[]] = [[], []];
    for (const vector of sample) (side(vector) > 0 ? near : far).push(vector);
    side = planeBetween(meanOf(near, first.length), meanOf(far, first.length));
    yield 0;
  }
  const placed: { group: Group; at: number }[] = [];
  for (const group of groups) {
    if (placed.push({ group, at: side(group.centre) }) % sampleSize === 0) yield 0;
  }
  const ordered = placed.sort((a, b) => a.at - b.at).map(({ group }) => group);
  // Outliers or identical vectors would otherwise be peeled off one at a time.
  const least = Math.ceil(groups.length / 8);
  const below = placed.filter(({ at }) => at <= 0).length;
  const cut = Math.min(Math.max(below, least), groups.length - least);
  return [ordered.slice(0, cut), ordered.slice(cut)];
}

/** Divides groups into blocks of at most `size`, with similar ones together. */
export function* blocksOf(groups: Group[], size: number, random: () => number): Work<Group[][]> {
  if (groups.length <= size) return [groups];
  const [one, other] = yield* bisect(groups, random);
  return [...(yield* blocksOf(one, size, random)), ...(yield* blocksOf(other, size, random))];
}
