import { describe, expect, test } from 'vitest';
import { adjustedRand, plantClusters } from '../../scripts/bench/planted.js';
import { buildDendrogram, cutDendrogram, suggestClusterCount } from '../../src/stats/dendrogram.js';
import { seededRandom } from '../../src/stats/random.js';
import recorded from './scipy-ward.json';

const toVectors = (rows) => rows.map((row) => Float32Array.from(row));
const sum = (values) => values.reduce((total, value) => total + value, 0);

/** Few distinct values, so that ties, duplicates and zero vectors abound. */
function coarse(seed) {
  const random = seededRandom(seed);
  const [count, width] = [3 + Math.floor(random() * 90), 1 + Math.floor(random() * 5)];
  const vector = () => new Float32Array(width).map(() => Math.floor(random() * 3) - 1);
  return Array.from({ length: count }, vector);
}

test.each(recorded.cases)('agrees with SciPy on $heights.length merges', async (known) => {
  const { width, numbers, merges, heights } = known;
  const rows = Array.from({ length: numbers.length / width }, (_, row) =>
    numbers.slice(row * width, (row + 1) * width),
  );
  const tree = await buildDendrogram(toVectors(rows));
  expect([...tree.merges]).toEqual(merges);
  expect([...tree.heights]).toEqual(heights.map((height) => expect.closeTo(height, 4)));
  expect(tree.exact).toBe(true);
});

test.each([
  ['no vectors', [], []],
  ['one vector', [[1]], [0]],
  ['two vectors', [[1], [-1]], [0, 1]],
  ['identical vectors', Array(9).fill([0.6, 0.8]), Array(9).fill(0)],
  ['zero vectors', [[1], [0], [0], [0]], [1, 0, 0, 0]],
])('clusters %s', async (_, rows, labels) => {
  const tree = await buildDendrogram(toVectors(rows));
  expect(suggestClusterCount(tree)).toBe(new Set(labels).size);
  expect([...cutDendrogram(tree, suggestClusterCount(tree))]).toEqual(labels);
});

test('holds the number of clusters between one and the number of vectors', async () => {
  const tree = await buildDendrogram(toVectors([[1], [0], [-1]]));
  expect([...cutDendrogram(tree, 0)]).toEqual([0, 0, 0]);
  expect([...cutDendrogram(tree, 99)]).toEqual([0, 1, 2]);
});

describe.each([
  ['exact', {}],
  ['approximate', { exactUpTo: 2 }],
])('the %s tree', (_, options) => {
  test('uses each node once, rises, and gives nested cuts with the largest first', async () => {
    for (let seed = 1; seed <= 20; seed++) {
      const tree = await buildDendrogram(coarse(seed), { ...options, seed });
      const { size, merges, heights } = tree;
      expect([...merges.toSorted()]).toEqual([...Array(2 * size - 2).keys()]);
      expect(merges.every((node, at) => node < size + (at >> 1))).toBe(true);
      expect(heights).toEqual(heights.toSorted());

      const count = 2 + (seed % (size - 1));
      const [fine, rough] = [cutDendrogram(tree, count), cutDendrogram(tree, count - 1)];
      const sizes = Array.from({ length: count }, (_, at) => fine.filter((x) => x === at).length);
      expect(sizes).toEqual(sizes.toSorted((a, b) => b - a));
      expect(new Set([...fine].map((label, at) => `${label} ${rough[at]}`)).size).toBe(count);
    }
  });

  test('is the same each time', async () => {
    const again = () => buildDendrogram(coarse(5), options);
    expect(await again()).toEqual(await again());
  });

  test('keeps identical vectors as one cluster', async () => {
    const tree = await buildDendrogram(toVectors(Array(100).fill([0.6, 0.8])), options);
    expect(suggestClusterCount(tree)).toBe(1);
  });
});

test('the heights account for all the variance, whatever the ties', async () => {
  for (let seed = 1; seed <= 20; seed++) {
    const vectors = coarse(seed);
    const columns = [...vectors[0].keys()].map((at) => vectors.map((vector) => vector[at]));
    const scatter = columns.map((xs) => sum(xs.map((x) => x * x)) - sum(xs) ** 2 / xs.length);
    const { heights } = await buildDendrogram(vectors);
    expect(sum([...heights].map((height) => height ** 2 / 2))).toBeCloseTo(sum(scatter), 2);
  }
});

test('the approximate method says so, and finds planted clusters', async () => {
  const { vectors, labels } = plantClusters({ count: 900, width: 64, clusters: 12, noise: 1 });
  const tree = await buildDendrogram(vectors, { exactUpTo: 250 });
  expect(tree.exact).toBe(false);
  expect(adjustedRand(labels, cutDendrogram(tree, 12))).toBeGreaterThan(0.95);
});

test.each([
  [15, 3],
  [15, 5],
  [120, 12],
  [800, 6],
  [800, 30],
])('among %i vectors, suggests the %i clusters that were planted', async (count, clusters) => {
  const { vectors } = plantClusters({ count, width: 64, clusters, noise: 0.4 });
  expect(suggestClusterCount(await buildDendrogram(vectors))).toBe(clusters);
});

test('suggests a moderate number where there is no structure', async () => {
  const { vectors } = plantClusters({ count: 600, width: 32, clusters: 1, noise: 5 });
  const count = suggestClusterCount(await buildDendrogram(vectors));
  expect(count).toBeGreaterThan(4);
  expect(count).toBeLessThan(70);
});

test('reports progress that ends at 1', async () => {
  const seen = [];
  await buildDendrogram(coarse(1), { onProgress: (fraction) => seen.push(fraction) });
  expect(seen).toEqual(seen.toSorted((a, b) => a - b));
  expect(seen.at(-1)).toBe(1);
});

test('lets the event loop run, and stops when it is aborted', async () => {
  const stop = new AbortController();
  setImmediate(() => stop.abort(new Error('enough')));
  const vectors = Array(6000).fill(new Float32Array(512));
  await expect(buildDendrogram(vectors, { signal: stop.signal })).rejects.toThrow('enough');
});
