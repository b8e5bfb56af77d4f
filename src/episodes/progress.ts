import type { UsageMeter } from '../agents/gateway/usage-meter.js';
import { episodeId, type EpisodeKey } from '../dataset/runs.js';
import type { EpisodeRecord } from '../dataset/schemas/record.js';
import type { Budget } from './budget.js';
import { countTokens, isFinished, type PlannedEpisode, type RunPlan } from './plan.js';

export interface RunProgress {
  done: number;
  total: number;
  statuses: Record<EpisodeRecord['status'], number>;
  /** Input and output together, those of failed attempts and of episodes under way included. */
  tokens: number;
  elapsed_seconds: number;
  /** Null until there is something to go by. */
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

export interface RunningEpisode {
  key: EpisodeKey;
  began: number;
  attempt: number;
  worker?: string;
  ledger?: Partial<Pick<UsageMeter, 'tokens' | 'fault'>>;
}

const since = (time: number): number => (Date.now() - time) / 1000;

/** The counts of a run as it goes. They are derived from its records, and never stored. */
export class RunTracker {
  readonly statuses = { completed: 0, timeout: 0, 'agent-error': 0, 'infrastructure-error': 0 };
  errors: { episode: string; status: EpisodeRecord['status']; error: string }[] = [];
  /** The agents that reported no steps in some episode of this command, and why. */
  readonly stepless = new Map<string, string>();
  readonly underWay = new Set<RunningEpisode>();
  readonly total: number;
  done = 0;
  /** Answers of this command's episodes that gave no usage. */
  uncounted = 0;
  private readonly began = Date.now();
  private readonly agents;
  private readonly spentBefore = new Map<string, number>();

  constructor(
    private readonly plan: RunPlan,
    slots: PlannedEpisode[],
    readonly budget: Budget,
  ) {
    this.total = slots.length;
    this.agents = new Map(
      plan.agents.map(({ name, estimate }) => [name, { left: 0, timed: 0, seconds: 0, estimate }]),
    );
    for (const slot of slots) {
      this.spentBefore.set(episodeId(slot.key), budget.spentOn(slot.key));
      const agent = this.agents.get(slot.key.agent);
      if (slot.earlier && isFinished(slot)) this.count(slot.key, slot.earlier);
      else if (agent) agent.left++;
    }
  }

  get tokens(): number {
    // A worker tells its progress, but need not report each request to a budget that has no limit.
    return [...this.underWay].reduce((sum, { key, ledger }) => {
      const reported = this.budget.spentOn(key) - (this.spentBefore.get(episodeId(key)) ?? 0);
      return sum + Math.max(0, countTokens(ledger?.tokens) - reported);
    }, this.budget.spent);
  }

  finish(episode: RunningEpisode, record: EpisodeRecord): void {
    // It is still to be played, like one that never started.
    if (record.over_budget) return;
    this.count(episode.key, record);
    const [gap = 'its log has no step'] = record.gaps ?? [];
    if (record.oracle && record.steps_observed === false) this.stepless.set(record.agent, gap);
    const agent = this.agents.get(episode.key.agent);
    if (!agent) return;
    agent.left--;
    agent.timed++;
    agent.seconds += since(episode.began);
  }

  /** Takes back a finished episode, which is to be played again. */
  reopen(record: EpisodeRecord): void {
    const id = episodeId(record);
    this.done--;
    this.statuses[record.status]--;
    this.errors = this.errors.filter(({ episode }) => episode !== id);
    this.spentBefore.set(id, this.budget.spentOn(record));
    const agent = this.agents.get(record.agent);
    if (agent) agent.left++;
  }

  progress(): RunProgress {
    const { done, total, statuses, tokens } = this;
    const running = [...this.underWay].map(({ key, began, attempt, ledger, worker }) => ({
      episode: episodeId(key),
      seconds: since(began),
      attempt,
      requests: ledger?.tokens?.requests,
      tokens: countTokens(ledger?.tokens),
      fault: ledger?.fault,
      worker,
    }));
    const time = { elapsed_seconds: since(this.began), remaining_seconds: this.remaining() };
    return { done, total, statuses: { ...statuses }, tokens, ...time, running };
  }

  private remaining(): number | null {
    let work = 0;
    for (const [name, { left, timed, seconds, estimate }] of this.agents) {
      const each = timed ? seconds / timed : estimate?.seconds;
      if (!left) continue;
      if (each === undefined) return null;
      work += left * each;
      for (const { key, began } of this.underWay) {
        if (key.agent === name) work -= Math.min(each, since(began));
      }
    }
    const lanes = this.plan.queue ? this.underWay.size : this.plan.jobs;
    if (!lanes) return null;
    return Math.max(0, work) / Math.min(lanes, this.total - this.done || 1);
  }

  private count(key: EpisodeKey, { status, error }: Pick<EpisodeRecord, 'status' | 'error'>): void {
    this.done++;
    this.statuses[status]++;
    if (error !== null) this.errors.push({ episode: episodeId(key), status, error });
  }
}
