// A lock between processes. A process writes a claim file into the lock's folder and only then looks
// for other claims, so two processes can never both go on, and no stale lock has to be taken over.
//
// A claim lasts exactly as long as its process. Lock libraries go by a timer instead, so they wait
// for a holder that was killed, and take the lock from a holder that is merely busy.
import { randomBytes } from 'node:crypto';
import { mkdirSync, readdirSync, rmdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { utimes } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { errorCode, ignoreErrorCodes, InputError } from './errors.js';
import { describeProcess, getProcessState, thisProcess } from './process-identity.js';

/** A process on another machine counts as ended once it has not touched its claim for this long. */
const expiryMs = 60_000;

interface Claim {
  file: string;
  /** Names the owner in messages, as in "process 12 on laptop". */
  who: string;
}

function createClaimName(): string {
  const { pid, started, namespace, host } = thisProcess;
  const random = randomBytes(4).toString('hex');
  return `.lock-${pid}-${started}-${namespace}-${random}-${encodeURIComponent(host)}`;
}

function parseClaimName(name: string) {
  const match = /^\.lock-(\d+)-(\d+)-(\d+)-\w+-(.*)$/.exec(name);
  if (!match) return undefined;
  const [pid = 0, started, namespace] = match.slice(1, 4).map(Number);
  return { pid, started, namespace, host: decodeURIComponent(match[4] ?? '') };
}

/** Lists the claims of running processes in a folder, and removes the claims of ended ones. */
export function listLiveClaims(folder: string): Claim[] {
  const claims: Claim[] = [];
  for (const name of ignoreErrorCodes(['ENOENT'], () => readdirSync(folder)) ?? []) {
    const file = join(folder, name);
    const owner = parseClaimName(name);
    const stat = owner && statSync(file, { throwIfNoEntry: false });
    if (!stat) continue;
    const state = getProcessState(owner);
    const isFresh = Date.now() - stat.mtimeMs < expiryMs;
    if (state === 'running' || (state === 'unknown' && isFresh)) {
      claims.push({ file, who: describeProcess(owner) });
    } else rmSync(file, { force: true });
  }
  return claims;
}

/** Maps each claim file of this process to the timer that keeps it fresh for other machines. */
const ownClaims = new Map<string, NodeJS.Timeout>();

function removeClaim(file: string): void {
  clearInterval(ownClaims.get(file));
  ownClaims.delete(file);
  rmSync(file, { force: true });
}

process.on('exit', () => {
  for (const file of ownClaims.keys()) removeClaim(file);
});

/** Adds a claim, whatever other claims there are, and returns its file. */
export function addClaim(folder: string): string {
  const file = join(folder, createClaimName());
  for (let tries = 1; ; tries++) {
    try {
      mkdirSync(folder, { recursive: true });
      writeFileSync(file, '');
      break;
    } catch (error) {
      // A holder that leaves removes the empty folder, perhaps between the two steps above.
      if (errorCode(error) !== 'ENOENT' || tries === 100) throw error;
    }
  }
  const touch = () => void utimes(file, new Date(), new Date()).catch(() => undefined);
  ownClaims.set(file, setInterval(touch, expiryMs / 6).unref());
  return file;
}

function tryLock(folder: string): { release: () => void } | { holder: string } {
  const [holder] = listLiveClaims(folder);
  if (holder) return { holder: holder.who };
  const own = addClaim(folder);
  const release = () => {
    removeClaim(own);
    ignoreErrorCodes(['ENOTEMPTY', 'EEXIST', 'ENOENT', 'ENOTDIR'], () => rmdirSync(folder));
  };
  const rival = listLiveClaims(folder).find(({ file }) => file !== own);
  if (!rival) return { release };
  release();
  return { holder: rival.who };
}

/** The pause is random, so that two processes that backed off together do not collide again. */
const randomPauseMs = (): number => 5 + Math.random() * 45;

const heldSyncLocks = new Set<string>();

/**
 * Waits for the lock, and holds it while `work` reads, changes and saves files. `work` must not be
 * asynchronous, and may take the same lock again.
 */
export function withLockSync<T>(lockFolder: string, work: () => T): T {
  const folder = resolve(lockFolder);
  if (heldSyncLocks.has(folder)) return work();
  const deadline = Date.now() + 2 * expiryMs;
  let attempt = tryLock(folder);
  while ('holder' in attempt) {
    // Ctrl-C cannot interrupt this wait, so it must end even if the holder has been suspended.
    if (Date.now() > deadline) {
      const hint = 'Let that process finish or end it, then try again.';
      throw new InputError({ file: folder, message: `locked by ${attempt.holder}`, hint });
    }
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, randomPauseMs());
    attempt = tryLock(folder);
  }
  heldSyncLocks.add(folder);
  try {
    return work();
  } finally {
    heldSyncLocks.delete(folder);
    attempt.release();
  }
}

interface LockOptions {
  /** Throws "NAME is in use by …" if the lock is held. Without this, the call waits. */
  refuse?: { name: string; hint?: string };
  signal?: AbortSignal;
  /** Is called once, if the lock turns out to be held. */
  onWait?: (who: string) => void;
}

/** The first few failures may only be collisions with another process that is also trying. */
const triesUntilHeld = 8;

/** Holds the lock during long work, such as a run or a build. */
export async function withLock<T>(
  folder: string,
  work: () => Promise<T>,
  { refuse, signal, onWait }: LockOptions = {},
): Promise<T> {
  let attempt = tryLock(folder);
  for (let tries = 1; 'holder' in attempt; tries++) {
    if (tries === triesUntilHeld) {
      if (refuse) {
        const { name, hint = 'Wait for that to finish.' } = refuse;
        throw new InputError({ message: `${name} is in use by ${attempt.holder}`, hint });
      }
      onWait?.(attempt.holder);
    }
    await sleep(randomPauseMs(), undefined, { signal });
    attempt = tryLock(folder);
  }
  try {
    return await work();
  } finally {
    attempt.release();
  }
}
