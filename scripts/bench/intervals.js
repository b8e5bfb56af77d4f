// Measures how often each 95% interval holds the truth, over a grid of simulated designs.
// PARANOIA_BENCH_INTERVALS names some of the grids, with commas between them.
// PARANOIA_BENCH_TRIALS sets the number of data sets that are drawn for each design.
import { build } from 'esbuild';
import { root } from '../fingerprint.js';

const rate = [0, 0.01, 0.03, 0.1, 0.25, 0.5, 0.75, 0.9, 0.97, 0.99, 1];
const pairs = [5, 8, 12, 20, 40, 100, 200];
const smaller = { pairs: [5, 12, 30, 60], repeats: [1, 3], icc: [0.5] };

/** Every combination of the values is one design. `icc` is the correlation of a pair's repeats. */
const grids = {
  scores: { rate, pairs, repeats: [1, 3], icc: [0.2, 0.8], er: [0.1, 0.8] },
  repositories: {
    rate: [0, 0.03, 0.25, 0.5, 0.9, 1],
    repositories: [2, 3, 5, 12, 30, 50],
    repositoryIcc: [0.1, 0.5],
    uneven: [false, true],
    pairs: [4],
    repeats: [3],
    icc: [0.5],
    er: [0.5],
  },
  compare: { ...smaller, rate: [0, 0.05, 0.5, 1], er: [0.5], scale: [1, 0.6] },
  variants: { ...smaller, pairs: [12, 40, 160], rate: [0.1, 0.6], cut: [0, 0.6] },
  'variants-by-repository': {
    repositories: [5, 30],
    repositoryIcc: [0.3],
    pairs: [4],
    repeats: [1],
    icc: [0.5],
    rate: [0.6],
    cut: [0.6],
  },
  corrected: { ...smaller, rate: [0, 0.05, 0.5, 1], er: [0.5], error: [0.01, 0.1] },
  agreement: { ...smaller, rate: [0.05, 0.5], error: [0, 0.03, 0.2] },
  audit: { ...smaller, rate: [0, 0.03, 0.3] },
  study: { ...smaller, rate: [0.1, 0.5, 0.97], er: [0.3], withExcess: [0.1, 0.5] },
};

const listDesigns = (grid) =>
  Object.entries(grid).reduce(
    (designs, [name, values]) =>
      designs.flatMap((design) => values.map((value) => ({ ...design, [name]: value }))),
    [{}],
  );

const firstRounds = Number(process.env.PARANOIA_BENCH_TRIALS ?? 200);
const [secondRounds, resamples] = [10 * firstRounds, 1000];
const formatPercent = (share) => `${(100 * share).toFixed(1)}%`;
const getCoverage = ({ covered, given }) => covered / given;

async function loadTrials() {
  const { outputFiles } = await build({
    absWorkingDir: root,
    entryPoints: ['scripts/bench/interval-trials.js'],
    bundle: true,
    format: 'esm',
    platform: 'node',
    // The bundle is loaded from a data URL, from which no file or module could be found.
    define: { 'import.meta.url': JSON.stringify(import.meta.url) },
    banner: {
      js: `const require = (await import('node:module')).createRequire(${JSON.stringify(import.meta.url)});`,
    },
    write: false,
  });
  return import(`data:text/javascript,${encodeURIComponent(outputFiles[0].text)}`);
}

function* measureGrid(kind, measureCoverage) {
  const designs = listDesigns(grids[kind]);
  const measure = (at, rounds, seed) =>
    measureCoverage(kind, designs[at], { rounds, seed, resamples });
  const first = designs.map((_, at) => measure(at, firstRounds, at));
  const again = new Map();
  yield `${kind}: ${designs.length} designs`;
  for (const name of Object.keys(first[0])) {
    const total = (field) => first.reduce((sum, counts) => sum + counts[name][field], 0);
    // The lowest of many noisy shares is too low, so the three lowest are measured again on new data.
    const [lowest] = [...first.keys()]
      .filter((at) => first[at][name].given >= firstRounds / 2)
      .sort((a, b) => getCoverage(first[a][name]) - getCoverage(first[b][name]))
      .slice(0, 3)
      .map((at) => {
        if (!again.has(at)) again.set(at, measure(at, secondRounds, designs.length + at));
        return { design: designs[at], coverage: getCoverage(again.get(at)[name]) };
      })
      .sort((a, b) => a.coverage - b.coverage);
    const narrowest = Math.min(...first.map((counts) => counts[name].narrowest));
    yield `  ${name}: covers ${formatPercent(total('covered') / total('given'))}; percentile in ${formatPercent(total('percentile') / total('given'))}; narrowest ${narrowest.toPrecision(2)}; lowest ${formatPercent(lowest.coverage)} at ${JSON.stringify(lowest.design)}`;
  }
}

export default async function* run() {
  const { measureCoverage } = await loadTrials();
  for (const kind of process.env.PARANOIA_BENCH_INTERVALS?.split(',') ?? Object.keys(grids))
    yield* measureGrid(kind, measureCoverage);
}
