// Ward's method of hierarchical clustering. Every vector starts as a cluster of its own. The two
// clusters whose union adds the least variance are then joined, again and again, until one is left.

/** A cluster, represented by the mean of its vectors. */
export interface Centroid {
  /** The index of any one vector in the cluster. */
  member: number;
  /** How many vectors the cluster has. */
  size: number;
  centre: Float32Array;
  /** The height of the last join inside the cluster. */
  height: number;
}

/** A join of clusters `a` and `b`. The further apart the two were, the greater its height. */
export interface Join {
  a: number;
  b: number;
  height: number;
}

/** Is told how many vectors were just compared, and may pause the work. */
export type WorkReporter = (comparisons: number) => Promise<void>;

/**
 * Adds one dimension's share to the squared distances from a vector to all the later vectors.
 * Each step is rounded to 32 bits. Rounding decides between equally distant clusters, so another
 * precision could give the same segments other clusters, and therefore other cluster ids.
 */
function addSquaredDifferences(distances: Float32Array, value: number, others: Float32Array): void {
  for (let at = 0; at < distances.length; at++) {
    const difference = Math.fround(value - (others[at] as number));
    (distances[at] as number) += Math.fround(difference * difference);
  }
}

/** The cost of joining any two of the remaining clusters. A cost is the square of a join's height. */
class CostMatrix {
  /** The indices of the clusters that have not been joined into another, in rising order. */
  readonly remaining: number[];
  private readonly sizes: number[];
  /** The matrix is symmetric, so row `a` holds only the costs to the clusters after `a`. */
  private readonly rows: Float32Array[] = [];

  private constructor(clusters: Centroid[]) {
    this.remaining = [...clusters.keys()];
    this.sizes = clusters.map(({ size }) => size);
  }

  static async compute(clusters: Centroid[], reportWork: WorkReporter): Promise<CostMatrix> {
    const matrix = new CostMatrix(clusters);
    // The inner loop reads one dimension of many vectors, so those numbers are stored together.
    const dimensions = Array.from(clusters[0]?.centre ?? [], (_, dimension) =>
      Float32Array.from(clusters.map(({ centre }) => centre[dimension] as number)),
    );
    for (const [a, { size }] of clusters.entries()) {
      const row = new Float32Array(clusters.length - a - 1);
      for (const values of dimensions)
        addSquaredDifferences(row, values[a] as number, values.subarray(a + 1));
      // Joining large clusters adds more variance than joining small ones at the same distance.
      for (let at = 0; at < row.length; at++) {
        const otherSize = matrix.sizes[a + 1 + at] as number;
        row[at] = ((row[at] as number) * 2 * size * otherSize) / (size + otherSize);
      }
      matrix.rows.push(row);
      await reportWork(row.length);
    }
    return matrix;
  }

  get(a: number, b: number): number {
    return (this.rows[Math.min(a, b)] as Float32Array)[Math.abs(a - b) - 1] as number;
  }

  private set(a: number, b: number, cost: number): void {
    (this.rows[Math.min(a, b)] as Float32Array)[Math.abs(a - b) - 1] = cost;
  }

  /** Finds the cluster that is cheapest to join with `from`. A tie goes to `preferred`. */
  findNearest(from: number, preferred: number): number {
    let nearest = preferred;
    let lowestCost = this.get(from, preferred);
    for (const other of this.remaining) {
      if (other === from) continue;
      const cost = this.get(from, other);
      if (cost < lowestCost) {
        nearest = other;
        lowestCost = cost;
      }
    }
    return nearest;
  }

  /** Joins cluster `b` into `a`. The Lance-Williams formula gives the new costs from the old ones. */
  join(a: number, b: number): void {
    const sizeA = this.sizes[a] as number;
    const sizeB = this.sizes[b] as number;
    const between = this.get(a, b);
    this.remaining.splice(this.remaining.indexOf(b), 1);
    for (const other of this.remaining) {
      if (other === a) continue;
      const toA = this.get(a, other);
      const toB = this.get(b, other);
      const size = this.sizes[other] as number;
      const cost =
        ((sizeA + size) * toA + (sizeB + size) * toB - size * between) / (sizeA + sizeB + size);
      // In exact arithmetic a join never brings a third cluster nearer, and `findJoins` relies on that.
      this.set(a, other, Math.max(cost, Math.min(toA, toB)));
    }
    this.sizes[a] = sizeA + sizeB;
  }
}

/**
 * Finds all the joins with the nearest-neighbour chain algorithm: it steps from a cluster to its
 * nearest neighbour until two clusters are each other's nearest, and joins those two. The joins
 * refer to indices of `clusters`, and the lowest join comes first.
 */
export async function findJoins(clusters: Centroid[], reportWork: WorkReporter): Promise<Join[]> {
  const costs = await CostMatrix.compute(clusters, reportWork);
  const { remaining } = costs;
  const heights = clusters.map(({ height }) => height);
  const joins: Join[] = [];
  const chain: number[] = [];
  while (remaining.length > 1) {
    if (!chain.length) chain.push(remaining[0] as number);
    const last = chain.at(-1) as number;
    const previous = chain.at(-2);
    // A tie must go to the previous cluster, or the chain could run in a circle.
    const preferred = previous ?? remaining[remaining[0] === last ? 1 : 0];
    const nearest = costs.findNearest(last, preferred as number);
    if (nearest !== previous) {
      chain.push(nearest);
      continue;
    }
    chain.length -= 2;
    const a = Math.min(last, nearest);
    const b = Math.max(last, nearest);
    // Clusters formed in separate blocks can be closer than their own members, but heights must not fall.
    const height = Math.max(heights[a] as number, heights[b] as number, Math.sqrt(costs.get(a, b)));
    heights[a] = height;
    joins.push({ a, b, height });
    costs.join(a, b);
    await reportWork(0);
  }
  return joins.sort((x, y) => x.height - y.height);
}
