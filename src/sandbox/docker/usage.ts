import { MiB } from '../../platform/text-file.js';
import type { Usage } from '../sandbox.js';
import type { Supervisor } from '../supervisor.js';

/** Control groups version 2, then version 1. Builtins alone, since no process may be free. */
const script = `
for f in memory.peak memory.events pids.events memory/memory.{max_usage_in_bytes,oom_control} pids/pids.events; do
  while read -r line; do echo "$f $line"; done </sys/fs/cgroup/$f
done 2>/dev/null`;

/** What the kernel has counted. Its peak includes the page cache. */
export async function cgroupUsage(supervisor: Supervisor): Promise<Usage> {
  const text = (await supervisor.ask(script)).stdout.toString();
  const count = (pattern: RegExp) => Number(pattern.exec(text)?.[1] ?? 0);
  return {
    peakMb: Math.round(count(/(?:peak|max_usage_in_bytes) (\d+)/) / MiB) || null,
    kills: count(/ oom_kill (\d+)/),
    crowded: count(/pids\.events max (\d+)/) > 0,
  };
}
