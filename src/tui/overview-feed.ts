import { Worker } from 'node:worker_threads';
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
  private readonly waiting: (() => void)[] = [];
  private timer?: NodeJS.Timeout;
  private askedAt = 0;

  constructor(
    private readonly root: string,
    onUpdate: (update: OverviewUpdate) => void,
  ) {
    this.worker.on('error', (error) => onUpdate({ error: error.message }));
    this.worker.on('message', (update: OverviewUpdate) => {
      if (update.overview || update.error !== undefined) onUpdate(update);
      this.waiting.shift()?.();
      if (!this.waiting.length) this.scheduleRefresh();
    });
    this.worker.unref();
  }

  /** Resolves when a count that began after this call has arrived. */
  refresh(): Promise<void> {
    clearTimeout(this.timer);
    this.askedAt = performance.now();
    this.worker.postMessage(this.root);
    return new Promise((resolve) => this.waiting.push(resolve));
  }

  /** Pauses ten times as long as the count took, so that a large dataset keeps no core busy. */
  private scheduleRefresh(): void {
    const pause = clamp(10 * (performance.now() - this.askedAt), 2000, 30_000);
    this.timer = setTimeout(() => void this.refresh(), pause).unref();
  }
}
