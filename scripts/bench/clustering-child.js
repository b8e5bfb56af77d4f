// Runs one timed clustering. It has its own process, so that its peak memory can be measured.
// clustering.js bundles this file, because it imports TypeScript.
import { writeFileSync } from 'node:fs';
import { buildDendrogram, cutDendrogram, suggestClusterCount } from '../../src/stats/dendrogram.ts';
import { adjustedRand, plantClusters } from './planted.js';

const { saveTo, ...problem } = JSON.parse(process.argv[2]);
const { vectors, labels } = plantClusters(problem);

const cpuBefore = process.cpuUsage();
const began = performance.now();
const tree = await buildDendrogram(vectors);
const found = cutDendrogram(tree, problem.clusters);
const ms = performance.now() - began;
const { user, system } = process.cpuUsage(cpuBefore);
const cpuSeconds = (user + system) / 1e6;
const megabytes = process.resourceUsage().maxRSS / 1024;

if (saveTo) {
  const arrays = [Int32Array.from(labels), ...vectors];
  writeFileSync(saveTo, Buffer.concat(arrays.map(({ buffer }) => Buffer.from(buffer))));
}
const [ari, suggested] = [adjustedRand(labels, found), suggestClusterCount(tree)];
console.log(JSON.stringify({ ms, cpuSeconds, megabytes, ari, suggested, exact: tree.exact }));
