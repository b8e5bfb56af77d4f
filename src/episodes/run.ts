import { basename } from 'node:path';
import type { Dataset } from '../dataset/dataset.js';
import type { Pair } from '../dataset/pair.js';
import { episodeId, type Run } from '../dataset/runs.js';
import type { EpisodeRecord } from '../dataset/schemas/record.js';
import { withLock } from '../platform/lock.js';
import { inParallel } from '../platform/pool.js';
import type { DispatchOptions } from '../queue/dispatcher.js';
import { Budget } from './budget.js';
import { here } from './here.js';
import { beginRun } from './manifest.js';
import { onQueue } from './on-queue.js';
import { readOtherVariant, setAsideEpisode } from './one-build.js';
import { isFinished, leftOutOf, makePlan, type RunPlan, type Slot } from './plan.js';
import { Tally, type RunProgress } from './progress.js';
import { agentsOf, readRequest, type Request, type Wanted } from './request.js';
import { removeDrafts } from './saving.js';
import type { Venue } from './venue.js';

export interface RunOptions extends Wanted, DispatchOptions {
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
  request: Request;
  venue: Venue;
  tally: Tally;
  jobs: number;
}

async function playAll(slots: Slot[], bench: Bench, { onEpisode, onNotice }: RunOptions) {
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

  async function play(slot: Slot): Promise<void> {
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
  venue: Venue,
  dataset: Dataset,
  { request, plan, slots: asked }: ReturnType<typeof makePlan> & { request: Request },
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
  const tally = new Tally(plan, slots, new Budget(run.folder, slots, options.budget));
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
        ? here(dataset, request, planned.plan, { ...options, isSpent })
        : await onQueue(dataset, request, { ...options, queue });
    return runAt(venue, dataset, { ...planned, request }, options).finally(() => venue.close?.());
  }
  const hint = 'Wait for that to finish. A new --name starts a run of its own.';
  const refuse = { name: `the run ${basename(request.folder)}`, hint };
  return withLock(request.folder, run, { refuse });
}
