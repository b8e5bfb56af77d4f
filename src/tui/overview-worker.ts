import { existsSync } from 'node:fs';
import { parentPort } from 'node:worker_threads';
import { openDataset, type Dataset } from '../dataset/dataset.js';
import { funnelOf } from '../mining/funnel.js';
import { storePath } from '../mining/store/state.js';
import { writeAtomic } from '../platform/atomic.js';
import { collectProblems, errorMessage } from '../platform/errors.js';
import { readOverview } from '../status/status.js';
import { summariseFunnel } from '../views/mining.js';
import { snapshotPath, type Reading } from './overview-feed.js';

let last = '';

function minedIn(dataset: Dataset): string | undefined {
  if (!existsSync(storePath(dataset, 'store.json'))) return undefined;
  const funnel = collectProblems([], () => funnelOf(dataset));
  return funnel ? summariseFunnel(funnel) : 'open it to see what is wrong';
}

function read(root: string): Reading {
  try {
    const dataset = openDataset(root);
    const overview = readOverview(dataset);
    overview.counts.mined = minedIn(dataset);
    const text = JSON.stringify(overview);
    if (text === last) return {};
    last = text;
    writeAtomic(snapshotPath(root), JSON.stringify(overview.counts));
    return { overview };
  } catch (error) {
    last = '';
    return { error: errorMessage(error) };
  }
}

parentPort?.on('message', (root: string) => parentPort?.postMessage(read(root)));
