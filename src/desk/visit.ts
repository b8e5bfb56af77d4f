// A visit is one person's or model's work on one task of a desk, from `next` to the last reply.

import pLimit from 'p-limit';
import type { DeskAnswer } from './protocol.js';

/** The visitor gave the task up, or was silent for too long. The task can go to someone else. */
export class AbandonedError extends Error {}

/** Answers one tool call. `signal` is aborted if the visitor stops waiting, or the task ends. */
export type ToolHandler = (
  tool: string,
  input: unknown,
  signal: AbortSignal,
) => Promise<DeskAnswer>;

interface Question {
  message: string;
  handleCall: ToolHandler;
  onReply: (text: string) => void;
}

export class Visit {
  /** A sandbox takes one call at a time, though an agent may send several at once. */
  private readonly oneAtATime = pLimit(1);
  private readonly ending = new AbortController();
  private stopping = new AbortController();
  /** The visitor's requests that wait for the task's next message. */
  private waiting: ((answer: DeskAnswer) => void)[] = [];
  private question?: Question;
  private idleTimer?: NodeJS.Timeout;
  /** What the visitor is told once the visit is over. */
  lastWords?: string;
  hasSeenTask = false;
  /** The folder in which the visitor's next command runs, if the task has commands. */
  cwd?: string;

  constructor(
    readonly name: string,
    private readonly idleSeconds: number,
  ) {}

  /**
   * Gives the visitor a message, and answers their tool calls until they reply. It gives undefined
   * if `stop` is aborted first, and throws an AbandonedError if they leave. No call is still under
   * way when it ends.
   */
  async ask(message: string, handleCall: ToolHandler, stop?: AbortSignal) {
    const ended = AbortSignal.any([this.ending.signal, ...(stop ? [stop] : [])]);
    const reply = await new Promise<string | undefined>((resolve) => {
      if (ended.aborted) resolve(undefined);
      ended.addEventListener('abort', () => resolve(undefined));
      this.question = {
        message,
        handleCall: (tool, input, signal) =>
          handleCall(tool, input, AbortSignal.any([signal, ended])),
        onReply: resolve,
      };
      this.hasSeenTask ||= !ended.aborted;
      if (!ended.aborted) this.answerWaiting({ text: message, hasTask: true, cwd: this.cwd });
      this.restartIdleTimer();
    });
    this.question = undefined;
    clearTimeout(this.idleTimer);
    await this.oneAtATime(() => undefined);
    if (reply === undefined) this.ending.signal.throwIfAborted();
    return reply;
  }

  /** Ends the visit. Only the first call counts. */
  end(lastWords: string, { isError = false } = {}): void {
    if (this.lastWords !== undefined) return;
    this.lastWords = lastWords;
    clearTimeout(this.idleTimer);
    this.ending.abort(new AbandonedError(lastWords));
    this.answerWaiting({ text: lastWords, isError, hasTask: false });
  }

  /** Gives the task's current message, as soon as there is one. */
  async readMessage(): Promise<DeskAnswer> {
    if (!this.question) return new Promise((resolve) => this.waiting.push(resolve));
    this.restartIdleTimer();
    return { text: this.question.message, hasTask: true, cwd: this.cwd };
  }

  stopCalls(): DeskAnswer {
    this.stopping.abort();
    this.stopping = new AbortController();
    return { text: '', hasTask: true };
  }

  call(tool: string, input: unknown, leaving: AbortSignal): Promise<DeskAnswer> {
    const signal = AbortSignal.any([leaving, this.stopping.signal]);
    return this.oneAtATime(async () => {
      if (!this.question) return this.refuse();
      if (signal.aborted) return { text: 'Stopped.', isError: true, hasTask: true };
      const answer = await this.question.handleCall(tool, input, signal);
      this.cwd = answer.cwd;
      return { ...answer, hasTask: this.lastWords === undefined };
    }).finally(() => this.restartIdleTimer());
  }

  /** Hands in a reply after the calls that were sent before it, and waits for what comes next. */
  async reply(text: string): Promise<DeskAnswer> {
    const question = await this.oneAtATime(() => {
      const open = this.question;
      this.question = undefined;
      return open;
    });
    if (!question) return this.refuse();
    question.onReply(text);
    return this.readMessage();
  }

  private refuse(): DeskAnswer {
    const text =
      this.lastWords ?? 'The task is not ready for that. Ask for `next` to see where it stands.';
    return { text, isError: true, hasTask: this.lastWords === undefined };
  }

  private answerWaiting(answer: DeskAnswer): void {
    for (const resolve of this.waiting) resolve(answer);
    this.waiting = [];
  }

  private restartIdleTimer(): void {
    clearTimeout(this.idleTimer);
    if (!this.question) return;
    const lastWords = 'Nothing came from you for too long, so the task was taken back.';
    this.idleTimer = setTimeout(() => {
      // A visitor who waits for a call is not idle. The call restarts the timer when it ends.
      if (!this.oneAtATime.activeCount) this.end(lastWords);
    }, this.idleSeconds * 1000);
  }
}
