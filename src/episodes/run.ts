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
import { UsageMeter } from '../agents/gateway/usage-meter.js';
import type { Dataset } from '../dataset/dataset.js';
import type { Pair } from '../dataset/pair/pair.js';
import { episodeFolder, episodeId, readRecord, type Run } from '../dataset/runs.js';
import type { EpisodeRecord } from '../dataset/schemas/record.js';
import { isBasic, isFurther } from '../dataset/variants.js';
import { secondsToWait } from '../models/http.js';
import { listSubfolders, removeTree } from '../platform/file-tree.js';
import { withLock } from '../platform/lock.js';
import { awaitAll, inParallel } from '../platform/pool.js';
import type { DispatchOptions } from '../queue/worker-monitor.js';
import { removeAbandoned } from '../sandbox/clean.js';
import { Sandboxes } from '../sandbox/sandboxes.js';
import { withScratch } from '../sandbox/scratch.js';
import { Budget } from './budget.js';
import { playEpisode } from './episode.js';
import { catchPairError, checkAgents, layOutPair, maxAttempts, type Executor } from './executor.js';
import { writeManifest, type ManifestPair } from './manifest.js';
import {
  isExternal,
  isFinished,
  listLeftOut,
  makePlan,
  type PlannedEpisode,
  type RunPlan,
} from './plan.js';
import { countPlayers, openPlayerDesk, type PlayerCount, type PlayerDesk } from './players.js';
import { RunTracker, type RunCounts, type RunProgress } from './progress.js';
import { openQueueExecutor } from './queue-executor.js';
import { explainNoPairs, readRequest, type PlanOptions, type RunRequest } from './request.js';
import { readOtherVariants, saveEpisode, type EpisodeFiles } from './stored/folder.js';

export interface RunOptions extends PlanOptions, DispatchOptions {
  /** Once the run has used this many tokens, no further request reaches a provider. */
  budget?: number;
  /** Called for each external agent once its episodes wait, with the command that its players run. */
  onDesk?: (desk: { agent: string; command: string }) => void;
  onPlan?: (plan: RunPlan) => void;
  /** Called twice a second. */
  onProgress?: (progress: RunProgress) => void;
  onEpisode?: (record: EpisodeRecord, progress: RunProgress) => void;
}

export interface RunSummary extends RunCounts, Pick<RunPlan, 'name' | 'left_out'> {
  folder: string;
  /** Whether every agent is a scripted control. */
  scripted: boolean;
  /** Who has played the episodes of external agents. It is unset if the run has no such agent. */
  players?: PlayerCount[];
  /** Why the episodes in `not_run` were not run. */
  stopped: StopReason[];
}

interface StopReason {
  cause: 'budget' | 'infrastructure';
  message: string;
}

interface RunSession extends Omit<RunOptions, 'budget'> {
  jobs: number;
  run: Run;
  executor: Executor;
  budget: Budget;
  tracker: RunTracker;
}

/** An agent starts no more episodes after this many in a row ended as infrastructure errors. */
const maxFailuresInARow = 3;

/** Plays or resumes a run, in which each agent works on the chosen variants of each pair. */
export async function runEpisodes(dataset: Dataset, options: RunOptions): Promise<RunSummary> {
  const request = readRequest(dataset, options);
  const hint = 'Wait for that to finish. A new --name starts a run of its own.';
  const refuse = { name: `the run ${request.name}`, hint };
  return withLock(request.folder, () => executeRun(dataset, request, options), { refuse });
}

async function executeRun(dataset: Dataset, request: RunRequest, options: RunOptions) {
  const { plan, episodes } = makePlan(dataset, request, options);
  options.onPlan?.(plan);

  const isBudgetSpent = Boolean(new Budget(request.folder, episodes, options.budget).refusal);
  const executor =
    options.queue === undefined
      ? localExecutor(dataset, request, { plan, isBudgetSpent }, options)
      : await openQueueExecutor(dataset, request, options.queue, options);
  try {
    // A pair that cannot be prepared is left out, and the others still run.
    const prepared = await executor.prepare();
    const pairs = request.pairs.flatMap((pair) => prepared.get(pair) ?? []);
    if (!pairs.length) throw explainNoPairs(request.leftOut);
    const run = writeManifest(dataset, request, { pairs, seed: plan.seed });
    await removeUnfinishedFolders(run.folder);

    const ready = episodes.filter(({ pair }) => prepared.has(pair));
    const budget = new Budget(run.folder, ready, options.budget);
    const tracker = new RunTracker(plan, ready, budget);
    const pending = ready.filter((episode) => !isFinished(episode));
    const session = { ...options, jobs: plan.jobs, run, executor, budget, tracker };
    const stopped = await playEpisodes(pending, session);

    const counts = tracker.summarize();
    return {
      name: plan.name,
      folder: run.folder,
      scripted: request.agents.every(({ declared }) => !declared),
      ...counts,
      players: ready.some(isExternal) ? countPlayers(run, ready) : undefined,
      left_out: listLeftOut(request),
      // A queue calls `canStart` even for jobs that are under way. That can record a reason to stop
      // although every episode was played.
      stopped: plan.queue && counts.not_run === 0 ? [] : stopped,
    };
  } finally {
    await executor.close?.();
  }
}

/** Decides whether each episode starts and whether it is tried again, and saves each attempt. */
async function playEpisodes(
  episodes: PlannedEpisode[],
  session: RunSession,
): Promise<StopReason[]> {
  const { run, executor, budget, tracker, signal } = session;
  /** For each agent, the errors of its latest episodes, since the last that got a result. */
  const recentFailures = new Map<string, string[]>();
  /** Why episodes were not started: by agent, or under "" when the budget stopped every agent. */
  const stopReasons = new Map<string, StopReason>();

  /** The pairs of which the user has been told that their variants were played on several builds. */
  const mixedPairs = new Set<string>();
  const failure = new AbortController();

  function canStart(agent: string): boolean {
    const failures = recentFailures.get(agent) ?? [];
    if (budget.refusal) {
      stopReasons.set('', { cause: 'budget', message: budget.refusal });
    } else if (failures.length >= maxFailuresInARow) {
      const message = `${agent} was stopped after ${maxFailuresInARow} episodes in a row failed: ${failures.at(-1) ?? ''}`;
      stopReasons.set(agent, { cause: 'infrastructure', message });
    }
    return !stopReasons.has('') && !stopReasons.has(agent);
  }

  async function play(episode: PlannedEpisode): Promise<void> {
    const { agent } = episode.key;
    if (!canStart(agent)) return;
    const record = await playWithRetries(episode);
    if (!record) return;

    // A record lacks an oracle result only after an infrastructure error.
    const error = record.error ?? '';
    if (record.over_budget) stopReasons.set('', { cause: 'budget', message: error });
    else if (record.oracle) recentFailures.delete(agent);
    else recentFailures.set(agent, [...(recentFailures.get(agent) ?? []), error]);

    tracker.finish(record);
    session.onEpisode?.(record, tracker.progress());
    if (record.oracle) await replayVariantOfOtherBuild(episode, record);
  }

  /**
   * Only an infrastructure error, whose record has no oracle result, is tried again. A second
   * chance after the agent's own failure would flatter the agent. Returns the last record, or
   * undefined if the episode was withdrawn before any attempt.
   */
  async function playWithRetries(episode: PlannedEpisode): Promise<EpisodeRecord | undefined> {
    const { key } = episode;
    const allowance = budget.openAllowance(episode);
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
        const record = await executor.attempt({
          ...episode,
          run,
          allowance,
          canStart: () => canStart(key.agent),
          withdrawn: failure.signal,
          onActivity: (activity) => tracker.setActivity(key, attempt, activity),
          save,
        });
        if (!record) return failed;
        if (record.oracle || attempt === maxAttempts || !canStart(key.agent)) return record;
        failed = record;
        await sleep(secondsToWait(attempt) * 1000, undefined, { signal });
      }
    } finally {
      allowance.close();
    }
  }

  /**
   * A pair's variants must differ in one fact alone, but an image or a setup script can come out
   * differently each time it is built. So a variant that was played on another build is played
   * again. Its old folder is kept beside the new one, where no score reads it. Only chosen variants
   * are played again, and E+ and E− never for the sake of a further variant.
   */
  async function replayVariantOfOtherBuild(episode: PlannedEpisode, latest: EpisodeRecord) {
    const others = readOtherVariants(run, episode.key).filter(
      ({ build }) => build && build !== latest.build,
    );
    const outdated = others.find(
      ({ variant }) =>
        episode.variants.includes(variant) && (isBasic(latest.variant) || isFurther(variant)),
    );
    if (!outdated) {
      const message = `Some variants of ${latest.pair} were played on an earlier build, and are kept. A new --name plays them all on one`;
      if (others.length && !mixedPairs.has(latest.pair)) session.onNotice?.(message);
      if (others.length) mixedPairs.add(latest.pair);
      return;
    }
    const id = outdated.player ? `an episode of ${outdated.player.name}` : episodeId(outdated);
    session.onNotice?.(`Playing ${id} again, since the build that it was played on is gone`);
    tracker.reopen(outdated);

    const folder = episodeFolder(run, outdated);
    renameSync(folder, `${folder}.superseded-${Date.now()}`);
    // This record keeps the tokens counted until the new attempt replaces it.
    const previous: EpisodeRecord = {
      ...outdated,
      status: 'infrastructure-error',
      error: 'it was played on another build than the other variant',
      oracle: null,
    };
    await saveEpisode(folder, { record: previous, files: new Map() });
    await play({ ...episode, key: { ...episode.key, variant: outdated.variant }, previous });
  }

  const timer = setInterval(() => session.onProgress?.(tracker.progress()), 500);
  const playAll = (some: PlannedEpisode[], jobs: number) =>
    inParallel(some, jobs, (episode) =>
      play(episode).catch((error: unknown) => {
        failure.abort();
        throw error;
      }),
    );
  const own = episodes.filter((episode) => !isExternal(episode));
  // An episode that waits for a player takes no job, and each player must be able to pick from all.
  await awaitAll([
    playAll(episodes.filter(isExternal), Infinity),
    playAll(own, session.jobs),
  ]).finally(() => clearInterval(timer));
  return [...stopReasons.values()];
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
  const desks = new Map<string, PlayerDesk>();
  return {
    async prepare() {
      // Checking an agent costs a model request, which is wasted if no episode can start.
      if (!isBudgetSpent) await checkAgents(request, plan, sandboxes, factory);
      const prepared = new Map<Pair, ManifestPair>();
      await inParallel(request.pairs, plan.jobs, async (pair) => {
        const result = await catchPairError(
          layOutPair(pair, request.listVariants(pair), sandboxes),
        );
        if (result instanceof Error) request.leftOut.set(pair.id, result);
        else prepared.set(pair, result);
      });
      await removeAbandoned([...prepared.values()].map(({ sandbox }) => sandbox));
      for (const { name, declared } of prepared.size ? request.agents : []) {
        if (
          !declared ||
          !plan.agents.some((each) => each.name === name && each.desk && each.to_run)
        )
          continue;
        const run = { folder: request.folder, seed: plan.seed };
        const desk = await openPlayerDesk(dataset, run, declared, options);
        desks.set(name, desk);
        if (options.onDesk) options.onDesk({ agent: name, command: desk.command });
        else options.onNotice?.(`The players of ${name} start with \`${desk.command} --help\``);
      }
      return prepared;
    },
    async attempt({ key, agent, pair, variants, allowance, withdrawn, onActivity, save }) {
      const episode = { agent, pair, sandboxes, factory, allowance };
      const desk = desks.get(agent.name);
      if (desk) {
        const files = await desk.offer(
          { key, pair, variants },
          {
            withdrawn,
            onPlayer: (player) =>
              onActivity(player ? { startedAt: Date.now(), player } : undefined),
            play: (player) => withScratch((logs) => playEpisode(key, { ...episode, logs, player })),
          },
        );
        return files && save({ ...files, logs: undefined });
      }
      const startedAt = Date.now();
      onActivity({ startedAt });
      const onMeter = (usage?: UsageMeter) => onActivity({ startedAt, usage });
      return withScratch(async (logs) =>
        save(await playEpisode(key, { ...episode, onMeter, logs })),
      );
    },
    async close() {
      for (const desk of desks.values()) await desk.close();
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
