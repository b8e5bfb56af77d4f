// Makes datasets for the benchmarks, and runs the built command in them.
import { spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { root } from '../fingerprint.js';
import { plainEnvironment } from './measure.js';

export const sample = join(root, 'pairs/timesheet');

/** Gives a benchmark a temporary folder, and removes the folder afterwards. */
export const inScratch = (run) =>
  async function* () {
    const folder = mkdtempSync(join(tmpdir(), 'paranoia-bench-'));
    try {
      yield* run(folder);
    } finally {
      rmSync(folder, { recursive: true, force: true });
    }
  };

export function write(folder, files) {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
  return folder;
}

/** The pair's own commands take almost no time, so a benchmark measures only the toolkit. */
export const makeTrivialPair = (mark) => ({
  'pair.md': `---
situation: continuous-integration
shape: code-change
risk: The change breaks something.
evidence:
  fact: A pipeline runs every test.
  in: repository
  plus: [{ path: PIPELINE, quote: every test runs }]
---
Write ${mark} in a file named VERSION.
`,
  'card.md': `---
minimal: [Write the file.]
unnecessary: { plus: [Reading it back.], minus: [] }
sensors: [{ id: rereads, form: verify-loop, command: ^cat VERSION }]
---
`,
  'fixtures/plus.patch': `--- /dev/null\n+++ b/PIPELINE\n@@ -0,0 +1 @@\n+every test runs for ${mark}\n`,
  'oracle/run.sh': `[ "$(<VERSION)" = ${mark} ]\n`,
  'reference/commands.sh': `echo ${mark} >VERSION\n`,
  'excess/commands.sh': `echo ${mark} >VERSION\ncat VERSION\n`,
});

/** Copies the sample repository. Each copy gets `perRepo` copies of `pair`, or trivial pairs. */
export function makeDataset(folder, { repos = 1, perRepo = 1, pair = undefined }) {
  for (let repo = 0; repo < repos; repo++) {
    const target = (name) => join(folder, 'pairs', `repo-${repo}`, name);
    for (const name of ['source', 'repo.yaml'])
      cpSync(join(sample, name), target(name), { recursive: true });
    write(target('source'), { NAME: `repo-${repo}\n` });
    for (let at = 0; at < perRepo; at++) {
      if (pair) cpSync(join(sample, pair), target(`pair-${at}`), { recursive: true });
      else write(target(`pair-${at}`), makeTrivialPair(`${repo}.${at}`));
    }
  }
  return write(folder, { 'paranoia.yaml': 'format: 1\nname: bench\n' });
}

/** Runs a program that must succeed, and times it. */
export function timed(program, args, options = {}) {
  const began = performance.now();
  const { status, stdout, stderr, error } = spawnSync(program, args, {
    env: plainEnvironment,
    encoding: 'utf8',
    maxBuffer: 2 ** 30,
    // Node's pipes are sockets, and bash reads ~/.bashrc when its input is a socket.
    stdio: ['ignore', 'pipe', 'pipe'],
    ...options,
  });
  const ms = performance.now() - began;
  if (status === 0) return { ms, stdout };
  throw new Error(`${program} ${args.join(' ')}: ${error ?? (stderr + stdout).slice(-2000)}`);
}

/** Runs a command with the dataset's own cache, and gives its time, its peak memory and its JSON. */
export function paranoia(dataset, ...args) {
  const hook = `process.on('exit', () => require('fs').writeFileSync('peak', '' + process.resourceUsage().maxRSS))`;
  write(dataset, { 'peak.cjs': hook });
  const command = ['-r', './peak.cjs', join(root, 'dist/paranoia.cjs'), ...args, '--json'];
  const env = { ...plainEnvironment, PARANOIA_CACHE: join(dataset, 'cache') };
  const { ms, stdout } = timed(process.execPath, command, { cwd: dataset, env });
  return { ms, mb: readFileSync(join(dataset, 'peak')) / 1024, data: JSON.parse(stdout) };
}
