import { seededRandom, shuffled } from '../../src/stats/random.ts';

const normalise = (vector) => {
  const length = Math.hypot(...vector);
  return vector.map((value) => value / length);
};

/**
 * Makes unit vectors around `clusters` centres. The nth cluster's size is proportional to 1 / (n +
 * 2). As with sentence embeddings, all centres are somewhat alike, and they fall into four closer
 * families. `noise` is the length of a vector's random part, relative to the length of its centre.
 */
export function plantClusters({ count, width, clusters, noise, seed = 1 }) {
  const random = seededRandom(seed);
  const normal = () => Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
  const direction = () => normalise(new Float32Array(width).map(normal));
  const near = (centre, by) => normalise(direction().map((value, at) => centre[at] + by * value));
  const common = direction();
  const families = Array.from({ length: 4 }, () => near(common, 1));
  const centres = Array.from({ length: clusters }, (_, at) => near(families[at % 4], 1));

  let total = 0;
  const bounds = centres.map((_, at) => (total += 1 / (at + 2)));
  const inOrder = Array.from({ length: count }, (_, at) =>
    bounds.findIndex((bound) => bound > ((at + 0.5) / count) * total),
  );
  const labels = shuffled(inOrder, random);
  return { labels, vectors: labels.map((label) => near(centres[label], noise)) };
}

/**
 * The adjusted Rand index: 1 if two labellings group the items alike, and near 0 for chance
 * agreement.
 */
export function adjustedRand(one, other) {
  function pairsWithin(labels) {
    const sizes = new Map();
    for (const label of labels) sizes.set(label, (sizes.get(label) ?? 0) + 1);
    return [...sizes.values()].reduce((sum, size) => sum + (size * (size - 1)) / 2, 0);
  }
  const [a, b] = [pairsWithin(one), pairsWithin(other)];
  const both = pairsWithin(Array.from(one, (label, at) => `${label} ${other[at]}`));
  const chance = (a * b) / ((one.length * (one.length - 1)) / 2);
  return (both - chance) / ((a + b) / 2 - chance);
}
