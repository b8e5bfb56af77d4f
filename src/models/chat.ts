import { readFileSync } from 'node:fs';
import type { Static, TSchema } from '@sinclair/typebox';
import { writeAtomic } from '../platform/atomic.js';
import { cachePath } from '../platform/cache.js';
import { EnvironmentError } from '../platform/errors.js';
import { hashJson } from '../platform/hash.js';
import type { ProgressOptions } from '../platform/progress.js';
import { indent } from '../platform/text.js';
import { complete, type Completion, type Message, type Offer } from './completion.js';
import type { Model } from './model.js';
import { readReply } from './reply.js';
import { connect, type Connection } from './transport.js';

// Unlike a Cache, this outlives a new build of the program: replies cost money.
const pathOf = (request: unknown): string => cachePath('models', `${hashJson(request)}.json`);

export function cachedReply(request: unknown): string | undefined {
  try {
    return readFileSync(pathOf(request), 'utf8');
  } catch {
    return undefined;
  }
}

export const cacheReply = (request: unknown, reply: string): void =>
  writeAtomic(pathOf(request), reply);

export interface ChatTokens {
  input: number;
  output: number;
  /** Requests answered from the cache, which add no tokens. */
  cached_requests: number;
}

export interface ChatOptions extends Pick<Connection, keyof ProgressOptions> {
  /** What the messages hold, for the notice that comes before the first is sent. */
  sends: string;
  /** false asks again, and replaces what was kept. */
  cache?: boolean;
}

const correction = (problems: string[]): string =>
  `That reply cannot be used:\n${indent(problems.join('\n'), '- ')}\nSend the whole JSON again, corrected.`;

/** One command's requests to one model. */
export class Chat {
  readonly tokens: ChatTokens = { input: 0, output: 0, cached_requests: 0 };
  private connection?: Connection;

  constructor(
    readonly model: Model,
    private readonly options: ChatOptions,
  ) {}

  /** The model's answer to `messages`, which should describe `schema`. Only answers that fit are kept. */
  async ask<S extends TSchema>(messages: Message[], schema: S): Promise<Static<S>> {
    const { url, provider, model, sampling } = this.model;
    const { cache = true, signal } = this.options;
    signal?.throwIfAborted();
    const request = { url, provider, model, sampling, messages };
    const kept = cache ? cachedReply(request) : undefined;
    const reading = kept === undefined ? undefined : readReply(kept, schema);
    if (reading && !reading.problems) {
      this.tokens.cached_requests++;
      return reading.value;
    }
    const value = await this.askUntilValid(messages, schema);
    cacheReply(request, JSON.stringify(value));
    return value;
  }

  /** One request of a longer conversation, which may have a signal of its own. Nothing is cached. */
  async turn(
    messages: Message[],
    offer?: Offer,
    signal = this.options.signal,
  ): Promise<Completion> {
    const completion = await complete(messages, { ...this.connect(), signal }, offer);
    this.tokens.input += completion.input;
    this.tokens.output += completion.output;
    return completion;
  }

  private async askUntilValid<S extends TSchema>(opening: Message[], schema: S) {
    const { name, model, corrections } = this.model;
    const messages = [...opening];
    for (let corrected = 0; ; corrected++) {
      const { text, cut } = await this.turn(messages);
      const reading = readReply(text, schema);
      if (!reading.problems) return reading.value;
      if (cut) {
        const hint = `Raise models.${name}.sampling.max_tokens, or the server's context size.`;
        throw new EnvironmentError(`the reply of ${model} was cut off at its token limit`, hint);
      }
      if (corrected === corrections) {
        throw new EnvironmentError(
          `${model} gave no usable reply\n${indent(reading.problems.join('\n'))}`,
          `Try again, use a stronger model, or raise models.${name}.corrections.`,
        );
      }
      this.options.onStep?.(`Asking ${model} to correct its reply`);
      messages.push(
        // Some servers refuse an empty message.
        { role: 'assistant', content: text || '(nothing)' },
        { role: 'user', content: correction(reading.problems) },
      );
    }
  }

  /** Put off until a request must be sent, so that cached answers need no key. */
  connect(): Connection {
    return (this.connection ??= connect(this.model, this.options.sends, this.options));
  }
}
