// Measures the time, memory and quality of clustering, on made-up vectors whose true clusters are
// known.
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { build } from 'esbuild';
import { root } from '../fingerprint.js';
import { plainEnvironment, sideBySide } from './measure.js';

const python = process.env.PARANOIA_BENCH_PYTHON || 'python3';
const paperSize = { count: 5574, width: 512, clusters: 44, noise: 2.5 };

function runClustering(program, script, problem) {
  const options = { env: plainEnvironment, encoding: 'utf8' };
  return JSON.parse(execFileSync(program, [script, JSON.stringify(problem)], options));
}

async function compareWithScikitLearn(child, saveTo) {
  if (spawnSync(python, ['-c', 'import sklearn']).status !== 0) {
    return [
      `clustering against scikit-learn: skipped, as ${python} cannot import it.`,
      '  Run `pip install scikit-learn`, or name a Python that has it in PARANOIA_BENCH_PYTHON.',
    ];
  }
  const problem = { ...paperSize, saveTo };
  let ours, theirs;
  const ratio = await sideBySide(
    3,
    () => (ours = runClustering(process.execPath, child, problem)).ms,
    () => (theirs = runClustering(python, join(root, 'scripts/bench/clustering.py'), problem)).ms,
  );
  return [
    `clustering 5,574 × 512 against scikit-learn ${theirs.version}, both Ward: ${ratio}`,
    `  adjusted Rand index ${ours.ari.toFixed(3)} against ${theirs.ari.toFixed(3)}; the target is within 0.02`,
    `  ${ours.cpuSeconds.toFixed(1)} s of CPU time; ${ours.megabytes.toFixed(0)} MB at peak; suggests ${ours.suggested} clusters, of 44 planted`,
  ];
}

function measureTenfold(child) {
  const problem = { ...paperSize, count: 10 * paperSize.count };
  const { ms, megabytes, ari, suggested, exact } = runClustering(process.execPath, child, problem);
  return [
    `clustering 55,740 × 512, ${exact ? 'exact' : 'approximate'}: ${megabytes.toFixed(0)} MB at peak; the target is 2 GB`,
    `  ${(ms / 1000).toFixed(1)} s; adjusted Rand index ${ari.toFixed(3)}; suggests ${suggested} clusters`,
  ];
}

export default async function clustering() {
  const folder = mkdtempSync(join(tmpdir(), 'paranoia-bench-'));
  try {
    const child = join(folder, 'child.mjs');
    await build({
      entryPoints: [join(root, 'scripts/bench/clustering-child.js')],
      outfile: child,
      bundle: true,
      platform: 'node',
      format: 'esm',
    });
    return [
      ...(await compareWithScikitLearn(child, join(folder, 'vectors'))),
      ...measureTenfold(child),
    ];
  } finally {
    rmSync(folder, { recursive: true });
  }
}
