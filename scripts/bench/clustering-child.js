// One timed clustering, in a process of its own so that its peak memory is its own.
// clustering.js bundles it, since it imports TypeScript.
import { writeFileSync } from 'node:fs';
import { buildDendrogram, cutDendrogram, suggestClusterCount } from '../../src/stats/dendrogram.ts';
import { adjustedRand, planted } from './planted.js';

const { saveTo, ...problem } = JSON.parse(process.argv[2]);
const { vectors, labels } = planted(problem);

const began = performance.now();
const tree = await buildDendrogram(vectors);
const found = cutDendrogram(tree, problem.clusters);
const ms = performance.now() - began;
const megabytes = process.resourceUsage().maxRSS / 1024;

if (saveTo) {
  const arrays = [Int32Array.from(labels), ...vectors];
  writeFileSync(saveTo, Buffer.concat(arrays.map(({ buffer }) => Buffer.from(buffer))));
}
const [ari, suggested] = [adjustedRand(labels, found), suggestClusterCount(tree)];
console.log(JSON.stringify({ ms, megabytes, ari, suggested, exact: tree.exact }));
