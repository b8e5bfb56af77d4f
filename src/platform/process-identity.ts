// Identifies the process that owns a lock, a container or a temporary folder, and finds out
// whether that process still runs.
import { existsSync, readFileSync, statSync } from 'node:fs';
import { hostname } from 'node:os';
import { errorCode } from './errors.js';

/** Distinguishes a process from all others that can reach the same folder or Docker engine. */
export interface ProcessIdentity {
  pid: number;
  host?: string;
  /** Containers can share a host name and folders, yet number their processes separately. */
  namespace?: number;
  /** The start time in clock ticks. A later process may reuse the id, but not this time. */
  started?: number;
}

/** Only Linux has /proc. Elsewhere the namespace and the start time are 0. */
const hasProc = existsSync('/proc/self/ns/pid');

/** Returns undefined if there is no such process, or if it is a zombie. */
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
 * Whether a process still runs. The state is "unknown" for a process on another machine or in
 * another container. It is also unknown if the id is in use and there is no start time to compare.
 */
export function getProcessState({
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
    return errorCode(error) === 'EPERM' ? 'unknown' : 'ended';
  }
  if (!started) return 'unknown';
  return readStartTime(pid) === started ? 'running' : 'ended';
}

export const describeProcess = ({ pid, host = thisProcess.host }: ProcessIdentity): string =>
  `process ${pid} on ${host}`;
