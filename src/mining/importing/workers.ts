import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import type { Privacy } from '../../dataset/schemas/mining.js';
import { bundled } from '../../platform/locations.js';
import type { Packed } from './packing.js';
import type { Unit } from './units.js';

export interface Setup {
  privacy: Privacy;
  salt: string;
}

/** Store `unit` at `path`; or, with no unit, go over what is there again. */
export interface Order {
  unit?: Unit;
  path: string;
}

/** Nearly all that a thread makes is dropped at once, and V8 would keep far more room for it. */
const resourceLimits = { maxYoungGenerationSizeMb: 16, maxOldGenerationSizeMb: 1536 };

/** Threads that pack logs. One is started for each order that finds none idle. */
export class Packers {
  private readonly idle: Worker[] = [];

  constructor(
    private readonly setup: Setup,
    private readonly signal?: AbortSignal,
  ) {}

  async do(order: Order): Promise<Packed> {
    const worker =
      this.idle.pop() ??
      new Worker(bundled('dist/import-worker.js'), { workerData: this.setup, resourceLimits });
    try {
      worker.postMessage(order);
      const [packed] = (await once(worker, 'message', { signal: this.signal })) as [Packed];
      this.idle.push(worker);
      return packed;
    } catch (error) {
      await worker.terminate();
      throw error;
    }
  }

  async close(): Promise<void> {
    await Promise.all(this.idle.splice(0).map((worker) => worker.terminate()));
  }
}
