// Reads processes from Linux's /proc, whether it is this machine's or a sandbox's.
import { readdirSync, readFileSync } from 'node:fs';
import type { ProcessInfo } from './sandbox.js';

/** Parses /proc/PID/stat. Returns undefined for a process that has already exited. */
export function parseProcess(stat: string, command: string) {
  const [state, parent, , session] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  if (!stat || state === 'Z') return undefined;
  const process: ProcessInfo = { pid: parseInt(stat), parent: Number(parent), command };
  return { process, session: Number(session) };
}

/** Calls `parse` for each process, with a reader for that process's files such as "stat". */
export function readProcesses<T>(
  procFolder: string,
  parse: (read: (name: string) => string) => T | undefined,
): T[] {
  const pids = readdirSync(procFolder).filter((name) => /^\d+$/.test(name));
  return pids.flatMap((pid) => {
    try {
      return parse((name) => readFileSync(`${procFolder}/${pid}/${name}`, 'utf8')) ?? [];
    } catch {
      // The process has just exited, or belongs to another user.
      return [];
    }
  });
}

/** Returns these process ids together with the ids of all their descendants. */
export function withDescendants(pids: number[], all: Omit<ProcessInfo, 'command'>[]): Set<number> {
  const family = new Set(pids);
  // The loop also visits the ids that it adds.
  for (const pid of family) {
    for (const child of all.filter(({ parent }) => parent === pid)) family.add(child.pid);
  }
  return family;
}
