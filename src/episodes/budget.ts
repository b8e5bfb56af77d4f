import { EventEmitter, once } from 'node:events';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Allowance, Cost, Spending } from '../agents/gateway/usage-meter.js';
import { episodeId, type EpisodeKey } from '../dataset/runs.js';
import type { EpisodeRecord } from '../dataset/schemas/record.js';
import { spendingSchema } from '../dataset/schemas/run.js';
import { readStored } from '../dataset/stored.js';
import { toJson, writeAtomic } from '../platform/atomic.js';
import { spentOn, type PlannedEpisode } from './plan.js';

/** What any request is taken to cost until the first has been reported: the largest context. */
const unknownCost = 1_000_000;

const sum = (numbers: number[]): number => numbers.reduce((total, each) => total + each, 0);

/** One episode's side of the budget, over all of its attempts in this command. */
export interface EpisodeAllowance extends Allowance {
  /** Charges the requests that will never be reported, as when their worker was lost. */
  writeOff: () => void;
  /** Says that the next record holds this many tokens which an earlier command has counted. */
  adopt(tokens: number): void;
  /** Takes the record of an attempt once it is saved. */
  recorded(record: EpisodeRecord): void;
  /** Writes off what is in flight, and refuses further requests. */
  close: () => void;
}

/**
 * Counts the tokens of one command's episodes request by request, and keeps them within `limit`.
 *
 * Tokens that no record holds, such as those of an interrupted episode, are kept in the run's
 * spending.json. It is written before each request goes out, so a resume counts them after a kill.
 */
export class Budget {
  /** The tokens of this command's episodes, from this command and earlier ones. */
  spent = 0;
  private readonly file: string;
  /** By episode id: all of its tokens, and those that its record accounts for. */
  private readonly totals: Map<string, number>;
  private readonly inRecords = new Map<string, number>();
  private readonly inFlight = new Map<number, Cost & { id: string }>();
  private readonly changes = new EventEmitter().setMaxListeners(0);
  private tickets = 0;
  private largestRequest = 0;
  private hasUncounted = false;

  constructor(
    folder: string,
    slots: PlannedEpisode[],
    readonly limit = Infinity,
  ) {
    this.file = join(folder, 'spending.json');
    const hint = 'Delete it, and only the tokens in the records will count.';
    const stored = readStored(this.file, spendingSchema, hint);
    this.totals = new Map(Object.entries(stored?.episodes ?? {}));
    for (const { key, earlier } of slots) {
      const id = episodeId(key);
      this.inRecords.set(id, spentOn(earlier));
      this.totals.set(id, Math.max(this.spentOn(key), spentOn(earlier)));
      this.spent += this.spentOn(key);
    }
  }

  /** Why no further request may be made, if none may. */
  get refusal(): string | undefined {
    if (this.spent >= this.limit) return `the run has used its budget of ${this.limit} tokens`;
    if (this.hasUncounted && this.limit < Infinity) {
      return 'the budget cannot be kept: a provider gives no usage';
    }
    return undefined;
  }

  spentOn(key: EpisodeKey): number {
    return this.totals.get(episodeId(key)) ?? 0;
  }

  open({ key, earlier }: PlannedEpisode): EpisodeAllowance {
    const id = episodeId(key);
    let unrecorded = this.spentOn(key) - spentOn(earlier);
    let isClosed = false;
    const writeOff = () => {
      for (const [ticket, request] of this.inFlight) {
        if (request.id === id) this.settle(ticket, { tokens: request.likely, uncounted: false });
      }
    };
    return {
      ask: async (cost) => {
        while (!isClosed && !this.refusal && !this.hasRoom()) await once(this.changes, 'change');
        const refusal = this.refusal ?? (isClosed ? 'the episode has ended' : undefined);
        if (refusal) return { refusal };
        this.inFlight.set(++this.tickets, { ...cost, id });
        this.save();
        return { ticket: this.tickets };
      },
      report: (ticket, spending) => {
        this.largestRequest = Math.max(this.largestRequest, spending.tokens);
        this.settle(ticket, spending);
      },
      writeOff,
      adopt(tokens) {
        unrecorded = Math.max(0, unrecorded - tokens);
      },
      recorded: (record) => {
        writeOff();
        // The record can know of more than was reported, if its worker reported nothing.
        this.charge(id, Math.max(0, unrecorded + spentOn(record) - this.spentOn(key)));
        this.inRecords.set(id, spentOn(record));
        if (record.tokens?.uncounted) this.hasUncounted = true;
        this.save();
      },
      close: () => {
        isClosed = true;
        writeOff();
        this.changes.emit('change');
      },
    };
  }

  /** True if some of the budget is left even when every request in flight costs its most. */
  private hasRoom(): boolean {
    const least = this.largestRequest || unknownCost;
    const held = [...this.inFlight.values()].map(({ most }) => Math.max(most, least));
    return this.spent + sum(held) < this.limit;
  }

  private settle(ticket: number, { tokens, uncounted }: Spending): void {
    const request = this.inFlight.get(ticket);
    // A report can arrive after its request was written off.
    if (!request) return;
    this.inFlight.delete(ticket);
    if (uncounted) this.hasUncounted = true;
    this.charge(request.id, tokens);
    this.save();
  }

  private charge(id: string, tokens: number): void {
    this.totals.set(id, (this.totals.get(id) ?? 0) + tokens);
    this.spent += tokens;
    this.changes.emit('change');
  }

  private save(): void {
    const totals = new Map(this.totals);
    for (const { id, likely } of this.inFlight.values()) {
      totals.set(id, (totals.get(id) ?? 0) + likely);
    }
    const beyondRecords = [...totals].filter(
      ([id, total]) => total > (this.inRecords.get(id) ?? 0),
    );
    if (beyondRecords.length) {
      writeAtomic(this.file, toJson({ format: 1, episodes: Object.fromEntries(beyondRecords) }));
    } else rmSync(this.file, { force: true });
  }
}
