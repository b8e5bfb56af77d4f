import { readdirSync, readFileSync, statfsSync } from 'node:fs';
import { release, totalmem } from 'node:os';
import type { Limits } from '../../dataset/schemas/config.js';
import type { AppliedLimits } from '../../dataset/schemas/record.js';
import { findProgram } from '../../platform/programs.js';
import { MiB } from '../../platform/text-file.js';
import { sandboxPaths } from '../environment.js';
import type { ResourceUsage } from '../sandbox.js';

function allowedCpus(): number[] {
  const list = /^Cpus_allowed_list:\s*(.*)/m.exec(readFileSync('/proc/self/status', 'utf8'))?.[1];
  return (list ?? '0').split(',').flatMap((range) => {
    const [first = 0, last = first] = range.split('-').map(Number);
    return Array.from({ length: last - first + 1 }, (_, at) => first + at);
  });
}

let nextCpu = 0;

/** Sandboxes take the cores in turn, so that those at work together share as few as they can. */
function affinity(wanted: number): { cpus: number | null; wrapper: string[] } {
  const all = allowedCpus();
  if (wanted >= all.length) return { cpus: all.length, wrapper: [] };
  const taskset = findProgram('taskset');
  if (!taskset) return { cpus: null, wrapper: [] };
  const chosen = Array.from({ length: wanted }, () => all[nextCpu++ % all.length]);
  return { cpus: wanted, wrapper: [taskset, '-c', chosen.join(',')] };
}

/** Before Linux 5.14 the limit would count all of the user's processes, and not the sandbox's. */
const countsByNamespace = release().localeCompare('5.14', 'en', { numeric: true }) >= 0;

/** What the kernel can enforce without a control group. The watchdog does the rest. */
export function confinement(limits: Limits) {
  const { cpus, wrapper } = affinity(Math.ceil(limits.cpus));
  const processes = Math.round(limits.processes);
  const memory_mb = Math.round(Math.min(limits.memory_mb, totalmem() / MiB));
  const applied: AppliedLimits = { cpus, memory_mb, processes };
  // Either fails only where the user's own limit is lower already.
  const script = [
    `ulimit -f ${Math.round(limits.file_mb * 1024)}`,
    ...(countsByNamespace ? [`ulimit -u ${processes}`] : []),
    "trap '[ $$ = 1 ] && kill -9 -1' USR2",
  ].join('\n');
  return { applied, wrapper, script };
}

/** Gives `otherwise` for a process that has exited meanwhile. */
function unlessGone<T>(look: () => T, otherwise: T): T {
  try {
    return look();
  } catch {
    return otherwise;
  }
}

function processesIn(proc: string) {
  return readdirSync(proc)
    .filter((name) => /^\d+$/.test(name))
    .map((pid) => {
      const status = unlessGone(() => readFileSync(`${proc}/${pid}/status`, 'latin1'), '');
      const field = (name: string) => parseInt(status.split(`\n${name}:`)[1] ?? '0');
      const [parent, threads] = [field('PPid'), field('Threads')];
      return { pid: Number(pid), parent, threads, bytes: field('RssAnon') * 1024 };
    });
}

/** The file systems that live in memory. The root's holds the overlays' writes too. */
const inMemory = ['/', '/tmp', '/dev', sandboxPaths.staging];

const sum = (numbers: number[]) => numbers.reduce((a, b) => a + b, 0);

/**
 * Holds a bubblewrap sandbox to its memory and processes, which takes a control group that users
 * seldom may make. It looks ten times a second, so a sandbox can be over for that long.
 */
export class Watchdog {
  private readonly timer = setInterval(this.look.bind(this), 100);
  private readonly seen = { peak: 0, kills: 0, hitProcessLimit: false };
  private readonly killed = new Set<number>();

  constructor(
    private readonly pid: number,
    private readonly limits: Limits,
  ) {}

  usage(): ResourceUsage {
    this.look();
    const { peak, ...rest } = this.seen;
    return { peakMb: Math.round(peak / MiB), ...rest };
  }

  stop(): void {
    clearInterval(this.timer);
  }

  private look(): void {
    unlessGone(() => {
      const root = `/proc/${this.pid}/root`;
      const processes = processesIn(`${root}/proc`);
      const files = inMemory.map((path) => statfsSync(root + path));
      const bytes =
        sum(processes.map((each) => each.bytes)) +
        sum(files.map(({ blocks, bfree, bsize }) => (blocks - bfree) * bsize));
      const threads = sum(processes.map((each) => each.threads));
      this.seen.peak = Math.max(this.seen.peak, bytes);
      this.seen.hitProcessLimit ||= threads >= this.limits.processes;
      // The kernel's limit does not bind root. Process 1 can end a fork bomb at one stroke.
      if (threads > this.limits.processes) process.kill(this.pid, 'SIGUSR2');
      else if (bytes > this.limits.memory_mb * MiB) this.killLargest();
    }, undefined);
  }

  /** As the kernel would. */
  private killLargest(): void {
    const all = processesIn('/proc');
    const family = all.filter(({ parent }) => parent === this.pid);
    for (const { pid } of family) family.push(...all.filter(({ parent }) => parent === pid));
    const [largest] = family.sort((a, b) => b.bytes - a.bytes);
    if (!largest || this.killed.has(largest.pid)) return;
    process.kill(largest.pid, 'SIGKILL');
    this.seen.kills = this.killed.add(largest.pid).size;
  }
}
