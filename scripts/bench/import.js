// Imports a made-up corpus of the paper's size, against a loop that only reads and parses it.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { root } from '../fingerprint.js';
import { writeCorpus } from './corpus.js';
import { plainEnvironment } from './measure.js';

const sessions = Number(process.env.PARANOIA_BENCH_SESSIONS ?? 18_922);

const bareLoop = `
const { readdirSync, readFileSync } = require('node:fs');
for (const name of readdirSync(process.argv[1], { recursive: true }))
  if (name.endsWith('.jsonl'))
    for (const line of readFileSync(process.argv[1] + '/' + name, 'utf8').split('\\n'))
      if (line) JSON.parse(line);`;

const reportPeak = `if (require('node:worker_threads').isMainThread)
  process.on('exit', () => console.error('peak', process.resourceUsage().maxRSS));`;

function measure(...args) {
  const began = performance.now();
  const options = { env: plainEnvironment, encoding: 'utf8', stdio: ['ignore', 'ignore', 'pipe'] };
  const { status, stderr } = spawnSync(process.execPath, args, options);
  if (status !== 0) throw new Error(stderr);
  const megabytes = Math.round(Number(/peak (\d+)/.exec(stderr)?.[1]) / 1000);
  return { seconds: (performance.now() - began) / 1000, megabytes };
}

export default async function* run() {
  const scratch = mkdtempSync(join(tmpdir(), 'paranoia-bench-'));
  const at = (...path) => join(scratch, ...path);
  const measureImport = (dataset, logs) => {
    const command = ['-r', at('peak.cjs'), join(root, 'dist/paranoia.cjs')];
    spawnSync(process.execPath, [...command, 'init', at(dataset)]);
    return measure(...command, '-C', at(dataset), 'mine', 'import', logs);
  };
  try {
    writeFileSync(at('peak.cjs'), reportPeak);
    const bytes = writeCorpus(at('logs'), sessions);
    const before = measure('-e', bareLoop, at('logs')).seconds;
    const whole = measureImport('whole', at('logs'));
    const bare = Math.min(before, measure('-e', bareLoop, at('logs')).seconds);
    const unchanged = measureImport('whole', at('logs'));
    const quarter = measureImport('quarter', at('logs', '0'));
    yield `import of ${sessions} sessions (${(bytes / 1e6).toFixed(0)} MB): ${(bare / whole.seconds).toFixed(2)} of a bare loop's speed (${whole.seconds.toFixed(1)} s against ${bare.toFixed(1)} s)`;
    yield `  peak memory: ${whole.megabytes} MB, and ${quarter.megabytes} MB for a quarter of them`;
    yield `  again, with nothing changed: ${unchanged.seconds.toFixed(1)} s`;
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
