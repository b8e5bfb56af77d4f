import { readFileSync } from 'node:fs';
import { Worker } from 'node:worker_threads';
import { buildId, cachePath } from '../platform/cache.js';
import { sha256 } from '../platform/hash.js';
import { bundled } from '../platform/locations.js';
import type { DatasetCounts, Overview } from '../status/status.js';

/** Neither is set when nothing has changed. */
export interface Reading {
  overview?: Overview;
  error?: string;
}

export const snapshotPath = (root: string): string =>
  cachePath('studio', `${sha256(buildId + root)}.json`);

/** The counts as they last were, so that the first screen need not wait for a large dataset. */
export function lastCounts(root: string): DatasetCounts | undefined {
  try {
    return JSON.parse(readFileSync(snapshotPath(root), 'utf8')) as DatasetCounts;
  } catch {
    return undefined;
  }
}

/** Keeps reading the dataset on another thread, so that counts are live and keys never wait for them. */
export class OverviewFeed {
  private readonly worker = new Worker(bundled('dist/overview-worker.js'));
  private timer?: NodeJS.Timeout;
  private readonly waiting: (() => void)[] = [];
  private asked = 0;

  constructor(
    private readonly root: string,
    onReading: (reading: Reading) => void,
  ) {
    this.worker.on('error', (error) => onReading({ error: error.message }));
    this.worker.on('message', (reading: Reading) => {
      onReading(reading);
      this.waiting.shift()?.();
      if (this.waiting.length) return;
      const pause = Math.min(30_000, Math.max(2000, 10 * (performance.now() - this.asked)));
      this.timer = setTimeout(() => void this.refresh(), pause).unref();
    });
    this.worker.unref();
  }

  /** Resolves once a reading that began after this call has arrived. */
  refresh(): Promise<void> {
    clearTimeout(this.timer);
    this.asked = performance.now();
    this.worker.postMessage(this.root);
    return new Promise((resolve) => this.waiting.push(resolve));
  }
}
