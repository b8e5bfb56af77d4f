// Talks to one chat model: it caches answers, asks for corrections and counts tokens.
import type { Static, TSchema } from '@sinclair/typebox';
import { Cache } from '../platform/cache.js';
import { EnvironmentError } from '../platform/errors.js';
import { hashJson } from '../platform/hash.js';
import type { ProgressOptions } from '../platform/progress.js';
import { indent } from '../platform/text.js';
import { complete, type Message, type Offer } from './completion.js';
import type { Model } from './model.js';
import { readReply } from './reply.js';
import { connect, type Connection } from './transport.js';

/** Replies cost money, so their keys leave out the build, and they outlast an upgrade. */
const replies = new Cache<string>('models', {
  toPath: (request) => `${hashJson(request)}.json`,
  encode: (reply) => reply,
  decode: String,
});

export interface ChatTokens {
  input: number;
  output: number;
  /** Requests answered from the cache, which add no tokens. */
  cached_requests: number;
}

export interface ChatOptions extends ProgressOptions {
  /** What the messages hold, for the notice that comes before the first is sent. */
  sends: string;
  /** With false, the model is asked again, and its reply replaces the cached one. */
  cache?: boolean;
}

const askForCorrection = (problems: string[]): string =>
  `That reply cannot be used:\n${indent(problems.join('\n'), '- ')}\nSend the whole JSON again, corrected.`;

/** Sends one command's requests to one model, and counts their tokens. */
export class Chat {
  readonly tokens: ChatTokens = { input: 0, output: 0, cached_requests: 0 };
  private connection?: Connection;

  constructor(
    readonly model: Model,
    private readonly options: ChatOptions,
  ) {}

  /** Asks for JSON that fits `schema`, which `messages` should describe. A valid answer is cached. */
  async ask<S extends TSchema>(messages: Message[], schema: S): Promise<Static<S>> {
    const { url, provider, model, sampling } = this.model;
    const { cache = true, signal } = this.options;
    signal?.throwIfAborted();
    const request = { url, provider, model, sampling, messages };
    const stored = cache ? replies.get(request) : undefined;
    const reply = stored === undefined ? undefined : readReply(stored, schema);
    if (reply && !reply.problems) {
      this.tokens.cached_requests++;
      return reply.value;
    }
    const value = await this.askUntilValid(messages, schema);
    replies.set(request, JSON.stringify(value));
    return value;
  }

  /** Sends one request of a longer conversation, which may have a signal of its own. Nothing is cached. */
  async turn(messages: Message[], offer?: Offer, signal = this.options.signal) {
    const completion = await complete(messages, { ...this.connect(), signal }, offer);
    this.tokens.input += completion.input;
    this.tokens.output += completion.output;
    return completion;
  }

  private async askUntilValid<S extends TSchema>(opening: Message[], schema: S) {
    const { setting, model, corrections } = this.model;
    const messages = [...opening];
    for (let corrected = 0; ; corrected++) {
      const { text, cut } = await this.turn(messages);
      const reply = readReply(text, schema);
      if (!reply.problems) return reply.value;
      if (cut) {
        const hint = `Raise ${setting}.sampling.max_tokens, or the server's context size.`;
        throw new EnvironmentError(`the reply of ${model} was cut off at its token limit`, hint);
      }
      if (corrected === corrections) {
        throw new EnvironmentError(
          `${model} gave no usable reply\n${indent(reply.problems.join('\n'))}`,
          `Try again, use a stronger model, or raise ${setting}.corrections.`,
        );
      }
      this.options.onStep?.(`Asking ${model} to correct its reply`);
      messages.push(
        // Some servers refuse an empty message.
        { role: 'assistant', content: text || '(nothing)' },
        { role: 'user', content: askForCorrection(reply.problems) },
      );
    }
  }

  /** Connects on first use, so that cached answers need no key. */
  connect(): Connection {
    this.connection ??= connect(this.model, this.options.sends, this.options);
    return this.connection;
  }
}
