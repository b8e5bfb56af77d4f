import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { runProgram } from '../../platform/programs.js';
import type { ProcessInfo } from '../sandbox.js';
import { parseProcess } from '../supervisor.js';

function fromProc(sessions: Set<number>, mark: string): ProcessInfo[] {
  return readdirSync('/proc')
    .filter((name) => /^\d+$/.test(name))
    .flatMap((pid) => {
      const read = (name: string) => readFileSync(`/proc/${pid}/${name}`, 'utf8');
      try {
        const found = parseProcess(read('stat'), read('cmdline').replaceAll('\0', ' ').trim());
        const isOurs = found && (sessions.has(found.session) || read('environ').includes(mark));
        return isOurs ? [found.process] : [];
      } catch {
        // It has exited, or it is another user's.
        return [];
      }
    });
}

async function fromPs(groups: Set<number>): Promise<ProcessInfo[]> {
  const table = await runProgram(['ps', '-axww', '-o', 'pid=,ppid=,pgid=,stat=,command=']);
  return [...table.toString().matchAll(/^ *(\d+) +(\d+) +(\d+) +[^Z ]\S* +(.*)$/gm)]
    .filter(([, , , group]) => groups.has(Number(group)))
    .map(([, pid, parent, , command = '']) => ({
      pid: Number(pid),
      parent: Number(parent),
      command,
    }));
}

/**
 * The processes of a sandbox that has no namespace: those in the sessions that it started and, on
 * Linux, daemons that left them but still carry its `mark` in their environment.
 */
export const hostProcesses = async (leaders: Set<number>, mark: string): Promise<ProcessInfo[]> =>
  existsSync('/proc/self/stat') ? fromProc(leaders, mark) : fromPs(leaders);
