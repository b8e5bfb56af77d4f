import { once, setMaxListeners } from 'node:events';
import { resolve } from 'node:path';
import { Worker } from 'node:worker_threads';
import { openDataset, type Dataset } from '../../dataset/dataset.js';
import type { Privacy } from '../../dataset/schemas/mining.js';
import { errorCode, errorMessage } from '../../platform/errors.js';
import { bundled, isWithin } from '../../platform/locations.js';
import { defaultJobs, inParallel } from '../../platform/pool.js';
import { openScrubber, type Replaced } from '../privacy/scrubber.js';
import { scrubStoredFlags } from '../screening/screenings.js';
import { rebuildIndex } from '../store/indexing.js';
import { listPacks, packPath, readOutline } from '../store/packs.js';
import {
  createStoreState,
  readMiningSettings,
  readStoreState,
  storePath,
  withStoreLock,
  writeStoreState,
  type StoreCounts,
} from '../store/state.js';
import { groupIntoFileSets, listLogFiles, namePack, type FileSet } from './log-files.js';
import { addUp, type Packed } from './packing.js';
import type { SurveyedLog } from './survey.js';

export interface Setup {
  privacy: Privacy;
  salt: string;
}

/** Store `unit` at `path`; or, with no unit, go over what is there again. */
export interface Order {
  unit?: FileSet;
  path: string;
}

/** Nearly all that a thread makes is dropped at once, and V8 would keep far more room for it. */
const resourceLimits = { maxYoungGenerationSizeMb: 16, maxOldGenerationSizeMb: 1536 };

/** Threads that pack logs. One is started for each order that finds none idle. */
export class Packers {
  private readonly idle: Worker[] = [];

  constructor(
    private readonly setup: Setup,
    private readonly signal?: AbortSignal,
  ) {}

  async do(order: Order): Promise<Packed> {
    const worker =
      this.idle.pop() ??
      new Worker(bundled('dist/import-worker.js'), { workerData: this.setup, resourceLimits });
    try {
      worker.postMessage(order);
      const [packed] = (await once(worker, 'message', { signal: this.signal })) as [Packed];
      this.idle.push(worker);
      return packed;
    } catch (error) {
      await worker.terminate();
      throw error;
    }
  }

  async close(): Promise<void> {
    await Promise.all(this.idle.splice(0).map((worker) => worker.terminate()));
  }
}

export interface ImportOptions {
  jobs?: number;
  /** Read even the files that have not changed since they were imported. */
  again?: boolean;
  signal?: AbortSignal;
  onStep?: (message: string) => void;
  onProgress?: (progress: { done: number; total: number }) => void;
}

export interface ImportedLog extends SurveyedLog {
  /** `covered`: it lies beside a trial's ATIF, which was read in its place. */
  status: 'imported' | 'unchanged' | 'covered' | 'skipped';
}

export interface Imported {
  files: ImportedLog[];
  /** What this import replaced, by kind. */
  replaced: Replaced;
  /** All that the store now holds. */
  store: StoreCounts;
}

const unread = (path: string, status: ImportedLog['status'], problem?: string): ImportedLog => ({
  path,
  format: null,
  sessions: 0,
  prompts: 0,
  tool_calls: 0,
  problems: problem ? [problem] : [],
  status,
});

const filesOf = (
  { paths }: FileSet,
  read: Omit<SurveyedLog, 'path'>[],
  status: ImportedLog['status'],
): ImportedLog[] =>
  paths.map((path, at) => {
    const file = read[at];
    if (!file) return unread(path, 'covered');
    return { path, ...file, status: file.sessions ? status : 'skipped' };
  });

/** One log that is too large or too deeply nested for a thread must not stop the others. */
const isTheLogsFault = (error: unknown) =>
  errorCode(error) === 'ERR_WORKER_OUT_OF_MEMORY' || error instanceof RangeError;

async function importLocked(dataset: Dataset, paths: readonly string[], options: ImportOptions) {
  const { jobs = Math.min(4, defaultJobs()), again, signal, onStep, onProgress } = options;
  const store = storePath(dataset);
  const { privacy = {} } = readMiningSettings(dataset);
  const { format, salt, rules } = readStoreState(dataset) ?? createStoreState();
  const scrubber = openScrubber(privacy, salt);
  const result: Omit<Imported, 'store'> = { files: [], replaced: {} };
  const readable: string[] = [];
  for (const { path, problem } of listLogFiles(paths)) {
    if (problem) result.files.push(unread(path, 'skipped', problem));
    else if (!isWithin(store, resolve(path))) readable.push(path);
  }

  const total = result.files.length + readable.length;

  const packers = new Packers({ privacy, salt }, signal);
  async function take(unit: FileSet): Promise<ImportedLog[]> {
    signal?.throwIfAborted();
    const path = packPath(store, namePack(unit, salt));
    const known = again ? undefined : readOutline(path);
    if (known) return filesOf(unit, known.files, 'unchanged');
    try {
      const { files, replaced } = await packers.do({ unit, path });
      addUp(result.replaced, replaced);
      return filesOf(unit, files, 'imported');
    } catch (error) {
      if (!isTheLogsFault(error)) throw error;
      const problem = `it cannot be read: ${errorMessage(error)}`;
      return unit.paths.map((each) => unread(each, 'skipped', problem));
    }
  }

  writeStoreState(dataset, { format, salt, rules });
  if (signal) setMaxListeners(0, signal);
  try {
    if (rules !== undefined && rules !== scrubber.id) {
      onStep?.('Going over the stored logs again, since the privacy rules have changed');
      // Flags go first, while the packs still show which of their words are secrets. They need an index.
      writeStoreState(dataset, { format, salt, rules, counts: rebuildIndex(store) });
      scrubStoredFlags(openDataset(dataset.root));
      writeStoreState(dataset, { format, salt, rules });
      await inParallel(listPacks(store), jobs, async (name) => {
        addUp(result.replaced, (await packers.do({ path: packPath(store, name) })).replaced);
      });
    }
    writeStoreState(dataset, { format, salt, rules: scrubber.id });
    await inParallel(groupIntoFileSets(readable), jobs, async (unit) => {
      for (const file of await take(unit)) result.files.push(file);
      onProgress?.({ done: result.files.length, total });
    });
  } finally {
    await packers.close();
  }
  onStep?.('Finding the segments');
  const counts = rebuildIndex(store);
  writeStoreState(dataset, { format, salt, rules: scrubber.id, counts });
  result.files.sort((a, b) => (a.path < b.path ? -1 : 1));
  return { ...result, store: counts };
}

/**
 * Stores the logs at these paths, de-identified and cut into segments. With no paths, it only
 * brings the store up to date with the privacy settings.
 */
export const importLogs = (
  dataset: Dataset,
  paths: readonly string[],
  options: ImportOptions = {},
): Promise<Imported> => withStoreLock(dataset, () => importLocked(dataset, paths, options));

/**
 * The dataset, with all stored text put through the privacy rules as they are now. A name that was
 * added to them since the import must not be shown, sent or committed.
 */
export async function openScrubbedDataset(
  dataset: Dataset,
  { signal, onStep }: Pick<ImportOptions, 'signal' | 'onStep'> = {},
): Promise<Dataset> {
  const state = readStoreState(dataset);
  if (!state) return dataset;
  const { id } = openScrubber(readMiningSettings(dataset).privacy ?? {}, state.salt);
  if (state.rules !== id) await importLogs(dataset, [], { signal, onStep });
  // The given one may remember what it read before an earlier change of the rules.
  return openDataset(dataset.root);
}
