import { availableParallelism } from 'node:os';
import pMap from 'p-map';

export const defaultJobs = (): number => availableParallelism();

/**
 * Works through `items`, `jobs` at a time. After a failure no further item starts, and the error is
 * thrown only once the items under way have finished, so that each can close its sandbox.
 */
export async function inParallel<T>(
  items: Iterable<T>,
  jobs: number,
  work: (item: T) => Promise<void>,
): Promise<void> {
  const errors: unknown[] = [];
  async function workUnlessFailed(item: T): Promise<void> {
    try {
      if (!errors.length) await work(item);
    } catch (error) {
      errors.push(error);
    }
  }
  await pMap(items, workUnlessFailed, { concurrency: Math.max(1, jobs) });
  if (errors.length) throw errors[0];
}

/** Like `Promise.all`, but a failure is thrown only once the other promises have settled too. */
export async function awaitAll<T>(promises: Promise<T>[]): Promise<T[]> {
  await Promise.allSettled(promises);
  return Promise.all(promises);
}
