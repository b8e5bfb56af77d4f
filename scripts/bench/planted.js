import { seededRandom, shuffled } from '../../src/stats/random.ts';

const unit = (vector) => {
  const length = Math.hypot(...vector);
  return vector.map((value) => value / length);
};

/**
 * Unit vectors round `clusters` centres, of which the nth has a share in proportion to 1 / (n + 2).
 * As with sentences, all centres have something in common, and those of one of four families more.
 * `noise` is the length of a vector's own part against its centre's.
 */
export function planted({ count, width, clusters, noise, seed = 1 }) {
  const random = seededRandom(seed);
  const normal = () => Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
  const direction = () => unit(new Float32Array(width).map(normal));
  const near = (centre, by) => unit(direction().map((value, at) => centre[at] + by * value));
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

/** 1 when two labellings make the same partition, and about 0 when they agree only by chance. */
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
