import { existsSync, readFileSync, statSync } from 'node:fs';
import { hostname } from 'node:os';
import { codeOf } from './errors.js';

/** Tells a process from every other that can reach the same folder or Docker engine. */
export interface ProcessIdentity {
  pid: number;
  host?: string;
  /** Containers can share a host name and folders, yet number their processes separately. */
  namespace?: number;
  /** The start time in clock ticks, which tells a process from a later one with the same id. */
  started?: number;
}

/** Linux alone has /proc. Elsewhere the namespace and the start time are 0. */
const hasProc = existsSync('/proc/self/ns/pid');

/** Undefined if there is no such process, or if it has ended and waits for its parent. */
function readStartTime(pid: number): number | undefined {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, 'latin1');
    const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    return fields[0] === 'Z' ? undefined : Number(fields[19]);
  } catch {
    return undefined;
  }
}

export const thisProcess: Required<ProcessIdentity> = {
  pid: process.pid,
  host: hostname(),
  namespace: hasProc ? statSync('/proc/self/ns/pid').ino : 0,
  started: readStartTime(process.pid) ?? 0,
};

/**
 * Whether a process still runs. The answer is "unknown" for one on another machine or in another
 * container, and for one whose id is in use when no start time shows by whom.
 */
export function processState({
  pid,
  host = thisProcess.host,
  namespace = thisProcess.namespace,
  started,
}: ProcessIdentity): 'running' | 'ended' | 'unknown' {
  if (host !== thisProcess.host || namespace !== thisProcess.namespace) return 'unknown';
  try {
    process.kill(pid, 0);
  } catch (error) {
    // The id belongs to another user, whose processes /proc may hide.
    return codeOf(error) === 'EPERM' ? 'unknown' : 'ended';
  }
  if (!started) return 'unknown';
  return readStartTime(pid) === started ? 'running' : 'ended';
}

export const describeProcess = ({ pid, host = thisProcess.host }: ProcessIdentity): string =>
  `process ${pid} on ${host}`;
