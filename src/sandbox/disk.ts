// On a full disk an agent's writes fail through no fault of its own, so its episode is missing data.
import { statfsSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { MiB } from '../platform/text-file.js';
import { SandboxError, withSandbox, type Base } from './sandbox.js';

/** A disk with fewer free bytes or files than this counts as full. */
const least = { bytes: 32 * MiB, files: 1000 };

export class DiskFullError extends SandboxError {
  constructor(owner: string) {
    super(`the disk of ${owner} is full`);
  }
}

export const engineDiskFull = (): DiskFullError => new DiskFullError('the Docker engine');

export function isDiskFull(folder: string): boolean {
  const { bavail, bsize, ffree, files } = statfsSync(folder);
  return bavail * bsize < least.bytes || (files > 0 && ffree < least.files);
}

/** The same test as a shell command for a container. It fails in an image that has no `stat`. */
export const diskFullTest = `(( $(stat -fc '%a * %S < ${least.bytes} || (%c > 0 && %d < ${least.files})' /) ))`;

/** The engine may be on another machine, so only a container can see its disk. */
function watchEngineDisk<T>(base: Base, work: () => Promise<T>): Promise<T> {
  return withSandbox(base, undefined, async (watcher) => {
    const done = new AbortController();
    const script = `until ${diskFullTest}; do sleep 0.2; done`;
    const options = { seconds: 7 * 86_400, maxBytes: MiB, stop: done.signal };
    const [watched, worked] = await Promise.allSettled([
      watcher.exec(['bash', '-c', script], options),
      work().finally(() => done.abort()),
    ]);
    if (watched.status === 'fulfilled' && watched.value.exitCode === 0) throw engineDiskFull();
    if (worked.status === 'rejected') throw worked.reason;
    return worked.value;
  });
}

async function watchLocalDisk<T>(work: () => Promise<T>): Promise<T> {
  const samples = new Set<boolean>();
  const sample = () => samples.add(isDiskFull(tmpdir()));
  const timer = setInterval(sample, 200);
  const result = await work().finally(() => clearInterval(timer));
  if (sample().has(true)) throw new DiskFullError(tmpdir());
  return result;
}

/** Throws if the disk that holds the sandboxes of `base` was full at any time during `work`. */
export const watchDisk = <T>(base: Base, work: () => Promise<T>): Promise<T> =>
  base.kind === 'docker' ? watchEngineDisk(base, work) : watchLocalDisk(work);
