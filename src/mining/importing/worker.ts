import { parentPort, workerData } from 'node:worker_threads';
import { openScrubber } from '../privacy/scrubber.js';
import type { Order, Setup } from './import-logs.js';
import { pack, repack } from './packing.js';

const { privacy, salt } = workerData as Setup;
const scrubber = openScrubber(privacy, salt);

// A failure ends this thread, and reaches the other one as its error.
parentPort?.on('message', ({ unit, path }: Order) => {
  parentPort?.postMessage(unit ? pack(unit, path, scrubber) : repack(path, scrubber));
});
