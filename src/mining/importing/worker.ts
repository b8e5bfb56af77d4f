// The entry point of the threads that `PackWorkers` starts.
import { parentPort, workerData } from 'node:worker_threads';
import { openScrubber } from '../privacy/scrubber.js';
import type { WorkerSetup } from './import-logs.js';
import { scrubPackAgain, writePack, type PackJob } from './packing.js';

const { privacy, salt } = workerData as WorkerSetup;
const scrubber = openScrubber(privacy, salt);

// An exception ends this thread, and the main thread receives it as an error event.
parentPort?.on('message', ({ fileSet, path }: PackJob) => {
  parentPort?.postMessage(
    fileSet ? writePack(fileSet, path, scrubber) : scrubPackAgain(path, scrubber),
  );
});
