import { createParser } from 'eventsource-parser';
import { parseFields } from '../../platform/json-lines.js';
import type { Api, Reading } from './apis.js';
import { AnswerCalls } from './calls.js';

/** A rough rule for text, used only where the provider gives no figure. */
export const estimateTokens = (bytes: number): number => Math.ceil(bytes / 4);

/** A stream that fails within this many events has only been opened, and its model wrote nothing. */
const openingEvents = 3;

/** Reads one answer as it passes: its tokens, models and calls, and whether it came whole. */
export class Meter {
  readonly usage: NonNullable<Reading['usage']> = {};
  readonly models = new Set<string>();
  readonly calls = new AnswerCalls();
  /** Those that were more than a keep-alive. */
  events = 0;
  error?: string;
  private hasEnded = false;
  private length = 0;
  private readonly parser = createParser({
    onEvent: ({ data }) => {
      this.take(data);
    },
  });

  constructor(
    private readonly api: Api,
    readonly isStream: boolean,
  ) {}

  /** A failed answer can end as a sound one does. */
  get whole(): boolean {
    return this.hasEnded && !this.error;
  }

  get input(): number {
    const { fresh = 0, written = 0, cached = 0 } = this.usage;
    return fresh + written + cached;
  }

  /** The answer is complete, but has not said what it cost. */
  get isUncounted(): boolean {
    return this.whole && (this.usage.output === undefined || !this.input);
  }

  /** What the answer cost: the provider's figures, or an estimate where they did not come. */
  cost(likelyInput: number): number {
    const { output = 0 } = this.usage;
    const failedAtOnce = this.error !== undefined && this.events <= openingEvents;
    if (failedAtOnce || (this.whole && !this.isUncounted)) return this.input + output;
    const likelyOutput = this.isStream ? this.events : estimateTokens(this.length);
    return (this.input || likelyInput) + Math.max(output, likelyOutput);
  }

  /** Takes any part of a stream, or the whole of another answer. */
  feed(text: string): void {
    this.length += text.length;
    if (this.isStream) this.parser.feed(text);
    else this.take(text);
  }

  private take(json: string): void {
    const event = parseFields(json) ?? {};
    if (event.type !== 'ping' && event.type !== 'keepalive') this.events++;
    const { usage = {}, last, error, model } = this.api.read(event);
    if (model) this.models.add(model);
    this.calls.take(event);
    // Later counts replace earlier ones: each is a total so far.
    for (const [name, count] of Object.entries<number | undefined>(usage)) {
      if (count !== undefined) this.usage[name as keyof typeof usage] = count;
    }
    if (last) this.hasEnded = true;
    if (error) this.error = JSON.stringify(error);
  }
}
