import type { UsageMeter } from '../agents/gateway/usage-meter.js';
import { episodeId, type EpisodeKey } from '../dataset/runs.js';
import type { EpisodeRecord } from '../dataset/schemas/record.js';
import { countTokens, type Budget } from './budget.js';
import { isFinished, type PlannedEpisode, type RunPlan } from './plan.js';

export interface RunProgress {
  done: number;
  total: number;
  statuses: Record<EpisodeRecord['status'], number>;
  /** Input and output together, including failed attempts and episodes that are under way. */
  tokens: number;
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
  }[];
}

export interface EpisodeError {
  episode: string;
  status: EpisodeRecord['status'];
  error: string;
}

/** What an executor knows of an attempt that is under way. */
export interface EpisodeActivity {
  startedAt: number;
  worker?: string;
  usage?: Partial<Pick<UsageMeter, 'tokens' | 'fault'>>;
}

/** What is known of one agent's speed in this command. */
interface AgentPace {
  episodesLeft: number;
  episodesPlayed: number;
  secondsPlayed: number;
  estimatedSeconds?: number;
}

const secondsSince = (time: number): number => (Date.now() - time) / 1000;

/** Counts a run's episodes as it goes. The counts follow from the records, and are never stored. */
export class RunTracker {
  readonly total: number;
  done = 0;
  readonly statuses = { completed: 0, timeout: 0, 'agent-error': 0, 'infrastructure-error': 0 };
  errors: EpisodeError[] = [];
  /** How many model answers in this command gave no usage. */
  uncounted = 0;
  /** The agents that reported no steps in some episode of this command, with the reason. */
  readonly stepless = new Map<string, string>();

  private readonly startedAt = Date.now();
  private readonly running = new Map<
    string,
    EpisodeActivity & { key: EpisodeKey; attempt: number }
  >();
  private readonly paces = new Map<string, AgentPace>();
  /** The tokens that each episode had spent before this command played it. */
  private readonly spentBefore = new Map<string, number>();

  constructor(
    private readonly plan: RunPlan,
    episodes: PlannedEpisode[],
    private readonly budget: Budget,
  ) {
    this.total = episodes.length;
    for (const { name, estimate } of plan.agents) {
      const pace = { episodesLeft: 0, episodesPlayed: 0, secondsPlayed: 0 };
      this.paces.set(name, { ...pace, estimatedSeconds: estimate?.seconds });
    }
    for (const episode of episodes) {
      const { key, previous } = episode;
      this.spentBefore.set(episodeId(key), budget.getSpent(key));
      if (previous && isFinished(episode)) this.countDone(key, previous);
      else this.getPace(key).episodesLeft++;
    }
  }

  get tokens(): number {
    let tokens = this.budget.spent;
    // A worker's progress can hold tokens that it has not reported to the budget.
    for (const [id, { key, usage }] of this.running) {
      const reported = this.budget.getSpent(key) - (this.spentBefore.get(id) ?? 0);
      tokens += Math.max(0, countTokens(usage?.tokens) - reported);
    }
    return tokens;
  }

  setActivity(key: EpisodeKey, attempt: number, activity: EpisodeActivity | undefined): void {
    if (activity) this.running.set(episodeId(key), { ...activity, key, attempt });
    else this.running.delete(episodeId(key));
  }

  endAttempt(record: EpisodeRecord): void {
    this.running.delete(episodeId(record));
    this.uncounted += record.tokens?.uncounted ?? 0;
  }

  /** Counts an episode after its last attempt. One that the budget cut short is still to be played. */
  finish(record: EpisodeRecord): void {
    if (record.over_budget) return;
    this.countDone(record, record);
    if (record.oracle && record.steps_observed === false) {
      this.stepless.set(record.agent, record.gaps?.[0] ?? 'its log has no step');
    }
    const pace = this.getPace(record);
    pace.episodesLeft--;
    pace.episodesPlayed++;
    pace.secondsPlayed += record.time.total_seconds;
  }

  /** Takes back a finished episode that is to be played again. */
  reopen(record: EpisodeRecord): void {
    const id = episodeId(record);
    this.done--;
    this.statuses[record.status]--;
    this.errors = this.errors.filter(({ episode }) => episode !== id);
    this.spentBefore.set(id, this.budget.getSpent(record));
    this.getPace(record).episodesLeft++;
  }

  progress(): RunProgress {
    return {
      done: this.done,
      total: this.total,
      statuses: { ...this.statuses },
      tokens: this.tokens,
      elapsed_seconds: secondsSince(this.startedAt),
      remaining_seconds: this.estimateRemainingSeconds(),
      running: [...this.running].map(([episode, { startedAt, attempt, usage, worker }]) => ({
        episode,
        seconds: secondsSince(startedAt),
        attempt,
        requests: usage?.tokens?.requests,
        tokens: countTokens(usage?.tokens),
        fault: usage?.fault,
        worker,
      })),
    };
  }

  private estimateRemainingSeconds(): number | null {
    let seconds = 0;
    for (const [agent, pace] of this.paces) {
      if (pace.episodesLeft === 0) continue;
      const perEpisode = pace.episodesPlayed
        ? pace.secondsPlayed / pace.episodesPlayed
        : pace.estimatedSeconds;
      if (perEpisode === undefined) return null;
      seconds += pace.episodesLeft * perEpisode;
      for (const { key, startedAt } of this.running.values()) {
        if (key.agent === agent) seconds -= Math.min(perEpisode, secondsSince(startedAt));
      }
    }
    const parallelism = this.plan.queue ? this.running.size : this.plan.jobs;
    if (parallelism === 0) return null;
    return Math.max(0, seconds) / Math.min(parallelism, this.total - this.done || 1);
  }

  private getPace({ agent }: EpisodeKey): AgentPace {
    return this.paces.get(agent) as AgentPace;
  }

  private countDone(key: EpisodeKey, { status, error }: Pick<EpisodeRecord, 'status' | 'error'>) {
    this.done++;
    this.statuses[status]++;
    if (error !== null) this.errors.push({ episode: episodeId(key), status, error });
  }
}
