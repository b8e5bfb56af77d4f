import { seeded, withDefaults, type Resampling } from './random.js';
import { groupBy } from './summary.js';

/** For each cluster, a byte for each resample: how often that resample holds it. */
function drawCounts(clusters: number, { seed, resamples }: Required<Resampling>): Int32Array[] {
  const random = seeded(seed);
  const words = Math.ceil(resamples / 4);
  const counts = new Uint8Array(4 * words * clusters);
  for (let round = 0; round < resamples; round++)
    for (let draw = 0; draw < clusters; draw++)
      (counts[Math.floor(random() * clusters) * 4 * words + round] as number)++;
  return Array.from(
    { length: clusters },
    (_, at) => new Int32Array(counts.buffer, 4 * words * at, words),
  );
}

/** A table of scores asks for the same draws again and again. */
const drawn = new Map<string, Int32Array[]>();
const mostBytes = 2 ** 27;
let bytes = 0;

function countsFor(clusters: number, resampling: Required<Resampling>): Int32Array[] {
  const key = `${clusters} ${resampling.seed} ${resampling.resamples}`;
  const known = drawn.get(key);
  if (known) return known;
  if (bytes > mostBytes || drawn.size > 256) {
    drawn.clear();
    bytes = 0;
  }
  bytes += clusters * resampling.resamples;
  const counts = drawCounts(clusters, resampling);
  drawn.set(key, counts);
  return counts;
}

/** A resample holds 100 given clusters over 255 times with a chance below 1e-37. */
const clustersInByte = 100;

function addWords(sums: Int32Array, a: Int32Array, b: Int32Array, c: Int32Array, d: Int32Array) {
  for (let at = 0; at < sums.length; at++) {
    const first = ((a[at] as number) + (b[at] as number)) | 0;
    const second = ((c[at] as number) + (d[at] as number)) | 0;
    sums[at] = ((sums[at] as number) + first + second) | 0;
  }
}

function addWeighted(totals: Float64Array, counts: Uint8Array, weight: number): void {
  for (let at = 0; at < totals.length; at++)
    (totals[at] as number) += weight * (counts[at] as number);
}

/**
 * A column has few distinct values, so the clusters that share one are counted together, four
 * resamples to a word.
 */
function drawTotals(column: readonly number[], resampling: Required<Resampling>): Float64Array {
  const totals = new Float64Array(resampling.resamples);
  const byValue = groupBy(column.keys(), (at) => column[at] as number);
  if (byValue.size < 2) return totals.fill((column[0] ?? 0) * column.length);
  byValue.delete(0);
  const counts = countsFor(column.length, resampling);
  const sums = new Int32Array(Math.ceil(totals.length / 4));
  const none = sums.slice();
  for (const [value, clusters] of byValue) {
    for (let start = 0; start < clusters.length; start += clustersInByte) {
      sums.fill(0);
      const rows = clusters.slice(start, start + clustersInByte).map((at) => counts[at]);
      for (let at = 0; at < rows.length; at += 4) {
        const [a = none, b = none, c = none, d = none] = rows.slice(at, at + 4);
        addWords(sums, a, b, c, d);
      }
      addWeighted(totals, new Uint8Array(sums.buffer), value);
    }
  }
  return totals;
}

/** The rates of one row of a table share several columns. */
const recentTotals = new Map<string, Float64Array>();

/** A column's total in each resample of the clusters. The caller must not change the array. */
export function resampledTotals(column: readonly number[], options?: Resampling): Float64Array {
  const resampling = withDefaults(options);
  const key = `${resampling.seed} ${resampling.resamples} ${column.join()}`;
  if (recentTotals.size > 64) recentTotals.clear();
  const totals = recentTotals.get(key) ?? drawTotals(column, resampling);
  recentTotals.set(key, totals);
  return totals;
}
