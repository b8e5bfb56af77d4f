// Runs every benchmark, or only those named: npm run bench [-- NAME…]
import { cpus } from 'node:os';

const benchmarks = [
  'studio',
  'import',
  'clustering',
  'score',
  'intervals',
  'bwrap',
  'docker',
  'check',
  'recheck',
  'scale',
];
const chosen = process.argv.length > 2 ? process.argv.slice(2) : benchmarks;
const unknown = chosen.find((name) => !benchmarks.includes(name));
if (unknown) {
  console.error(`There is no benchmark "${unknown}". They are ${benchmarks.join(', ')}.`);
  process.exit(2);
}

console.log(`Node ${process.versions.node}, ${cpus().length} × ${cpus()[0].model}`);
for (const name of chosen) {
  const { default: run } = await import(`./${name}.js`);
  for await (const line of await run()) console.log(line);
}
