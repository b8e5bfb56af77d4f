import { readdirSync, readFileSync, statfsSync } from 'node:fs';
import type { Limits } from '../../dataset/schemas/config.js';
import { MiB } from '../../platform/text-file.js';
import { inside } from '../environment.js';
import type { Usage } from '../sandbox.js';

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
const inMemory = ['/', '/tmp', '/dev', inside.staging];

const sum = (numbers: number[]) => numbers.reduce((a, b) => a + b, 0);

/**
 * Holds a bubblewrap sandbox to its memory and processes, which takes a control group that users
 * seldom may make. It looks ten times a second, so a sandbox can be over for that long.
 */
export class Watchdog {
  private readonly timer = setInterval(this.look.bind(this), 100);
  private readonly seen = { peak: 0, kills: 0, crowded: false };
  private readonly killed = new Set<number>();

  constructor(
    private readonly pid: number,
    private readonly limits: Limits,
  ) {}

  usage(): Usage {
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
      this.seen.crowded ||= threads >= this.limits.processes;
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
