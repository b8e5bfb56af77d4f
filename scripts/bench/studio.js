// Measures how quickly the studio answers a key, with 2,000 pairs in a terminal of 160×50.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { root } from '../fingerprint.js';
import { makeDataset } from './datasets.js';
import { median, plainEnvironment } from './measure.js';

/** Ink writes this mark of synchronised output after each frame. */
const endOfFrame = '\u001b[?2026l';

/** Starts the studio in a pseudo-terminal, through util-linux's `script`. */
function startStudio(cwd) {
  const env = {
    ...plainEnvironment,
    NO_COLOR: undefined,
    TERM: 'xterm-256color',
    PARANOIA_CACHE: join(cwd, 'cache'),
    NODE: process.execPath,
    PROGRAM: join(root, 'dist/paranoia.cjs'),
  };
  const command = 'stty cols 160 rows 50; echo $$ > pid; exec "$NODE" "$PROGRAM"';
  const child = spawn('script', ['-qfec', command, '/dev/null'], { cwd, env });
  let output = '';
  child.stdout.setEncoding('utf8').on('data', (text) => (output += text));
  return {
    /** Sends keys, and waits until the output has `wanted`. */
    async press(keys, wanted) {
      output = '';
      child.stdin.write(keys);
      while (!output.includes(wanted)) await once(child.stdout, 'data');
    },
    /** The milliseconds that the thread which handles keys has spent on a CPU so far. */
    readCpuTime() {
      const pid = readFileSync(join(cwd, 'pid'), 'utf8').trim();
      return parseInt(readFileSync(`/proc/${pid}/task/${pid}/schedstat`, 'utf8')) / 1e6;
    },
    async stop() {
      child.stdin.write('\u0003');
      await once(child, 'exit');
    },
  };
}

function summarise(times) {
  const slow = times.toSorted((a, b) => a - b)[Math.floor(times.length * 0.95)];
  return `median ${median(times).toFixed(0)} ms, 95th percentile ${slow.toFixed(0)} ms`;
}

/** The time until the frame is what a user feels. The CPU time depends less on the machine's load. */
async function timeKeys(studio, name, keys) {
  const frameTimes = [];
  const cpuTimes = [];
  for (const key of keys) {
    const cpuBefore = studio.readCpuTime();
    const began = performance.now();
    await studio.press(key, endOfFrame);
    frameTimes.push(performance.now() - began);
    await sleep(80);
    cpuTimes.push(studio.readCpuTime() - cpuBefore);
  }
  return `a key ${name}: ${summarise(frameTimes)} until its frame (CPU: ${summarise(cpuTimes)}); the target is 50 ms`;
}

export default async function benchmarkStudio() {
  const folder = mkdtempSync(join(tmpdir(), 'paranoia-bench-'));
  try {
    makeDataset(folder, { repos: 50, perRepo: 40, pair: 'billed-by-client' });
    const studio = startStudio(folder);
    await studio.press('', '2000 pairs in 50');
    const lines = [await timeKeys(studio, 'on the home screen', 'jk'.repeat(20))];
    await studio.press('p', '1 of 2000');
    lines.push(await timeKeys(studio, 'in the list of 2,000 pairs', 'jj\u0006'.repeat(30)));
    await studio.press('/', 'show all');
    lines.push(await timeKeys(studio, 'in its filter', `repo-1${'\u007f'.repeat(6)}`.repeat(5)));
    await studio.press('\re2\r', 'stop typing');
    lines.push(await timeKeys(studio, "in the wizard's instruction", ' word'.repeat(10)));
    await studio.stop();
    return lines;
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
