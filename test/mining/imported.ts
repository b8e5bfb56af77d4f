import { openDataset } from '../../src/dataset/dataset.js';
import { importLogs } from '../../src/mining/importing/import-logs.js';
import { listSegments, readSegment } from '../../src/mining/store/segments.js';
import { makeDataset } from '../support/datasets.js';
import { logFolder } from '../support/mining.js';

/** Imports these files, on one thread unless told otherwise, since each is slow to start. */
export async function importFiles(files, { root } = makeDataset(), { jobs = 1 } = {}) {
  const folder = logFolder(files);
  const again = (options = {}) => importLogs(openDataset(root), [folder], { jobs, ...options });
  return { root, folder, again, result: await again() };
}

export function readAllSegments(root) {
  const dataset = openDataset(root);
  return listSegments(dataset).map(({ id }) => readSegment(dataset, id));
}

export const listCommands = ({ steps }) =>
  steps.flatMap(({ calls }) => calls.map(({ command }) => command));
