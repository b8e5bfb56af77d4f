import { randomBytes } from 'node:crypto';
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmdirSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { utimes } from 'node:fs/promises';
import { hostname } from 'node:os';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { errorCode, ignoreErrorCodes, InputError } from './errors.js';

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

/**
 * The one lock. A process writes a claim file into the lock's folder and only then looks for other
 * claims, so two can never both go on, and a stale lock never has to be taken over.
 *
 * A claim lasts exactly as long as its process, however busy that process is. Lock libraries go by
 * a timer alone, so they wait for a killed holder and take the lock from a busy one. Here the timer
 * decides only for a process on another machine.
 */
/** A holder on another machine counts as ended once it has not touched its claim for this long. */
const silenceMs = 60_000;

export interface Claim {
  file: string;
  /** For messages, such as "process 12 on laptop". */
  who: string;
}

/** The claims of running processes in a folder. Those of ended processes are removed. */
export function listLiveClaims(folder: string): Claim[] {
  return (ignoreErrorCodes(['ENOENT'], () => readdirSync(folder)) ?? []).flatMap((name) => {
    const [, pid, started, namespace, host] =
      /^\.lock-(\d+)-(\d+)-(\d+)-\w+-(.*)$/.exec(name) ?? [];
    const file = join(folder, name);
    const stat = pid && statSync(file, { throwIfNoEntry: false });
    if (!stat) return [];
    const owner = {
      pid: Number(pid),
      started: Number(started),
      namespace: Number(namespace),
      host: decodeURIComponent(host ?? ''),
    };
    const state = getProcessState(owner);
    if (state === 'running' || (state === 'unknown' && Date.now() - stat.mtimeMs < silenceMs)) {
      return [{ file, who: describeProcess(owner) }];
    }
    rmSync(file, { force: true });
    return [];
  });
}

/** This process's claims, and the timer that shows other machines that each is still held. */
const ownClaims = new Map<string, NodeJS.Timeout>();

function removeClaim(file: string): void {
  clearInterval(ownClaims.get(file));
  ownClaims.delete(file);
  rmSync(file, { force: true });
}

process.on('exit', () => {
  for (const file of ownClaims.keys()) removeClaim(file);
});

/** Adds a claim without regard to others, and gives its file. It lasts until the process ends. */
export function addClaim(folder: string): string {
  const { pid, started, namespace, host } = thisProcess;
  const parts = [pid, started, namespace, randomBytes(4).toString('hex'), encodeURIComponent(host)];
  const file = join(folder, `.lock-${parts.join('-')}`);
  const write = () => {
    mkdirSync(folder, { recursive: true });
    writeFileSync(file, '');
    return true;
  };
  // A holder that leaves removes the folder if it is empty, perhaps between these two steps.
  let tries = 0;
  while (!ignoreErrorCodes(++tries < 100 ? ['ENOENT'] : [], write));
  const touch = () => void utimes(file, new Date(), new Date()).catch(() => undefined);
  ownClaims.set(file, setInterval(touch, silenceMs / 6).unref());
  return file;
}

/** Gives the function that releases the lock, or else the claim that is in the way. */
function tryLock(folder: string): (() => void) | Claim {
  const [holder] = listLiveClaims(folder);
  if (holder) return holder;
  const own = addClaim(folder);
  const release = () => {
    removeClaim(own);
    ignoreErrorCodes(['ENOTEMPTY', 'EEXIST', 'ENOENT', 'ENOTDIR'], () => rmdirSync(folder));
  };
  const rival = listLiveClaims(folder).find(({ file }) => file !== own);
  if (rival) release();
  return rival ?? release;
}

/** Random, since two processes that claimed at the same moment have both stepped back. */
const pauseMs = (): number => 5 + Math.random() * 45;

const heldSync = new Set<string>();

/**
 * Waits for the lock, and holds it while `work` reads, changes and saves files. `work` must not be
 * asynchronous. It may take the same lock again.
 */
export function withLockSync<T>(lockFolder: string, work: () => T): T {
  const folder = resolve(lockFolder);
  if (heldSync.has(folder)) return work();
  const deadline = Date.now() + 2 * silenceMs;
  let release = tryLock(folder);
  for (; typeof release !== 'function'; release = tryLock(folder)) {
    // This wait is deaf to Ctrl-C, so it must end even if the holder has been suspended.
    if (Date.now() > deadline) {
      const hint = 'Let that process finish or end it, then try again.';
      throw new InputError({ file: folder, message: `locked by ${release.who}`, hint });
    }
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, pauseMs());
  }
  heldSync.add(folder);
  try {
    return work();
  } finally {
    heldSync.delete(folder);
    release();
  }
}

export interface LockOptions {
  /** Refuses a lock that is held, with "NAME is in use by…". Without this, the call waits. */
  refuse?: { name: string; hint?: string };
  signal?: AbortSignal;
  /** Called once, if the wait is not over at once. */
  onWait?: (who: string) => void;
}

/** Holds the lock during long work, such as a run or a build. */
export async function withLock<T>(
  folder: string,
  work: () => Promise<T>,
  { refuse, signal, onWait }: LockOptions = {},
): Promise<T> {
  let release = tryLock(folder);
  for (let tries = 1; typeof release !== 'function'; tries++, release = tryLock(folder)) {
    if (refuse && tries === 8) {
      const { name, hint = 'Wait for that to finish.' } = refuse;
      throw new InputError({ message: `${name} is in use by ${release.who}`, hint });
    }
    if (tries === 8) onWait?.(release.who);
    await sleep(pauseMs(), undefined, { signal });
  }
  try {
    return await work();
  } finally {
    release();
  }
}
