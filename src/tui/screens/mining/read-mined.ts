import { openDataset, type Dataset } from '../../../dataset/dataset.js';
import { openScrubbedDataset } from '../../../mining/importing/import-logs.js';
import type { Studio } from '../../studio.js';

/** A job that reads stored logs, once they have been put through the current privacy settings. */
export const readMined = <T>(studio: Studio, message: string, read: (dataset: Dataset) => T) =>
  studio.work(message, async (job) =>
    read(await openScrubbedDataset(openDataset(studio.root), job)),
  );
