// On a full disk an agent's writes fail through no fault of its own, so its episode is missing data.
import { statfsSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { MiB } from '../platform/text-file.js';
import { SandboxError, withSandbox, type Base } from './sandbox.js';

/** A disk counts as full when it has room for fewer bytes or files than this. */
const minFree = { bytes: 32 * MiB, files: 1000 };

export class DiskFullError extends SandboxError {
  constructor(owner: string) {
    super(`the disk of ${owner} is full`);
  }
}

export function isDiskFull(folder: string): boolean {
  const { bavail, bsize, ffree, files } = statfsSync(folder);
  return bavail * bsize < minFree.bytes || (files > 0 && ffree < minFree.files);
}

/** The same test as a bash command. In an image without `stat`, the disk never counts as full. */
export const diskFullCommand = `(( $(stat -fc '%a * %S < ${minFree.bytes} || (%c > 0 && %d < ${minFree.files})' /) ))`;

/** Throws if the disk that holds the sandboxes of `base` was full at any time during `work`. */
export function watchDisk<T>(base: Base, work: () => Promise<T>): Promise<T> {
  return base.remoteDisk ? watchRemoteDisk(base, base.remoteDisk, work) : watchLocalDisk(work);
}

async function watchLocalDisk<T>(work: () => Promise<T>): Promise<T> {
  const samples = new Set<boolean>();
  const takeSample = () => samples.add(isDiskFull(tmpdir()));
  const timer = setInterval(takeSample, 200);
  const result = await work().finally(() => clearInterval(timer));
  takeSample();
  if (samples.has(true)) throw new DiskFullError(tmpdir());
  return result;
}

/** Only a sandbox can see a remote disk, so a second sandbox watches it beside the agent's. */
function watchRemoteDisk<T>(base: Base, owner: string, work: () => Promise<T>): Promise<T> {
  return withSandbox(base, undefined, async (watcher) => {
    const done = new AbortController();
    const script = `until ${diskFullCommand}; do sleep 0.2; done`;
    const options = { seconds: 7 * 86_400, maxBytes: MiB, stop: done.signal };
    const [watch, result] = await Promise.allSettled([
      watcher.exec(['bash', '-c', script], options),
      work().finally(() => done.abort()),
    ]);
    if (watch.status === 'fulfilled' && watch.value.exitCode === 0) throw new DiskFullError(owner);
    if (result.status === 'rejected') throw result.reason;
    return result.value;
  });
}
