import { EventEmitter, once } from 'node:events';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Allowance, Cost, Spending } from '../agents/gateway/usage-meter.js';
import { episodeId, type EpisodeKey } from '../dataset/runs.js';
import type { EpisodeRecord, Tokens } from '../dataset/schemas/record.js';
import { spendingSchema } from '../dataset/schemas/run.js';
import { readStored } from '../dataset/stored.js';
import { toJson, writeAtomic } from '../platform/atomic.js';

/** Until the first request is reported, each is assumed to fill the largest context there is. */
const unknownRequestTokens = 1_000_000;

type RecordedTokens = Pick<EpisodeRecord, 'tokens' | 'failed_attempts'>;

interface BudgetedEpisode {
  key: EpisodeKey;
  /** The record that is already saved for the episode. */
  previous?: RecordedTokens;
}

/** One episode's access to the budget, over all of its attempts in this command. */
export interface EpisodeAllowance extends Allowance {
  /** False if the run has no budget, so that tokens are only counted. */
  isLimited: boolean;
  /** Charges the likely cost of requests that will never be reported, as when a worker is lost. */
  chargeOpenRequests(): void;
  /** Says that the next record holds this many tokens which an earlier command has counted. */
  adopt(tokens: number): void;
  /** Call this with each attempt's record once it is saved. */
  countRecord(record: EpisodeRecord): void;
  /** Charges the open requests, and refuses further ones. */
  close(): void;
}

export const countTokens = (tokens: Tokens | null | undefined): number =>
  tokens ? tokens.input + tokens.output : 0;

/** Lists a record's tokens together with those of its failed attempts. */
export function listRecordedTokens(record: RecordedTokens | undefined): Tokens[] {
  const attempts = record ? [record, ...(record.failed_attempts ?? [])] : [];
  return attempts.flatMap(({ tokens }) => tokens ?? []);
}

const countRecordedTokens = (record: RecordedTokens | undefined): number =>
  listRecordedTokens(record).reduce((sum, tokens) => sum + countTokens(tokens), 0);

/**
 * Counts the tokens of one command's episodes request by request, and keeps them within `limit`.
 *
 * Tokens that no record holds, such as those of an interrupted episode, are kept in the run's
 * spending.json. That file is written before each request goes out, so it survives a kill.
 */
export class Budget {
  /** The tokens of this command's episodes, including what earlier commands spent on them. */
  spent = 0;
  private readonly file: string;
  /** All tokens of each episode, by its id. */
  private readonly totals: Map<string, number>;
  /** The part of each total that the episode's record accounts for. */
  private readonly recorded = new Map<string, number>();
  /** The requests that were allowed and are not yet reported, by their ticket numbers. */
  private readonly openRequests = new Map<number, Cost & { id: string }>();
  private readonly events = new EventEmitter().setMaxListeners(0);
  private lastTicket = 0;
  private largestRequest = 0;
  private hasUncounted = false;

  constructor(
    folder: string,
    episodes: BudgetedEpisode[],
    private readonly limit = Infinity,
  ) {
    this.file = join(folder, 'spending.json');
    const hint = 'Delete it, and only the tokens in the records will count.';
    const stored = readStored(this.file, spendingSchema, hint);
    this.totals = new Map(Object.entries(stored?.episodes ?? {}));
    for (const { key, previous } of episodes) {
      const recorded = countRecordedTokens(previous);
      const total = Math.max(this.getSpent(key), recorded);
      this.recorded.set(episodeId(key), recorded);
      this.totals.set(episodeId(key), total);
      this.spent += total;
    }
  }

  /** Why no further request may be made, or undefined while requests may. */
  get refusal(): string | undefined {
    if (this.spent >= this.limit) return `the run has used its budget of ${this.limit} tokens`;
    if (this.hasUncounted && this.limit < Infinity) {
      return 'the budget cannot be kept: a provider gives no usage';
    }
    return undefined;
  }

  getSpent(key: EpisodeKey): number {
    return this.totals.get(episodeId(key)) ?? 0;
  }

  openAllowance({ key, previous }: BudgetedEpisode): EpisodeAllowance {
    const id = episodeId(key);
    let unrecorded = this.getSpent(key) - countRecordedTokens(previous);
    let isClosed = false;
    return {
      isLimited: this.limit < Infinity,
      ask: async (cost) => {
        while (!isClosed && !this.refusal && !this.hasRoom()) await once(this.events, 'change');
        const refusal = this.refusal ?? (isClosed ? 'the episode has ended' : undefined);
        if (refusal) return { refusal };
        const ticket = ++this.lastTicket;
        this.openRequests.set(ticket, { ...cost, id });
        this.save();
        return { ticket };
      },
      report: (ticket, spending) => {
        this.largestRequest = Math.max(this.largestRequest, spending.tokens);
        this.closeRequest(ticket, spending);
      },
      chargeOpenRequests: () => this.chargeOpenRequests(id),
      adopt: (tokens) => {
        unrecorded = Math.max(0, unrecorded - tokens);
      },
      countRecord: (record) => {
        this.chargeOpenRequests(id);
        // A record holds more than was reported if its worker could not reach this command.
        const recorded = countRecordedTokens(record);
        this.charge(id, Math.max(0, unrecorded + recorded - this.getSpent(key)));
        this.recorded.set(id, recorded);
        if (record.tokens?.uncounted) this.hasUncounted = true;
        this.save();
      },
      close: () => {
        isClosed = true;
        this.chargeOpenRequests(id);
        this.events.emit('change');
      },
    };
  }

  /** True if some of the budget is left even when every open request costs the most that it can. */
  private hasRoom(): boolean {
    const typical = this.largestRequest || unknownRequestTokens;
    let reserved = 0;
    for (const { most } of this.openRequests.values()) reserved += Math.max(most, typical);
    return this.spent + reserved < this.limit;
  }

  private chargeOpenRequests(id: string): void {
    for (const [ticket, request] of this.openRequests) {
      if (request.id === id)
        this.closeRequest(ticket, { tokens: request.likely, uncounted: false });
    }
  }

  private closeRequest(ticket: number, { tokens, uncounted }: Spending): void {
    const request = this.openRequests.get(ticket);
    // A report can arrive after its request was charged at the likely cost.
    if (!request) return;
    this.openRequests.delete(ticket);
    if (uncounted) this.hasUncounted = true;
    this.charge(request.id, tokens);
    this.save();
  }

  private charge(id: string, tokens: number): void {
    this.totals.set(id, (this.totals.get(id) ?? 0) + tokens);
    this.spent += tokens;
    this.events.emit('change');
  }

  private save(): void {
    const totals = new Map(this.totals);
    for (const { id, likely } of this.openRequests.values()) {
      totals.set(id, (totals.get(id) ?? 0) + likely);
    }
    const unrecorded = [...totals].filter(([id, total]) => total > (this.recorded.get(id) ?? 0));
    if (unrecorded.length) {
      writeAtomic(this.file, toJson({ format: 1, episodes: Object.fromEntries(unrecorded) }));
    } else {
      rmSync(this.file, { force: true });
    }
  }
}
