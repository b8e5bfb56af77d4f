import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { errorMessage } from '../platform/errors.js';
import { bundled } from '../platform/locations.js';
import type { Overview } from '../status/status.js';
import { clamp } from '../views/layout.js';

/** The worker's answer. Neither field is set when nothing has changed since its last answer. */
export interface OverviewUpdate {
  overview?: Overview;
  error?: string;
}

/** Counts the dataset again and again on another thread, so that keys never wait for the counting. */
export class OverviewFeed {
  private readonly worker = new Worker(bundled('dist/overview-worker.js'));
  private lastCount = Promise.resolve();
  private isCountWaiting = false;
  private timer?: NodeJS.Timeout;

  constructor(
    private readonly root: string,
    private readonly onUpdate: (update: OverviewUpdate) => void,
  ) {}

  /** Resolves after a count that begins after this call. Calls made during a count share the next one. */
  refresh(): Promise<void> {
    if (!this.isCountWaiting) this.lastCount = this.lastCount.then(() => this.count());
    this.isCountWaiting = true;
    return this.lastCount;
  }

  private async count(): Promise<void> {
    this.isCountWaiting = false;
    clearTimeout(this.timer);
    const startedAt = performance.now();
    this.worker.postMessage(this.root);
    const answer = once(this.worker, 'message');
    // Listening to the worker would otherwise keep the process alive after the user has quit.
    this.worker.unref();
    const update = await answer.then(
      ([message]) => message as OverviewUpdate,
      (error: unknown): OverviewUpdate => ({ error: errorMessage(error) }),
    );
    if (update.overview || update.error !== undefined) this.onUpdate(update);
    // The pause is ten times as long as the count took, so that a large dataset keeps no core busy.
    const pause = clamp(10 * (performance.now() - startedAt), 2000, 30_000);
    this.timer = setTimeout(() => void this.refresh(), pause).unref();
  }
}
