import { availableParallelism } from 'node:os';

export const defaultJobs = (): number => availableParallelism();

/**
 * Works through `items`, `jobs` at a time. After a failure it starts no more, and waits for those
 * under way so that each can close its sandbox.
 */
export async function inParallel<T>(
  items: Iterable<T>,
  jobs: number,
  work: (item: T) => Promise<void>,
): Promise<void> {
  const queue = [...items].reverse();
  async function worker(): Promise<void> {
    try {
      for (let item = queue.pop(); item !== undefined; item = queue.pop()) await work(item);
    } finally {
      queue.length = 0;
    }
  }
  await settled(Array.from({ length: Math.min(jobs, queue.length) }, worker));
}

/** Like Promise.all, but a failure is thrown only when the rest have finished too. */
export async function settled<T>(work: Promise<T>[]): Promise<T[]> {
  await Promise.allSettled(work);
  return Promise.all(work);
}
