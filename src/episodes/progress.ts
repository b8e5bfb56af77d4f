import type { UsageMeter } from '../agents/gateway/usage-meter.js';
import { findAgentPrice } from '../agents/price.js';
import { episodeId, type EpisodeKey } from '../dataset/runs.js';
import type { EpisodeRecord, Tokens } from '../dataset/schemas/record.js';
import { addUpCost, priceUsage, type MoneyCost } from '../models/cost.js';
import { memo } from '../platform/cache.js';
import { groupBy, union } from '../platform/collections.js';
import { mean, sum } from '../stats/summary.js';
import { countTokens, listRecordedTokens, type Budget } from './budget.js';
import { isFinished, unpricedAgent, type PlannedEpisode, type RunPlan } from './plan.js';

export interface RunProgress {
  done: number;
  total: number;
  statuses: Record<EpisodeRecord['status'], number>;
  /** Input and output together, including failed attempts and episodes that are under way. */
  tokens: number;
  /** How often outside players have abandoned an episode during this command. */
  abandoned?: number;
  elapsed_seconds: number;
  /** Null until there is something to estimate from. */
  remaining_seconds: number | null;
  running: {
    episode: string;
    seconds: number;
    attempt: number;
    requests?: number;
    tokens: number;
    fault?: string;
    worker?: string;
    player?: string;
  }[];
}

/** The part of a run's summary that counts its episodes. */
export interface RunCounts extends Pick<RunPlan, 'episodes' | 'resumed'> {
  statuses: RunProgress['statuses'];
  /** The episodes whose status is not `completed`. */
  errors: { episode: string; status: EpisodeRecord['status']; error: string }[];
  /** Null if nothing was counted and some agent is unmetered. */
  tokens: number | null;
  /** The real agents that use no gateway, so that their tokens are unknown and not in `tokens`. */
  unmetered: string[];
  /** How many model answers gave no usage, and so are not in `tokens`. */
  uncounted: number;
  /** What all of the episodes have cost, including earlier commands. Null for scripted controls. */
  cost: MoneyCost | null;
  /** The agents whose commands went unrecorded in an episode that this command played. */
  stepless: { agent: string; reason: string }[];
  /** How many episodes were not started, or were cut short by the budget. */
  not_run: number;
}

/** What an executor knows of an attempt that is under way. */
export interface EpisodeActivity {
  startedAt: number;
  worker?: string;
  player?: string;
  usage?: Partial<Pick<UsageMeter, 'tokens' | 'fault'>>;
}

type RunningEpisode = EpisodeActivity & { key: EpisodeKey; attempt: number };

const secondsSince = (time: number): number => (Date.now() - time) / 1000;

/** Counts a run's episodes as it goes. The counts follow from the records, and are never stored. */
export class RunTracker {
  private readonly startedAt = Date.now();
  /** How each finished episode ended. This map and the next two are keyed by the episode's id. */
  private readonly finished = new Map<string, Pick<EpisodeRecord, 'status' | 'error'>>();
  private readonly running = new Map<string, RunningEpisode>();
  /** The tokens that each episode had spent before this command played it. */
  private readonly spentBefore = new Map<string, number>();
  /** For each agent, how many episodes are left, and how long each that this command played took. */
  private readonly paces = new Map<string, { left: number; seconds: number[] }>();
  private readonly resumed: number;
  private readonly stepless = new Map<string, string>();
  /** The tokens of each episode's attempts, by its id. */
  private readonly recorded = new Map<string, Tokens[]>();
  private uncounted = 0;
  private abandoned = 0;

  constructor(
    private readonly plan: RunPlan,
    private readonly episodes: PlannedEpisode[],
    private readonly budget: Budget,
  ) {
    for (const episode of episodes) {
      const { key, previous } = episode;
      this.spentBefore.set(episodeId(key), budget.getSpent(key));
      this.recorded.set(episodeId(key), listRecordedTokens(previous));
      if (previous && isFinished(episode)) this.finished.set(episodeId(key), previous);
      else this.getPace(key.agent).left++;
    }
    this.resumed = this.finished.size;
  }

  setActivity(key: EpisodeKey, attempt: number, activity: EpisodeActivity | undefined): void {
    if (!activity && this.running.get(episodeId(key))?.player) this.abandoned++;
    if (activity) this.running.set(episodeId(key), { ...activity, key, attempt });
    else this.running.delete(episodeId(key));
  }

  endAttempt(record: EpisodeRecord): void {
    this.running.delete(episodeId(record));
    this.recorded.set(episodeId(record), listRecordedTokens(record));
    this.uncounted += record.tokens?.uncounted ?? 0;
  }

  /** Counts an episode after its last attempt. One that the budget cut short is still to be played. */
  finish(record: EpisodeRecord): void {
    const { agent, status, error, time } = record;
    if (record.over_budget) return;
    this.finished.set(episodeId(record), { status, error });
    if (record.oracle && record.steps_observed === false) {
      this.stepless.set(agent, record.gaps?.[0] ?? 'its log has no step');
    }
    this.getPace(agent).left--;
    this.getPace(agent).seconds.push(time.total_seconds);
  }

  /** Takes back a finished episode that is to be played again. */
  reopen(key: EpisodeKey): void {
    this.finished.delete(episodeId(key));
    this.spentBefore.set(episodeId(key), this.budget.getSpent(key));
    this.getPace(key.agent).left++;
  }

  summarize(): RunCounts {
    const { done, total, statuses, tokens } = this.progress();
    const unmetered = union(
      this.episodes.flatMap(({ agent: { name, declared } }) =>
        declared && !declared.provider ? name : [],
      ),
    );
    return {
      episodes: total,
      resumed: this.resumed,
      statuses,
      errors: [...this.finished].flatMap(([episode, { status, error }]) =>
        error === null ? [] : [{ episode, status, error }],
      ),
      tokens: tokens || (unmetered.length ? null : 0),
      unmetered,
      uncounted: this.uncounted,
      cost: this.addUpCost(),
      stepless: [...this.stepless].map(([agent, reason]) => ({ agent, reason })),
      not_run: total - done,
    };
  }

  progress(): RunProgress {
    const statuses = { completed: 0, timeout: 0, 'agent-error': 0, 'infrastructure-error': 0 };
    for (const { status } of this.finished.values()) statuses[status]++;
    let tokens = this.budget.spent;
    // A worker's progress can hold tokens that it has not reported to the budget.
    for (const [id, { key, usage }] of this.running) {
      const reported = this.budget.getSpent(key) - (this.spentBefore.get(id) ?? 0);
      tokens += Math.max(0, countTokens(usage?.tokens) - reported);
    }
    return {
      done: this.finished.size,
      total: this.episodes.length,
      statuses,
      tokens,
      abandoned: this.abandoned || undefined,
      elapsed_seconds: secondsSince(this.startedAt),
      remaining_seconds: this.estimateRemainingSeconds(),
      running: [...this.running].map(
        ([episode, { startedAt, attempt, usage, worker, player }]) => ({
          episode,
          seconds: secondsSince(startedAt),
          attempt,
          requests: usage?.tokens?.requests,
          tokens: countTokens(usage?.tokens),
          fault: usage?.fault,
          worker,
          player,
        }),
      ),
    };
  }

  private addUpCost(): MoneyCost | null {
    const byAgent = groupBy(this.episodes, ({ agent }) => agent);
    const parts = [...byAgent].flatMap(([{ name, declared }, episodes]) => {
      if (!declared) return [];
      if (!declared.provider) return unpricedAgent(declared);
      const usage = episodes.flatMap(({ key }) => this.recorded.get(episodeId(key)) ?? []);
      const spent = sum(episodes.map(({ key }) => this.budget.getSpent(key)));
      return priceUsage(name, findAgentPrice(declared), usage, spent - sum(usage.map(countTokens)));
    });
    return addUpCost(parts, ['the preflight']);
  }

  private estimateRemainingSeconds(): number | null {
    let seconds = 0;
    for (const { name, estimate, desk } of this.plan.agents) {
      const pace = this.getPace(name);
      if (pace.left === 0) continue;
      if (desk) return null;
      const perEpisode = mean(pace.seconds) ?? estimate?.seconds;
      if (perEpisode === undefined) return null;
      seconds += pace.left * perEpisode;
      for (const { key, startedAt } of this.running.values()) {
        if (key.agent === name) seconds -= Math.min(perEpisode, secondsSince(startedAt));
      }
    }
    const parallelism = this.plan.queue ? this.running.size : this.plan.jobs;
    if (parallelism === 0) return null;
    const left = this.episodes.length - this.finished.size;
    return Math.max(0, seconds) / Math.min(parallelism, left || 1);
  }

  private getPace(agent: string) {
    return memo(this.paces, agent, () => ({ left: 0, seconds: [] }));
  }
}
