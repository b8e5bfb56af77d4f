import { createParser } from 'eventsource-parser';
import { parseFields } from '../../platform/json-lines.js';
import { AnswerContent, type ModelApi, type TokenUsage } from './apis/api.js';
import { readStopReason, type EarlyStop } from './early-stops.js';

/** A rough estimate for text, used only where the provider gives no count. */
export const estimateTokens = (bytes: number): number => Math.ceil(bytes / 4);

/** A stream that fails within this many events had only opened, and the model wrote nothing. */
const openingEvents = 3;

/** Reads a provider's answer as it passes through: its tokens, its model, its calls and its end. */
export class AnswerReader {
  readonly usage: TokenUsage = {};
  readonly models = new Set<string>();
  readonly content = new AnswerContent();
  /** The number of events so far, without keep-alives. */
  eventCount = 0;
  /** True once the model has written anything. */
  hasBegun = false;
  earlyStop?: EarlyStop;
  error?: string;
  private hasEnded = false;
  private length = 0;
  private readonly parser = createParser({ onEvent: ({ data }) => this.readEvent(data) });

  constructor(
    private readonly api: ModelApi,
    readonly isStream: boolean,
  ) {}

  /** A failed answer can also have a last event, so reaching the end is not enough. */
  get isComplete(): boolean {
    return this.hasEnded && !this.error;
  }

  get inputTokens(): number {
    const { uncached = 0, cacheWrites = 0, cached = 0 } = this.usage;
    return uncached + cacheWrites + cached;
  }

  /** True when the answer is complete, but has not reported its tokens. */
  get isUncounted(): boolean {
    return this.isComplete && (this.usage.output === undefined || !this.inputTokens);
  }

  /** Returns the tokens to charge: the provider's counts, or an estimate where it gave none. */
  countTokens(estimatedInput: number): number {
    const { output = 0 } = this.usage;
    const failedAtOnce = this.error !== undefined && this.eventCount <= openingEvents;
    if (failedAtOnce || (this.isComplete && !this.isUncounted)) return this.inputTokens + output;
    const estimatedOutput = this.isStream ? this.eventCount : estimateTokens(this.length);
    return (this.inputTokens || estimatedInput) + Math.max(output, estimatedOutput);
  }

  /** Takes any part of a stream, or the whole body of an answer that is not streamed. */
  feed(text: string): void {
    this.length += text.length;
    if (this.isStream) this.parser.feed(text);
    else this.readEvent(text);
  }

  private readEvent(json: string): void {
    const event = parseFields(json) ?? {};
    if (event.type === 'ping' || event.type === 'keepalive') return;
    this.eventCount++;
    const { usage, isLast, isOpening, stopReason, error, model } = this.api.readEvent(
      event,
      this.content,
    );
    if (model) this.models.add(model);
    // Each count is a total so far, so it replaces the earlier count.
    for (const [name, count] of Object.entries<number | undefined>(usage)) {
      if (count !== undefined) this.usage[name as keyof TokenUsage] = count;
    }
    if (isLast) this.hasEnded = true;
    if (error) this.error = JSON.stringify(error);
    if (!isOpening && !this.error) this.hasBegun = true;
    this.earlyStop ??= readStopReason(stopReason);
  }
}
