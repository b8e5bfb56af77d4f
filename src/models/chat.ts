// Talks to one chat model: it asks for corrections, counts tokens and rejects unsound replies.
// Replies are never cached. A server can swap its weights under one name, and nothing that it
// reports is sure to change when it does, so a cached reply could be another model's.
import type { Static, TSchema } from '@sinclair/typebox';
import { EnvironmentError } from '../platform/errors.js';
import type { ProgressOptions } from '../platform/progress.js';
import { indent } from '../platform/text.js';
import { OverBudgetError } from './budget.js';
import { complete, isPromptCut, type Message, type Offer } from './completion.js';
import { addTokens, addToTotal, createTokens, type TokenTotal } from './cost.js';
import { quoteServerText } from './http.js';
import type { Model } from './model.js';
import { readReply } from './reply.js';
import { connect, ContextOverflowError, type Connection } from './transport.js';

export interface ChatOptions extends ProgressOptions {
  /** What the messages hold, for the notice that comes before the first is sent. */
  sends: string;
}

/** The server works, but its reply to these messages cannot be used. */
export class ReplyError extends EnvironmentError {}

/** The model, or its provider's filter, declined to answer. */
export class RefusalError extends ReplyError {}

const askForCorrection = (problems: string[]): string =>
  `That reply cannot be used:\n${indent(problems.join('\n'), '- ')}\nSend the whole JSON again, corrected.`;

/** Sends one command's requests to one model, and counts their tokens. */
export class Chat {
  readonly tokens: TokenTotal = { input: 0, output: 0 };
  private readonly notices = new Set<string>();
  private connection?: Connection;

  constructor(
    readonly model: Model,
    private readonly options: ChatOptions,
  ) {}

  /** Asks for JSON that fits `schema`, which `opening` should describe. */
  async ask<S extends TSchema>(
    opening: Message[],
    schema: S,
    spending?: Offer['spending'],
  ): Promise<Static<S>> {
    const { setting, model, corrections } = this.model;
    const messages = [...opening];
    for (let corrected = 0; ; corrected++) {
      const { text, cut } = await this.turn(messages, { spending });
      if (cut) throw this.createCutReplyError();
      const reply = readReply(text, schema);
      if (!reply.problems) return reply.value;
      if (corrected === corrections) {
        throw new ReplyError(
          `${model} gave no usable reply\n${indent(reply.problems.join('\n'))}`,
          `Try again, use a stronger model, or raise ${setting}.corrections.`,
        );
      }
      this.options.onStep?.(`Asking ${model} to correct its reply`);
      messages.push(
        { role: 'assistant', content: text },
        { role: 'user', content: askForCorrection(reply.problems) },
      );
    }
  }

  createCutReplyError(): ReplyError {
    const { setting, model } = this.model;
    const hint = `Raise ${setting}.sampling.max_tokens, or the server's context size.`;
    return new ReplyError(`the reply of ${model} was cut off at its token limit`, hint);
  }

  /** Sends one request of a longer conversation, which may have its own signal and count of tokens. */
  async turn(
    messages: Message[],
    offer: Offer = {},
    signal = this.options.signal,
    spent = createTokens(),
  ) {
    const { model, url } = this.model;
    const connection = this.connect();
    const completion = await complete(messages, { ...connection, signal }, offer);
    const { input, output, refusal, warnings } = completion;
    const used = { input, output, ...completion.cache, requests: 1, uncounted: input ? 0 : 1 };
    addToTotal(this.tokens, used);
    addTokens(spent, used);
    for (const warning of warnings) {
      if (!this.notices.has(warning)) this.options.onNotice?.(`${model}: ${warning}`);
      this.notices.add(warning);
    }
    if (refusal !== undefined) {
      throw new RefusalError(`${model} refused: ${quoteServerText(refusal, connection.key)}`);
    }
    if (isPromptCut(messages, offer, input)) {
      const hint = "Raise the server's context size. In Ollama, that is OLLAMA_CONTEXT_LENGTH.";
      throw new ContextOverflowError(`${url} read only ${input} tokens of a longer prompt`, hint);
    }
    if (completion.isOverBudget) throw new OverBudgetError();
    return completion;
  }

  /** Reads the key and announces the server, unless that has been done. */
  connect(): Connection {
    return (this.connection ??= connect(this.model, this.options.sends, this.options));
  }
}
