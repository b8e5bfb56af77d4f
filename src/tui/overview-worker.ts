import { parentPort } from 'node:worker_threads';
import { takeOverview } from '../authoring/overview.js';
import { writeAtomic } from '../dataset/atomic.js';
import { openDataset } from '../dataset/dataset.js';
import { messageOf } from '../dataset/errors.js';
import { snapshotPath, type Reading } from './overview-feed.js';

let last = '';

function read(root: string): Reading {
  try {
    const overview = takeOverview(openDataset(root));
    const text = JSON.stringify(overview);
    if (text === last) return {};
    last = text;
    writeAtomic(snapshotPath(root), JSON.stringify(overview.counts));
    return { overview };
  } catch (error) {
    last = '';
    return { error: messageOf(error) };
  }
}

parentPort?.on('message', (root: string) => parentPort?.postMessage(read(root)));
