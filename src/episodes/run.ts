import { renameSync } from 'node:fs';
import { basename } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { AgentFactory } from '../agents/factory.js';
import type { ResolvedAgent } from '../agents/settings.js';
import type { Dataset } from '../dataset/dataset.js';
import type { Pair } from '../dataset/pair/pair.js';
import {
  episodeFolder,
  episodeId,
  readRecord,
  type EpisodeKey,
  type Run,
} from '../dataset/runs.js';
import type { EpisodeRecord } from '../dataset/schemas/record.js';
import { variantNames } from '../dataset/variants.js';
import { secondsToWait } from '../models/http.js';
import { withLock } from '../platform/lock.js';
import { inParallel } from '../platform/pool.js';
import type { DispatchOptions } from '../queue/dispatcher.js';
import { removeAbandoned } from '../sandbox/clean.js';
import { Sandboxes, type ExecutionOptions } from '../sandbox/sandboxes.js';
import { withScratch } from '../sandbox/scratch.js';
import { Budget } from './budget.js';
import { playEpisode } from './episode.js';
import {
  layOutPairs,
  maxAttempts,
  tryAgents,
  type EpisodeRequest,
  type Executor,
} from './executor.js';
import { beginRun } from './manifest.js';
import {
  failuresOf,
  isFinished,
  leftOutOf,
  makePlan,
  type PlannedEpisode,
  type RunPlan,
} from './plan.js';
import { RunTracker, type RunningEpisode, type RunProgress } from './progress.js';
import { openQueueExecutor } from './queue-executor.js';
import { agentsOf, readRequest, type PlanOptions, type RunRequest } from './request.js';
import { removeDrafts, replaceEpisode, saveEpisode } from './stored/folder.js';

export interface RunOptions extends PlanOptions, DispatchOptions {
  /** Once the run has used this many tokens, no further request reaches a provider. */
  budget?: number;
  onPlan?: (plan: RunPlan) => void;
  /** Called twice a second. */
  onProgress?: (progress: RunProgress) => void;
  onEpisode?: (record: EpisodeRecord, progress: RunProgress) => void;
}

export interface RunSummary extends Pick<RunPlan, 'name' | 'episodes' | 'resumed' | 'left_out'> {
  folder: string;
  /** Whether every agent is a scripted control. */
  scripted: boolean;
  statuses: Record<EpisodeRecord['status'], number>;
  /** The episodes whose status is not completed. */
  errors: { episode: string; status: EpisodeRecord['status']; error: string }[];
  tokens: number;
  /** Answers that gave no usage, and so are not in `tokens`. */
  uncounted: number;
  /** The agents whose commands went unrecorded in an episode that was played just now. */
  stepless: { agent: string; reason: string }[];
  /** Episodes that were not started or that the budget cut short, and why. */
  not_run: number;
  stopped: { cause: 'budget' | 'infrastructure'; message: string }[];
}

/** After this many episodes in a row that stayed infrastructure errors, an agent starts no more. */
const longestStreak = 3;

interface Bench {
  run: Run;
  request: RunRequest;
  venue: Executor;
  tally: RunTracker;
  jobs: number;
}

async function playAll(slots: PlannedEpisode[], bench: Bench, { onEpisode, onNotice }: RunOptions) {
  const { run, request, venue, tally, jobs } = bench;
  const pairs = new Map(request.pairs.map((pair) => [pair.id, pair]));
  const streaks = new Map<string, string[]>();
  const stopped = new Map<string, RunSummary['stopped'][number]>();

  function mayStart(agent: string): boolean {
    const streak = streaks.get(agent) ?? [];
    const { refusal } = tally.budget;
    if (refusal) stopped.set('', { cause: 'budget', message: refusal });
    else if (streak.length >= longestStreak) {
      const message = `${agent} was stopped after ${longestStreak} episodes in a row failed: ${streak.at(-1) ?? ''}`;
      stopped.set(agent, { cause: 'infrastructure', message });
    }
    return !stopped.has('') && !stopped.has(agent);
  }

  async function play(slot: PlannedEpisode): Promise<void> {
    const { agent } = slot.key;
    if (!mayStart(agent)) return;
    const pair = pairs.get(slot.key.pair) as Pair;
    const allowance = tally.budget.open(slot);
    const record = await venue
      .play({ run, slot, pair, tally, allowance, mayStart: () => mayStart(agent) })
      .finally(allowance.close);
    if (!record) return;
    allowance.recorded(record);
    const error = record.error ?? '';
    if (record.over_budget) stopped.set('', { cause: 'budget', message: error });
    else streaks.set(agent, record.oracle ? [] : [...(streaks.get(agent) ?? []), error]);
    onEpisode?.(record, tally.progress());

    const other = record.oracle && readOtherVariant(run, slot.key);
    if (!other?.build || other.build === record.build) return;
    onNotice?.(`Playing ${episodeId(other)} again, since the build that it was played on is gone`);
    tally.reopen(other);
    const earlier = await setAsideEpisode(run, other);
    await play({ key: { ...slot.key, variant: other.variant }, earlier });
  }

  await inParallel(slots, jobs, play);
  return [...stopped.values()];
}

async function runAt(
  venue: Executor,
  dataset: Dataset,
  { request, plan, slots: asked }: ReturnType<typeof makePlan> & { request: RunRequest },
  options: RunOptions,
): Promise<RunSummary> {
  const { name, seed, jobs } = plan;
  const pairs = await venue.prepare();
  const isReady = (id: string) => !request.failures.has(id);
  const agents = agentsOf({ ...request, pairs: request.pairs.filter(({ id }) => isReady(id)) });
  const run = beginRun(dataset, request.folder, {
    agents,
    pairs,
    seed,
    request: request.hash,
    release: request.release,
  });
  await removeDrafts(run.folder);

  const slots = asked.filter(({ key }) => isReady(key.pair));
  const tally = new RunTracker(plan, slots, new Budget(run.folder, slots, options.budget));
  const resumed = tally.done;
  const ticker = setInterval(() => options.onProgress?.(tally.progress()), 500);
  const pending = slots.filter((slot) => !isFinished(slot));
  const stopped = await playAll(pending, { run, request, venue, tally, jobs }, options).finally(
    () => {
      clearInterval(ticker);
    },
  );
  const { total, done, statuses, errors, tokens, uncounted } = tally;
  return {
    name,
    folder: run.folder,
    scripted: agents.every(({ scripted }) => scripted),
    episodes: total,
    resumed,
    statuses,
    errors,
    left_out: leftOutOf(request),
    tokens,
    uncounted,
    stepless: [...tally.stepless].map(([agent, reason]) => ({ agent, reason })),
    not_run: total - done,
    // A queue asks whether each job may still start, though it may be the last and under way.
    stopped: plan.queue && done === total ? [] : stopped,
  };
}

/** Runs each agent on both variants of each pair, and writes a record for every episode. */
export async function runEpisodes(dataset: Dataset, options: RunOptions): Promise<RunSummary> {
  const request = readRequest(dataset, options);
  const { queue } = options;
  async function run() {
    const planned = makePlan(dataset, request, options);
    options.onPlan?.(planned.plan);
    const isSpent = Boolean(new Budget(request.folder, planned.slots, options.budget).refusal);
    const venue =
      queue === undefined
        ? localExecutor(dataset, request, planned.plan, { ...options, isSpent })
        : await openQueueExecutor(dataset, request, { ...options, queue });
    return runAt(venue, dataset, { ...planned, request }, options).finally(() => venue.close?.());
  }
  const hint = 'Wait for that to finish. A new --name starts a run of its own.';
  const refuse = { name: `the run ${basename(request.folder)}`, hint };
  return withLock(request.folder, run, { refuse });
}

/** Plays a run's episodes in this process. */
export function localExecutor(
  dataset: Dataset,
  request: RunRequest,
  plan: RunPlan,
  { isSpent, ...options }: ExecutionOptions & { isSpent: boolean },
): Executor {
  const sandboxes = new Sandboxes(dataset, options);
  const crew = new AgentFactory(sandboxes.options);

  async function prepare() {
    const working = request.players.filter((_, at) => plan.agents[at]?.to_run);
    const agents = working.flatMap(({ declared }) => declared ?? []);
    // A preflight costs a request, which is wasted when the budget lets no episode start.
    if (!isSpent) await tryAgents(agents, request, sandboxes, crew);
    const pairs = await layOutPairs(request, sandboxes, plan.jobs);
    await removeAbandoned({ engine: pairs.some(({ sandbox }) => sandbox === 'docker') });
    return pairs;
  }

  /** Only an infrastructure error is tried again: a second chance would flatter the agent. */
  async function play({
    run,
    slot: { key, earlier },
    pair,
    tally,
    allowance,
    mayStart,
  }: EpisodeRequest) {
    const player = request.players.find(({ name }) => name === key.agent) as ResolvedAgent;
    const now: RunningEpisode = { key, began: Date.now(), attempt: 1 };
    tally.underWay.add(now);
    try {
      for (let last = earlier; ; now.attempt++) {
        const record = await withScratch(async (logs) => {
          const episode = await playEpisode(key, {
            ...{ player, pair, sandboxes, crew, logs, allowance },
            onAgent: ({ meter }) => (now.ledger = meter),
          });
          if (last) episode.record.failed_attempts = failuresOf(last);
          // Each attempt is saved, so that what it spent is known after an interruption.
          await replaceEpisode(run, key, episode);
          return episode.record;
        });
        allowance.recorded(record);
        tally.uncounted += record.tokens?.uncounted ?? 0;
        now.ledger = undefined;
        if (record.oracle || record.over_budget || now.attempt === maxAttempts || !mayStart()) {
          tally.finish(now, record);
          return record;
        }
        last = record;
        await sleep(secondsToWait(now.attempt) * 1000, undefined, { signal: options.signal });
      }
    } finally {
      tally.underWay.delete(now);
    }
  }

  return { prepare, play };
}

// E+ and E− must differ in one fact alone. An image, a `setup` or a setup fixture can come out
// differently each time that it is built, so both variants of a repeat must be played on one build.
/** The record of the same repeat's other variant, if that episode is finished. */
export function readOtherVariant(run: Run, key: EpisodeKey): EpisodeRecord | undefined {
  const variant = variantNames.find((each) => each !== key.variant) ?? key.variant;
  const record = readRecord(run, { ...key, variant });
  return record?.oracle ? record : undefined;
}

/**
 * Makes a finished episode missing data again, with its tokens still counted. Its folder is kept
 * beside the new one, where no score reads it.
 */
export async function setAsideEpisode(run: Run, record: EpisodeRecord): Promise<EpisodeRecord> {
  const folder = episodeFolder(run, record);
  renameSync(folder, `${folder}.superseded-${Date.now()}`);
  const error = 'it was played on another build than the other variant';
  const missing: EpisodeRecord = { ...record, status: 'infrastructure-error', error, oracle: null };
  await saveEpisode(folder, { record: missing, files: new Map() });
  return missing;
}
