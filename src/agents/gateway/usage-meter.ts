import { EventEmitter, once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { addTokens, createTokens } from '../../models/cost.js';
import { longestWaitSeconds } from '../../models/http.js';
import { clip } from '../../platform/text.js';
import type { AnswerReader } from './answer-reader.js';
import { CallLog } from './call-log.js';
import { stopMessages, type EarlyStop } from './early-stops.js';

/**
 * Lets an episode's gateway draw on the token budget of its run. Arguments and results are plain
 * JSON, so that a worker can forward the calls to the command that holds the budget.
 */
export interface Allowance {
  /** Asks to send a request. It waits while other requests in flight could use up what is left. */
  ask(cost: Cost): Promise<Permission>;
  /** Must be called once for each ticket, even if the request failed or was never sent. */
  report(ticket: number, spending: Spending): Promise<void> | void;
}

/** The expected cost of a request, in tokens. */
export interface Cost {
  /** The tokens to charge if the request is never reported, as when the runner is killed. */
  likely: number;
  /** The tokens to reserve until the request is reported. */
  most: number;
}

/** A ticket for one request, or the reason why the episode may make no more requests. */
export type Permission = { ticket: number } | { refusal: string };

/** The real cost of a request. */
export interface Spending {
  /** The provider's count, or an estimate where it gave none. */
  tokens: number;
  /** True when a complete answer reported no usage, which means that a budget cannot be kept. */
  uncounted: boolean;
}

/** The gateway gives up on an episode that has lost this much time to its provider. */
export const maxLostSeconds = 3600;

/** A shorter wait for the budget is only the time that asking takes, and is not counted as lost. */
const minWaitSeconds = 0.05;

/** A record lists at most this many blocked requests, and as many early stops. */
const maxListed = 5;

const nowInSeconds = (): number => performance.now() / 1000;

/**
 * Tracks one episode's use of its provider: the tokens, the faults, and the time lost to faults.
 * Lost time does not count against the agent's deadline.
 */
export class UsageMeter {
  readonly tokens = createTokens();
  /** The input tokens of the last answer that reported any. */
  lastInputTokens = 0;
  /** The models that answered, as the provider named them. */
  readonly models = new Set<string>();
  readonly callLog = new CallLog();
  lostSeconds = 0;
  /** True when the run's budget ended the episode. */
  isOverBudget = false;
  /** The first few reasons for which the gateway blocked requests. */
  readonly blockReasons = new Set<string>();
  /** The first few answers that the provider cut short or refused. */
  readonly earlyStops: string[] = [];
  /** The last early stop, unless a whole answer has followed it. */
  lastStop?: string;
  /** True from a full context until the next answer. */
  isContextFull = false;

  // These four describe the latest requests, and are reset when the provider handles a request.
  /** The provider's last fault, such as a 500 or a cut stream. */
  fault?: string;
  /** How many faults have reached the agent. */
  faultsPassedOn = 0;
  /** The provider's message, if it refused the last request as invalid. */
  refusal?: string;
  /** The gateway's message, if it blocked the last request. */
  lastBlock?: string;

  private readonly giveUpController = new AbortController();
  /** Aborts when the gateway gives up on the episode. */
  readonly giveUpSignal: AbortSignal = this.giveUpController.signal;
  private readonly events = new EventEmitter();
  private pendingRequests = 0;
  private lostUntil = 0;

  /** Marks a request as pending. Call the returned function at its end, with any fault. */
  startRequest(): (fault?: string, pauseSeconds?: number) => void {
    const start = nowInSeconds();
    this.pendingRequests++;
    return (fault, pauseSeconds = 0) => {
      this.pendingRequests--;
      if (fault) {
        this.fault = fault;
        this.addLostTime(start, nowInSeconds() + pauseSeconds);
      }
      this.noteActivity();
    };
  }

  /** Notes that a pending request has made progress or ended. */
  noteActivity(): void {
    this.events.emit('activity');
  }

  /** After a fault has reached the agent, its clock stops while it waits to ask again. */
  awaitRetry(): void {
    const signal = AbortSignal.timeout(longestWaitSeconds * 1000);
    void this.withClockStopped(once(this.events, 'request', { signal }).catch(() => undefined));
  }

  noteRequest(): void {
    this.events.emit('request');
  }

  /** Stops the agent's clock during a wait that is not its own, as for room in the budget. */
  async withClockStopped<T>(wait: Promise<T>): Promise<T> {
    const start = nowInSeconds();
    const finish = this.startRequest();
    try {
      return await wait;
    } finally {
      if (nowInSeconds() - start > minWaitSeconds) this.addLostTime(start, nowInSeconds());
      finish();
    }
  }

  countAnswer(answer: AnswerReader): void {
    const { usage, inputTokens, isComplete, isUncounted, models, earlyStop } = answer;
    if (isComplete) this.noteEnding(earlyStop);
    addTokens(this.tokens, {
      input: inputTokens,
      output: usage.output ?? 0,
      cached: usage.cached,
      cache_writes: usage.cacheWrites,
      cache_writes_1h: usage.hourWrites,
    });
    if (isComplete) this.tokens.requests++;
    if (isUncounted) this.tokens.uncounted++;
    if (inputTokens) this.lastInputTokens = inputTokens;
    for (const model of models) this.models.add(model);
  }

  /** Notes how the next answer ended: early, or whole if there is no `stop`. */
  noteEnding(stop?: EarlyStop): void {
    this.isContextFull = stop?.cause === 'context';
    this.lastStop = stop && `${stopMessages[stop.cause]}: ${clip(stop.detail, 300)}`;
    if (this.lastStop && this.earlyStops.length < maxListed) {
      this.earlyStops.push(`answer ${this.tokens.requests + 1}: ${this.lastStop}`);
    }
  }

  noteBlocked(reason: string): void {
    const clipped = clip(reason, 300);
    // A full context stays the cause if the agent then asks another model for a summary.
    if (!this.isContextFull) this.lastBlock = `the gateway refused a request: ${clipped}`;
    if (this.blockReasons.size < maxListed) this.blockReasons.add(clipped);
  }

  /** Notes that the provider is working: it answered a request, or refused it as invalid. */
  noteHandled(refusal?: string): void {
    if (this.giveUpSignal.aborted) return;
    this.fault = undefined;
    this.faultsPassedOn = 0;
    this.refusal = refusal;
    this.lastBlock = undefined;
  }

  stopForBudget(reason: string): void {
    if (!this.giveUpSignal.aborted) this.isOverBudget = true;
    this.giveUp(reason);
  }

  giveUp(fault: string): void {
    if (!this.giveUpSignal.aborted) this.fault = fault;
    this.giveUpController.abort();
  }

  /**
   * Resolves when the agent has had `seconds`, not counting lost time. If a request is pending at
   * that moment, this waits for its next event, since a fault would turn the wait into lost time.
   */
  async waitForDeadline(seconds: number, signal: AbortSignal): Promise<void> {
    const start = nowInSeconds();
    const getSecondsLeft = () => start + seconds + this.lostSeconds - nowInSeconds();
    while (getSecondsLeft() > 0) {
      await sleep(getSecondsLeft() * 1000, undefined, { signal });
      if (getSecondsLeft() <= 0 && this.pendingRequests) {
        await once(this.events, 'activity', { signal });
      }
    }
  }

  /** When requests fail at the same time, the seconds that they share are counted once. */
  private addLostTime(from: number, to: number): void {
    this.lostSeconds += Math.max(0, to - Math.max(from, this.lostUntil));
    this.lostUntil = Math.max(this.lostUntil, to);
    if (this.lostSeconds > maxLostSeconds) {
      this.giveUp(`${this.fault ?? 'it waited for the budget'} (for an hour)`);
    }
  }
}
