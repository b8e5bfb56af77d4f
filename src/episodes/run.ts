// A run, from `paranoia run` to the saved records:
//
//   1. Read the request, and plan which episodes are left and in what order.
//   2. Prepare the pairs, and write the manifest (run.json).
//   3. Play the episodes, several at a time, until they are done or the budget is spent.
//   4. Save every attempt, and try again after an infrastructure error.
//
// What happens inside one episode is in episode.ts.
import { readdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { AgentFactory } from '../agents/factory.js';
import type { Dataset } from '../dataset/dataset.js';
import { episodeFolder, episodeId, readRecord, type Run } from '../dataset/runs.js';
import type { EpisodeRecord } from '../dataset/schemas/record.js';
import { secondsToWait } from '../models/http.js';
import { listSubfolders, removeTree } from '../platform/file-tree.js';
import { withLock } from '../platform/lock.js';
import { inParallel } from '../platform/pool.js';
import type { DispatchOptions } from '../queue/dispatcher.js';
import { removeAbandoned } from '../sandbox/clean.js';
import { Sandboxes } from '../sandbox/sandboxes.js';
import { withScratch } from '../sandbox/scratch.js';
import { Budget } from './budget.js';
import { playEpisode } from './episode.js';
import { checkAgents, layOutPairs, maxAttempts, type Executor } from './executor.js';
import { writeManifest } from './manifest.js';
import { isFinished, listLeftOut, makePlan, type PlannedEpisode, type RunPlan } from './plan.js';
import { RunTracker, type EpisodeError, type RunProgress } from './progress.js';
import { openQueueExecutor } from './queue-executor.js';
import { listManifestAgents, readRequest, type PlanOptions, type RunRequest } from './request.js';
import { readOtherVariants, saveEpisode, type EpisodeFiles } from './stored/folder.js';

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
  /** The episodes whose status is not `completed`. */
  errors: EpisodeError[];
  tokens: number;
  /** How many model answers gave no usage, and so are not in `tokens`. */
  uncounted: number;
  /** The agents whose commands went unrecorded in an episode that this command played. */
  stepless: { agent: string; reason: string }[];
  /** How many episodes were not started, or were cut short by the budget. */
  not_run: number;
  /** Why those episodes were not run. */
  stopped: StopReason[];
}

interface StopReason {
  cause: 'budget' | 'infrastructure';
  message: string;
}

/** An agent starts no more episodes after this many in a row ended as infrastructure errors. */
const maxFailuresInARow = 3;

/** Runs each agent on each variant of each pair, and writes a record for every episode. */
export async function runEpisodes(dataset: Dataset, options: RunOptions): Promise<RunSummary> {
  const request = readRequest(dataset, options);
  const hint = 'Wait for that to finish. A new --name starts a run of its own.';
  return withLock(request.folder, () => executeRun(dataset, request, options), {
    refuse: { name: `the run ${request.name}`, hint },
  });
}

async function executeRun(
  dataset: Dataset,
  request: RunRequest,
  options: RunOptions,
): Promise<RunSummary> {
  const { plan, episodes } = makePlan(dataset, request, options);
  options.onPlan?.(plan);

  const isBudgetSpent = Boolean(new Budget(request.folder, episodes, options.budget).refusal);
  const executor =
    options.queue === undefined
      ? localExecutor(dataset, request, { plan, isBudgetSpent }, options)
      : await openQueueExecutor(dataset, request, options.queue, options);
  try {
    // A pair that cannot be prepared is left out, and the others still run.
    const pairs = await executor.prepare();
    const ready = episodes.filter(({ pair }) => !request.leftOut.has(pair.id));
    const run = writeManifest(dataset, request, { pairs, seed: plan.seed });
    await removeUnfinishedFolders(run.folder);

    const budget = new Budget(run.folder, ready, options.budget);
    const tracker = new RunTracker(plan, ready, budget);
    const resumed = tracker.done;
    const pending = ready.filter((episode) => !isFinished(episode));
    const scheduler = new EpisodeScheduler(run, executor, budget, tracker, options);
    const stopped = await scheduler.playAll(pending, plan.jobs);

    const notRun = tracker.total - tracker.done;
    return {
      name: plan.name,
      folder: run.folder,
      scripted: listManifestAgents(request).every(({ scripted }) => scripted),
      episodes: tracker.total,
      resumed,
      statuses: tracker.statuses,
      errors: tracker.errors,
      left_out: listLeftOut(request),
      tokens: tracker.tokens,
      uncounted: tracker.uncounted,
      stepless: [...tracker.stepless].map(([agent, reason]) => ({ agent, reason })),
      not_run: notRun,
      // A queue also asks whether jobs that are under way can start, which may note a reason.
      stopped: plan.queue && notRun === 0 ? [] : stopped,
    };
  } finally {
    await executor.close?.();
  }
}

/** Decides whether an episode starts and whether it is tried again, and saves each attempt. */
class EpisodeScheduler {
  /** For each agent, the errors of its latest episodes, since the last that got a result. */
  private readonly recentFailures = new Map<string, string[]>();
  /** Why episodes were not started: by agent, or under "" when the budget stopped every agent. */
  private readonly stopReasons = new Map<string, StopReason>();

  constructor(
    private readonly run: Run,
    private readonly executor: Executor,
    private readonly budget: Budget,
    private readonly tracker: RunTracker,
    private readonly options: RunOptions,
  ) {}

  async playAll(episodes: PlannedEpisode[], jobs: number): Promise<StopReason[]> {
    const timer = setInterval(() => this.options.onProgress?.(this.tracker.progress()), 500);
    try {
      await inParallel(episodes, jobs, (episode) => this.play(episode));
    } finally {
      clearInterval(timer);
    }
    return [...this.stopReasons.values()];
  }

  private canStart(agent: string): boolean {
    const failures = this.recentFailures.get(agent) ?? [];
    if (this.budget.refusal) {
      this.stopReasons.set('', { cause: 'budget', message: this.budget.refusal });
    } else if (failures.length >= maxFailuresInARow) {
      const message = `${agent} was stopped after ${maxFailuresInARow} episodes in a row failed: ${failures.at(-1) ?? ''}`;
      this.stopReasons.set(agent, { cause: 'infrastructure', message });
    }
    return !this.stopReasons.has('') && !this.stopReasons.has(agent);
  }

  private async play(episode: PlannedEpisode): Promise<void> {
    const { agent } = episode.key;
    if (!this.canStart(agent)) return;
    const record = await this.playWithRetries(episode);
    if (!record) return;

    const error = record.error ?? '';
    if (record.over_budget) this.stopReasons.set('', { cause: 'budget', message: error });
    else if (record.oracle) this.recentFailures.delete(agent);
    else this.recentFailures.set(agent, [...(this.recentFailures.get(agent) ?? []), error]);

    this.tracker.finish(record);
    this.options.onEpisode?.(record, this.tracker.progress());
    if (record.oracle) await this.replayVariantOfOtherBuild(episode, record);
  }

  /**
   * Only an infrastructure error is tried again, which is a record with no oracle result. A second
   * chance after the agent's own failure would flatter the agent. Returns the last record, or
   * undefined if a queue withdrew the episode before any attempt.
   */
  private async playWithRetries(episode: PlannedEpisode): Promise<EpisodeRecord | undefined> {
    const { run, tracker } = this;
    const { key } = episode;
    const allowance = this.budget.openAllowance(episode);
    const canStart = () => this.canStart(key.agent);
    let previous = episode.previous;

    // Every attempt is saved, so that the tokens it spent are known after an interruption.
    async function save(files: EpisodeFiles): Promise<EpisodeRecord> {
      const { record } = files;
      record.failed_attempts = previous && [
        ...(previous.failed_attempts ?? []),
        { error: previous.error ?? '', tokens: previous.tokens },
      ];
      const folder = episodeFolder(run, key);
      if (!readRecord(run, key)?.oracle) await removeTree(folder);
      await saveEpisode(folder, files);
      allowance.countRecord(record);
      tracker.endAttempt(record);
      previous = record;
      return record;
    }

    try {
      let failed: EpisodeRecord | undefined;
      for (let attempt = 1; ; attempt++) {
        const record = await this.executor.attempt({
          ...episode,
          run,
          allowance,
          canStart,
          onActivity: (activity) => tracker.setActivity(key, attempt, activity),
          save,
        });
        if (!record) return failed;
        if (record.oracle || attempt === maxAttempts || !canStart()) return record;
        failed = record;
        await sleep(secondsToWait(attempt) * 1000, undefined, { signal: this.options.signal });
      }
    } finally {
      allowance.close();
    }
  }

  /**
   * A pair's variants must differ in one fact alone, but an image or a setup script can come out
   * differently each time it is built. So a variant that was played on another build is played
   * again. Its old folder is kept beside the new one, where no score reads it.
   */
  private async replayVariantOfOtherBuild(episode: PlannedEpisode, latest: EpisodeRecord) {
    const others = readOtherVariants(this.run, episode.key, episode.pair.variants);
    const outdated = others.find(({ build }) => build && build !== latest.build);
    if (!outdated) return;
    this.options.onNotice?.(
      `Playing ${episodeId(outdated)} again, since the build that it was played on is gone`,
    );
    this.tracker.reopen(outdated);

    const folder = episodeFolder(this.run, outdated);
    renameSync(folder, `${folder}.superseded-${Date.now()}`);
    // This record keeps the tokens counted until the new attempt replaces it.
    const previous: EpisodeRecord = {
      ...outdated,
      status: 'infrastructure-error',
      error: 'it was played on another build than the other variant',
      oracle: null,
    };
    await saveEpisode(folder, { record: previous, files: new Map() });
    await this.play({ ...episode, key: { ...episode.key, variant: outdated.variant }, previous });
  }
}

/** Plays episodes in this process. With `--queue`, queue-executor.ts takes its place. */
function localExecutor(
  dataset: Dataset,
  request: RunRequest,
  { plan, isBudgetSpent }: { plan: RunPlan; isBudgetSpent: boolean },
  options: RunOptions,
): Executor {
  const sandboxes = new Sandboxes(dataset, options);
  const factory = new AgentFactory(sandboxes.options);
  return {
    async prepare() {
      // Checking an agent costs a model request, which is wasted if no episode can start.
      if (!isBudgetSpent) await checkAgents(request, plan, sandboxes, factory);
      const pairs = await layOutPairs(request, sandboxes, plan.jobs);
      await removeAbandoned(pairs.map(({ sandbox }) => sandbox));
      return pairs;
    },
    attempt({ key, agent, pair, allowance, onActivity, save }) {
      const startedAt = Date.now();
      onActivity({ startedAt });
      return withScratch(async (logs) => {
        const files = await playEpisode(key, {
          agent,
          pair,
          sandboxes,
          factory,
          logs,
          allowance,
          onMeter: (usage) => onActivity({ startedAt, usage }),
        });
        return save(files);
      });
    },
  };
}

/** Removes the half-written episode folders of a killed run, which lie in AGENT/REPO/NAME. */
async function removeUnfinishedFolders(folder: string, depth = 3): Promise<void> {
  for (const name of readdirSync(folder)) {
    if (/^\..*\.tmp$/.test(name)) await removeTree(join(folder, name));
  }
  if (depth === 0) return;
  for (const name of listSubfolders(folder)) {
    await removeUnfinishedFolders(join(folder, name), depth - 1);
  }
}
