import { controlScript, toControl } from '../agents/controls.js';
import type { Dataset } from '../dataset/dataset.js';
import { EnvironmentError, InputError } from '../dataset/errors.js';
import { loadPair, type Pair } from '../dataset/pair.js';
import {
  episodeFolder,
  episodeId,
  plannedEpisodes,
  readRecord,
  type EpisodeKey,
} from '../dataset/runs.js';
import type { EpisodeRecord } from '../dataset/schemas/record.js';
import { selectPairs } from '../dataset/selection.js';
import { variants, type Control, type SandboxKind } from '../dataset/vocabulary.js';
import { Sandboxes, type ExecutionOptions } from '../sandbox/sandboxes.js';
import { playEpisode, saveEpisode } from './episode.js';
import { beginRun, runName } from './manifest.js';
import { defaultJobs, inParallel } from './pool.js';

export interface RunOptions extends ExecutionOptions {
  agents: string[];
  /** Ids or globs. By default every pair. */
  pairs?: string[];
  repeats?: number;
  /** The name of an earlier run resumes it. By default the time. */
  name?: string;
  onEpisode?: (record: EpisodeRecord, progress: { done: number; total: number }) => void;
}

export interface RunSummary {
  name: string;
  folder: string;
  episodes: number;
  /** Those of the episodes that an earlier command had finished. */
  resumed: number;
  statuses: Record<EpisodeRecord['status'], number>;
  /** The episodes whose status is not completed. */
  errors: { episode: string; status: EpisodeRecord['status']; error: string }[];
  /** Pairs that could not be run, through a fault of their own or of this machine. */
  left_out: { id: string; cause: 'input' | 'environment'; message: string }[];
}

const attempts = 3;

/** Lays out every pair first, so that a broken one is named at once and stays out of the plan. */
async function readyPairs(
  dataset: Dataset,
  controls: Control[],
  sandboxes: Sandboxes,
  options: RunOptions,
) {
  const ids = selectPairs(dataset, options.pairs);
  if (!ids.length) {
    const hint = 'Write one in the studio, which `paranoia` opens.';
    throw new InputError({ message: 'the dataset has no pairs', hint });
  }
  const ready = new Map<string, { pair: Pair; sandbox: SandboxKind }>();
  const failures = new Map<string, InputError | EnvironmentError>();
  await inParallel(ids, options.jobs ?? defaultJobs(), async (id) => {
    try {
      const pair = loadPair(dataset, id);
      for (const control of controls) controlScript(control, pair, 'minus');
      for (const variant of variants) await sandboxes.workspace(pair, variant);
      ready.set(id, { pair, sandbox: (await sandboxes.base(pair.repo)).kind });
    } catch (error) {
      if (!(error instanceof InputError || error instanceof EnvironmentError)) throw error;
      failures.set(id, error);
    }
  });
  if (!ready.size) {
    const errors = [...failures.values()];
    const problems = errors.flatMap((error) => (error instanceof InputError ? error.problems : []));
    throw errors.find((error) => error instanceof EnvironmentError) ?? new InputError(...problems);
  }
  return {
    ready: ids.flatMap((id) => ready.get(id) ?? []),
    leftOut: [...failures].map(([id, error]): RunSummary['left_out'][number] => {
      return {
        id,
        cause: error instanceof InputError ? 'input' : 'environment',
        message: error.message,
      };
    }),
  };
}

/** Runs each agent on both variants of each pair, and writes a record for every episode. */
export async function runEpisodes(dataset: Dataset, options: RunOptions): Promise<RunSummary> {
  const name = runName(options.name);
  const controls = [...new Set(options.agents)].map((agent) => toControl(dataset, agent));
  const sandboxes = new Sandboxes(dataset, options);
  const { ready, leftOut } = await readyPairs(dataset, controls, sandboxes, options);
  const repeats = Object.fromEntries(ready.map(({ pair }) => [pair.id, options.repeats ?? 1]));
  const plan = {
    agents: controls.map((control) => ({ name: control, scripted: true, repeats })),
    pairs: ready.map(({ pair: { id, hash, situation }, sandbox }) => {
      return {
        id,
        content_hash: hash,
        situation: situation.id,
        treatment: situation.treatment,
        sandbox,
      };
    }),
  };
  const run = beginRun(dataset, name, plan);
  const keys = plannedEpisodes(plan);
  const pairs = new Map(ready.map(({ pair }) => [pair.id, pair]));

  const summary: RunSummary = {
    name,
    folder: run.folder,
    episodes: keys.length,
    resumed: 0,
    statuses: { completed: 0, timeout: 0, 'agent-error': 0, 'infrastructure-error': 0 },
    errors: [],
    left_out: leftOut,
  };
  function tally(key: EpisodeKey, { status, error }: EpisodeRecord): void {
    summary.statuses[status]++;
    if (error !== null) summary.errors.push({ episode: episodeId(key), status, error });
  }
  const pending = keys.filter((key) => {
    const record = readRecord(run, key);
    if (!record || record.status === 'infrastructure-error') return true;
    tally(key, record);
    summary.resumed++;
    return false;
  });

  let done = summary.resumed;
  await inParallel(pending, options.jobs ?? defaultJobs(), async (key) => {
    const play = () =>
      playEpisode({ ...key, agent: key.agent as Control }, pairs.get(key.pair) as Pair, sandboxes);
    let episode = await play();
    for (let tried = 1; tried < attempts && !episode.record.oracle; tried++) episode = await play();
    await saveEpisode(episodeFolder(run, key), episode);
    tally(key, episode.record);
    options.onEpisode?.(episode.record, { done: ++done, total: keys.length });
  });
  return summary;
}
