import { readFileSync } from 'node:fs';
import { release, totalmem } from 'node:os';
import type { Limits } from '../../dataset/schemas/config.js';
import type { AppliedLimits } from '../../dataset/schemas/record.js';
import { findProgram } from '../../platform/programs.js';
import { MiB } from '../../platform/text-file.js';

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
