import { existsSync } from 'node:fs';
import { parentPort } from 'node:worker_threads';
import { openDataset, type Dataset } from '../dataset/dataset.js';
import { funnelOf } from '../mining/funnel.js';
import { storePath } from '../mining/store/state.js';
import { collectProblems, errorMessage } from '../platform/errors.js';
import { readOverview } from '../status/status.js';
import { summariseFunnel } from '../views/mining.js';
import type { OverviewUpdate } from './overview-feed.js';

// The thread that counts the dataset for `OverviewFeed`. Each message to it is a dataset's root.

let lastOverview = '';

function summariseMining(dataset: Dataset): string | undefined {
  if (!existsSync(storePath(dataset, 'store.json'))) return undefined;
  const funnel = collectProblems([], () => funnelOf(dataset));
  return funnel ? summariseFunnel(funnel) : 'open it to see what is wrong';
}

function countDataset(root: string): OverviewUpdate {
  try {
    const dataset = openDataset(root);
    const overview = readOverview(dataset);
    overview.counts.mined = summariseMining(dataset);
    const json = JSON.stringify(overview);
    if (json === lastOverview) return {};
    lastOverview = json;
    return { overview };
  } catch (error) {
    lastOverview = '';
    return { error: errorMessage(error) };
  }
}

parentPort?.on('message', (root: string) => parentPort?.postMessage(countDataset(root)));
