import { EventEmitter, once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Tokens } from '../../dataset/schemas/record.js';
import { clip } from '../../platform/text.js';
import { CallLog } from './calls.js';
import type { Meter } from './meter.js';

/** An episode that has lost this much to its provider is given up. */
export const longestLossSeconds = 3600;

/** A shorter wait for the budget is only the time that it takes to ask. */
const shortestWaitSeconds = 0.05;

const objectionsKept = 5;

const now = (): number => performance.now() / 1000;

/** One episode's dealings with its provider: the tokens, the faults, and the time that they cost. */
export class UsageMeter {
  readonly tokens: Required<Tokens> = { input: 0, output: 0, cached: 0, requests: 0, uncounted: 0 };
  /** The models that answered, as the provider named them. */
  readonly models = new Set<string>();
  readonly calls = new CallLog();
  /** The input tokens of the last answer that gave them. */
  lastInput = 0;
  /** The run's budget ended the episode. */
  isOverBudget = false;
  /** Why the gateway itself refused requests, each reason once. */
  readonly blockReasons = new Set<string>();
  /** The gateway's reason, if it refused the last request. */
  objection?: string;
  lostSeconds = 0;
  /** The last fault, until a request succeeds. */
  fault?: string;
  /** What the provider said, if it refused the last request. */
  refusal?: string;
  /** Faults that reached the agent since the last success. */
  faultsPassedOn = 0;
  private readonly end = new AbortController();
  readonly givenUp: AbortSignal = this.end.signal;
  private readonly news = new EventEmitter();
  private waiting = 0;
  private lostUntil = 0;

  /** Marks a request as under way. `finish` takes its fault, if it had one. */
  begin() {
    const began = now();
    this.waiting++;
    return (fault?: string, pauseSeconds = 0) => {
      this.waiting--;
      if (fault) {
        this.fault = fault;
        this.lose(began, now() + pauseSeconds);
      }
      this.heard();
    };
  }

  /** The provider has shown a sign of life. */
  heard(): void {
    this.news.emit('news');
  }

  /** Stops the agent's clock while its request waits for others to leave room in the budget. */
  async offTheClock<T>(waiting: Promise<T>): Promise<T> {
    const [began, finish] = [now(), this.begin()];
    try {
      return await waiting;
    } finally {
      if (now() - began > shortestWaitSeconds) this.lose(began, now());
      finish();
    }
  }

  count({ usage, input, whole, isUncounted, models }: Meter): void {
    this.tokens.input += input;
    this.tokens.cached += usage.cached ?? 0;
    this.tokens.output += usage.output ?? 0;
    if (whole) this.tokens.requests++;
    if (isUncounted) this.tokens.uncounted++;
    if (input) this.lastInput = input;
    for (const model of models) this.models.add(model);
  }

  object(reason: string): void {
    this.objection = `the gateway refused a request: ${clip(reason, 300)}`;
    if (this.blockReasons.size < objectionsKept) this.blockReasons.add(clip(reason, 300));
  }

  stopForBudget(reason: string): void {
    if (!this.givenUp.aborted) this.isOverBudget = true;
    this.giveUp(reason);
  }

  /** The provider has dealt with a request, if only by refusing it. */
  recover(refusal?: string): void {
    if (this.givenUp.aborted) return;
    this.fault = undefined;
    this.objection = undefined;
    this.refusal = refusal;
    this.faultsPassedOn = 0;
  }

  giveUp(fault: string): void {
    if (!this.givenUp.aborted) this.fault = fault;
    this.end.abort();
  }

  /**
   * Resolves when the agent has had `seconds` of its own. If it is waiting for the provider just
   * then, what comes next decides whose time that was.
   */
  async allow(seconds: number, signal: AbortSignal): Promise<void> {
    const began = now();
    const left = () => began + seconds + this.lostSeconds - now();
    while (left() > 0) {
      await sleep(left() * 1000, undefined, { signal });
      if (left() <= 0 && this.waiting) await once(this.news, 'news', { signal });
    }
  }

  /** Requests that fail side by side lose the same seconds once. */
  private lose(from: number, to: number): void {
    this.lostSeconds += Math.max(0, to - Math.max(from, this.lostUntil));
    this.lostUntil = Math.max(this.lostUntil, to);
    if (this.lostSeconds > longestLossSeconds)
      this.giveUp(`${this.fault ?? 'it waited for the budget'} (for an hour)`);
  }
}
