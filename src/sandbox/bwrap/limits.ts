// Limits a bwrap sandbox's CPUs, processes, file sizes and memory. Ordinary users can seldom make a
// control group, so the kernel enforces what it can without one, and a watchdog does the rest.
import { readFileSync, statfsSync } from 'node:fs';
import { release, totalmem } from 'node:os';
import type { Limits } from '../../dataset/schemas/config.js';
import { findProgram } from '../../platform/programs.js';
import { MiB } from '../../platform/text-file.js';
import { sandboxPaths } from '../environment.js';
import { readProcesses, withDescendants } from '../processes.js';
import type { ResourceUsage } from '../sandbox.js';

/** Before Linux 5.14, `ulimit -u` would count all of the user's processes, and not the sandbox's. */
const countsByNamespace = release().localeCompare('5.14', 'en', { numeric: true }) >= 0;

/** `wrapper` goes before bwrap's own command, and the supervisor runs `script` before any other. */
export function planKernelLimits(limits: Limits) {
  const { cpus, wrapper } = chooseCpus(Math.ceil(limits.cpus));
  const processes = Math.round(limits.processes);
  const memory_mb = Math.round(Math.min(limits.memory_mb, totalmem() / MiB));
  // A `ulimit` fails only where the user's own limit is lower already. The watchdog sends USR2.
  const script = [
    `ulimit -f ${Math.round(limits.file_mb * 1024)}`,
    ...(countsByNamespace ? [`ulimit -u ${processes}`] : []),
    "trap '[ $$ = 1 ] && kill -9 -1' USR2",
  ].join('\n');
  return { applied: { cpus, memory_mb, processes }, wrapper, script };
}

let nextCpu = 0;

/** Sandboxes take the cores in turn, so that those that run together share as few as they can. */
function chooseCpus(count: number): { cpus: number | null; wrapper: string[] } {
  const allowed = listAllowedCpus();
  if (count >= allowed.length) return { cpus: allowed.length, wrapper: [] };
  const taskset = findProgram('taskset');
  if (!taskset) return { cpus: null, wrapper: [] };
  const chosen = Array.from({ length: count }, () => allowed[nextCpu++ % allowed.length]);
  return { cpus: count, wrapper: [taskset, '-c', chosen.join(',')] };
}

/** Reads this process's list of cores, which looks like "0-3,8". */
function listAllowedCpus(): number[] {
  const list = /^Cpus_allowed_list:\s*(.*)/m.exec(readFileSync('/proc/self/status', 'utf8'))?.[1];
  return (list ?? '0').split(',').flatMap((range) => {
    const [first = 0, last = first] = range.split('-').map(Number);
    return Array.from({ length: last - first + 1 }, (_, offset) => first + offset);
  });
}

/** The sandbox's file systems that live in memory. The root also holds the overlays' writes. */
const memoryFileSystems = ['/', '/tmp', '/dev', sandboxPaths.staging];

/** Checks memory and processes ten times a second, so a sandbox can be over a limit for that long. */
export class Watchdog {
  private readonly timer = setInterval(() => this.check(), 100);
  private readonly killed = new Set<number>();
  private peakBytes = 0;
  private hitProcessLimit = false;

  constructor(
    /** The id of the sandbox's process 1, as seen from outside. */
    private readonly pid: number,
    private readonly limits: Limits,
  ) {}

  readUsage(): ResourceUsage {
    this.check();
    const peakMb = Math.round(this.peakBytes / MiB);
    return { peakMb, kills: this.killed.size, hitProcessLimit: this.hitProcessLimit };
  }

  stop(): void {
    clearInterval(this.timer);
  }

  private check(): void {
    try {
      const root = `/proc/${this.pid}/root`;
      const processes = listProcesses(`${root}/proc`);
      const threads = processes.reduce((sum, each) => sum + each.threads, 0);
      let bytes = processes.reduce((sum, each) => sum + each.bytes, 0);
      for (const path of memoryFileSystems) {
        const { blocks, bfree, bsize } = statfsSync(root + path);
        bytes += (blocks - bfree) * bsize;
      }
      this.peakBytes = Math.max(this.peakBytes, bytes);
      this.hitProcessLimit ||= threads >= this.limits.processes;
      // The kernel's limit does not bind root. On this signal, process 1 kills all others at once.
      if (threads > this.limits.processes) process.kill(this.pid, 'SIGUSR2');
      else if (bytes > this.limits.memory_mb * MiB) this.killLargestProcess();
    } catch {
      // The sandbox, or the process to kill, has just exited.
    }
  }

  private killLargestProcess(): void {
    const all = listProcesses('/proc');
    const family = withDescendants([this.pid], all);
    const descendants = all.filter(({ pid }) => pid !== this.pid && family.has(pid));
    const [largest] = descendants.sort((a, b) => b.bytes - a.bytes);
    if (!largest || this.killed.has(largest.pid)) return;
    process.kill(largest.pid, 'SIGKILL');
    this.killed.add(largest.pid);
  }
}

function listProcesses(procFolder: string) {
  return readProcesses(procFolder, (read) => {
    const status = read('status');
    const readField = (name: string) => parseInt(status.split(`\n${name}:`)[1] ?? '0');
    const bytes = readField('RssAnon') * 1024;
    return {
      pid: readField('Pid'),
      parent: readField('PPid'),
      threads: readField('Threads'),
      bytes,
    };
  });
}
