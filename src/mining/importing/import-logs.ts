// Imports agent logs into the store: it finds the files, packs each new one on a worker thread, and
// then rebuilds the index of segments.
import { once, setMaxListeners } from 'node:events';
import { resolve } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import { openDataset, type Dataset } from '../../dataset/dataset.js';
import { errorCode, errorMessage } from '../../platform/errors.js';
import { bundled, isWithin } from '../../platform/locations.js';
import { defaultJobs, inParallel } from '../../platform/pool.js';
import type { LogReader } from '../../trajectory/logs/reader.js';
import { hashRules, openScrubber, type Replaced } from '../privacy/scrubber.js';
import { scrubStoredFlags } from '../screening/screenings.js';
import { rebuildIndex } from '../store/indexing.js';
import { listPacks, getPackPath, readOutline, type Outline } from '../store/packs.js';
import {
  createStoreState,
  openPlaceholderKey,
  readMiningSettings,
  readStoreState,
  storePath,
  withStoreLock,
  writeStoreState,
  type StoreCounts,
} from '../store/state.js';
import { groupIntoFileSets, listLogFiles, namePack, type FileSet } from './log-files.js';
import { addCounts, writePack, type PackJob, type PackResult } from './packing.js';
import { describeUnreadFile, type SurveyedLog } from './survey.js';

/** A thread's objects are nearly all short-lived, and by default V8 would reserve far more memory. */
const resourceLimits = { maxYoungGenerationSizeMb: 16, maxOldGenerationSizeMb: 1536 };

/** Runs a job on one of the `idle` threads, or on a new thread that then joins them. */
async function runOnThread(
  job: PackJob,
  idle: Worker[],
  workerData: unknown,
  signal?: AbortSignal,
) {
  const worker =
    idle.pop() ?? new Worker(bundled('dist/import-worker.js'), { workerData, resourceLimits });
  try {
    worker.postMessage(job);
    const [packed] = (await once(worker, 'message', { signal })) as [PackResult];
    idle.push(worker);
    return packed;
  } catch (error) {
    await worker.terminate();
    throw error;
  }
}

export interface ImportOptions {
  /**
   * Readers for further formats. They are tried before the built-in readers. A reader cannot be
   * sent to a worker thread, so with this option the calling thread reads the logs.
   */
  readers?: readonly LogReader[];
  jobs?: number;
  /** Read even the files that have not changed since they were imported. */
  again?: boolean;
  signal?: AbortSignal;
  onStep?: (message: string) => void;
  onProgress?: (progress: { done: number; total: number }) => void;
}

interface ImportedLog extends SurveyedLog {
  /** A file is `covered` if a trial's ATIF file was read in its place. */
  status: 'imported' | 'unchanged' | 'covered' | 'skipped';
}

export interface Imported {
  files: ImportedLog[];
  /** How many spans of each kind this import replaced. */
  replaced: Replaced;
  /** The counts of the whole store after the import. */
  store: StoreCounts;
}

const toSkippedFile = (path: string, problem: string): ImportedLog => ({
  ...describeUnreadFile({ path, problem }),
  status: 'skipped',
});

const toImportedFiles = (
  { paths }: FileSet,
  read: Outline['files'],
  status: ImportedLog['status'],
) =>
  paths.map((path, at): ImportedLog => {
    const file = read[at];
    if (!file) return { ...describeUnreadFile({ path }), status: 'covered' };
    return { path, ...file, status: file.sessions ? status : 'skipped' };
  });

/** A log that is too large or too deeply nested for a thread must not stop the import of the others. */
const isCausedByLog = (error: unknown) =>
  errorCode(error) === 'ERR_WORKER_OUT_OF_MEMORY' || error instanceof RangeError;

async function importUnderLock(dataset: Dataset, paths: readonly string[], options: ImportOptions) {
  const { jobs = Math.min(4, defaultJobs()), readers, again, signal, onStep, onProgress } = options;
  const store = storePath(dataset);
  const { privacy = {} } = readMiningSettings(dataset);
  const { format, salt, rules } = readStoreState(dataset) ?? createStoreState();
  const key = openPlaceholderKey(dataset);
  const scrubber = openScrubber(privacy, key);
  const result: Omit<Imported, 'store'> = { files: [], replaced: {} };
  const readable: string[] = [];
  for (const { path, problem } of listLogFiles(paths)) {
    if (problem) result.files.push(toSkippedFile(path, problem));
    else if (!isWithin(store, resolve(path))) readable.push(path);
  }
  const total = result.files.length + readable.length;

  const idleThreads: Worker[] = [];
  const runJob = (job: PackJob) => runOnThread(job, idleThreads, { privacy, salt: key }, signal);
  async function pack(fileSet: FileSet, path: string): Promise<PackResult> {
    if (!readers?.length) return runJob({ fileSet, path });
    // Reading blocks this thread, so the event loop gets a turn between files.
    await setImmediate(undefined, { signal });
    return writePack(fileSet, path, scrubber, readers);
  }

  async function importFileSet(fileSet: FileSet): Promise<ImportedLog[]> {
    signal?.throwIfAborted();
    const path = getPackPath(store, namePack(fileSet, salt));
    const existing = again ? undefined : readOutline(path);
    if (existing) return toImportedFiles(fileSet, existing.files, 'unchanged');
    try {
      const { files, replaced } = await pack(fileSet, path);
      addCounts(result.replaced, replaced);
      return toImportedFiles(fileSet, files, 'imported');
    } catch (error) {
      if (!isCausedByLog(error)) throw error;
      const problem = `it cannot be read: ${errorMessage(error)}`;
      return fileSet.paths.map((each) => toSkippedFile(each, problem));
    }
  }

  // The state has no counts until the end, which tells readers that an import is unfinished.
  writeStoreState(dataset, { format, salt, rules });
  if (signal) setMaxListeners(0, signal);
  try {
    if (rules !== undefined && rules !== scrubber.id) {
      onStep?.('Going over the stored logs again, since the privacy rules have changed');
      // Flags go first, while the packs still show which words are secrets. They need an index.
      writeStoreState(dataset, { format, salt, rules, counts: rebuildIndex(store) });
      scrubStoredFlags(openDataset(dataset.root));
      writeStoreState(dataset, { format, salt, rules });
      await inParallel(listPacks(store), jobs, async (name) => {
        const { replaced } = await runJob({ path: getPackPath(store, name) });
        addCounts(result.replaced, replaced);
      });
    }
    writeStoreState(dataset, { format, salt, rules: scrubber.id });
    await inParallel(groupIntoFileSets(readable), jobs, async (fileSet) => {
      for (const file of await importFileSet(fileSet)) result.files.push(file);
      onProgress?.({ done: result.files.length, total });
    });
  } finally {
    await Promise.all(idleThreads.map((worker) => worker.terminate()));
  }
  onStep?.('Finding the segments');
  const counts = rebuildIndex(store);
  writeStoreState(dataset, { format, salt, rules: scrubber.id, counts });
  result.files.sort((a, b) => (a.path < b.path ? -1 : 1));
  return { ...result, store: counts };
}

/**
 * Stores the logs at these paths, de-identified and cut into segments. With no paths, it only
 * scrubs the store again if the privacy rules have changed.
 */
export const importLogs = (
  dataset: Dataset,
  paths: readonly string[],
  options: ImportOptions = {},
): Promise<Imported> => withStoreLock(dataset, () => importUnderLock(dataset, paths, options));

/**
 * Reopens the dataset after scrubbing its store with the present privacy rules. A name that was
 * added to the rules after the import must not be shown, sent or committed.
 */
export async function openScrubbedDataset(
  dataset: Dataset,
  { signal, onStep }: Pick<ImportOptions, 'signal' | 'onStep'> = {},
): Promise<Dataset> {
  const state = readStoreState(dataset);
  if (!state) return dataset;
  const id = hashRules(readMiningSettings(dataset).privacy ?? {});
  if (state.rules !== id) await importLogs(dataset, [], { signal, onStep });
  // The given dataset may have cached text from before the rules changed.
  return openDataset(dataset.root);
}
