// The entry point of the threads on which `importLogs` packs logs.
import { parentPort, workerData } from 'node:worker_threads';
import type { Privacy } from '../../dataset/schemas/mining.js';
import { openScrubber } from '../privacy/scrubber.js';
import { scrubPackAgain, writePack, type PackJob } from './packing.js';

const { privacy, salt } = workerData as { privacy: Privacy; salt: string };
const scrubber = openScrubber(privacy, salt);

// An exception ends this thread, and the main thread receives it as an error event.
parentPort?.on('message', ({ fileSet, path }: PackJob) => {
  parentPort?.postMessage(
    fileSet ? writePack(fileSet, path, scrubber) : scrubPackAgain(path, scrubber),
  );
});
