// The thread that counts the dataset again and again, so that keys never wait for the counting. It
// is started with the dataset's root, and any message makes it count at once.
import { existsSync } from 'node:fs';
import { parentPort, workerData } from 'node:worker_threads';
import { listProposals } from '../authoring/proposing/proposals.js';
import { openDataset, type Dataset } from '../dataset/dataset.js';
import { funnelOf } from '../mining/funnel.js';
import { storePath } from '../mining/store/state.js';
import { collectProblems, errorMessage } from '../platform/errors.js';
import { readOverview, type Overview } from '../status/status.js';
import { clamp } from '../views/layout.js';
import { summariseFunnel } from '../views/mining.js';

export interface OverviewUpdate extends Partial<Overview> {
  datasetError: string | undefined;
}

function summariseMining(dataset: Dataset): string | undefined {
  if (!existsSync(storePath(dataset, 'store.json'))) return undefined;
  const funnel = collectProblems([], () => funnelOf(dataset));
  return funnel ? summariseFunnel(funnel) : 'open it to see what is wrong';
}

function countDataset(): OverviewUpdate {
  try {
    const dataset = openDataset(workerData as string);
    const overview = readOverview(dataset);
    overview.counts.mined = summariseMining(dataset);
    overview.counts.proposals = listProposals(dataset).length;
    return { ...overview, datasetError: undefined };
  } catch (error) {
    return { datasetError: errorMessage(error) };
  }
}

let lastSent = '';
let timer: NodeJS.Timeout | undefined;

function countAndSend(): void {
  const startedAt = performance.now();
  const update = countDataset();
  const json = JSON.stringify(update);
  if (json !== lastSent) parentPort?.postMessage(update);
  lastSent = json;
  // The pause is ten times as long as the count took, so that a large dataset keeps no core busy.
  timer = setTimeout(countAndSend, clamp(10 * (performance.now() - startedAt), 2000, 30_000));
}

// Messages that arrive during a count share the next count.
parentPort?.on('message', () => {
  clearTimeout(timer);
  timer = setTimeout(countAndSend);
});
