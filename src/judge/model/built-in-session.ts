// The built-in judge is a loop of tool calls over any chat model. It checks that the model has read
// every step before it answers, and shrinks the conversation when the model's context overflows.

import { answerSchema } from '../../dataset/schemas/judging.js';
import { RefusalError, type Chat } from '../../models/chat.js';
import { detachFromHistory, type Completion, type Message } from '../../models/completion.js';
import { createTokens } from '../../models/cost.js';
import { readReply } from '../../models/reply.js';
import { ContextOverflowError } from '../../models/transport.js';
import type { JudgeSettings } from '../settings.js';
import { materialPaths } from './material.js';
import { renderOpeningMessage, type JudgeInput } from './prompt.js';
import { NoVerdictError, type JudgeSession, type SessionLog } from './session.js';
import { callTool, describeUnread, toolSpecs, type TextPage, type ToolResult } from './tools.js';

const minPageSize = 500;
const maxCallsPerTurn = 16;
const tooManyCalls: ToolResult = {
  text: `Error: At most ${maxCallsPerTurn} calls are run in a turn.`,
  from: 0,
  to: 0,
};
const removedNotice =
  '[Removed to make room. Read it again if you need it, and note your findings as you go.]';
const lastTurnNotice = 'You may use no more tools. Give your answer now.';

export class BuiltInSession implements JudgeSession {
  readonly log: Required<SessionLog> = { tokens: createTokens(), transcript: [] };
  private readonly messages: Message[] = [];
  private readonly opening: Message;
  /** For each message that holds a page of the agent's steps, this has that page. */
  private readonly stepPages = new Map<Message, TextPage>();
  /** A page counts as read only once a request that held it has succeeded. */
  private readonly readPages = new Set<TextPage>();
  private pageSize: number;
  private turns = 0;
  private wasMalformed = false;
  private wasCutOff = false;

  constructor(
    private readonly chat: Chat,
    private readonly settings: JudgeSettings,
    private readonly input: JudgeInput,
    private readonly signal?: AbortSignal,
  ) {
    this.pageSize = settings.page_chars;
    const page = renderOpeningMessage(settings.prompts, input, this.pageSize);
    this.opening = { role: 'user', content: page.text };
    this.addMessage({ role: 'system', content: settings.prompts.rule });
    this.addMessage(this.opening, page);
  }

  async answer(correction?: string): Promise<string> {
    if (correction) this.addMessage({ role: 'user', content: correction });
    // A judge that has answered without reading all the steps must first call a tool.
    let mustCall = Boolean(correction && this.describeUnread());
    for (; ; mustCall = false) {
      const isOutOfTurns = this.turns >= this.settings.turns;
      // A server can enforce the answer's schema only on a turn in which no tool may be called.
      const mustAnswer = isOutOfTurns || (this.wasMalformed && !this.describeUnread());
      const completion = await this.requestCompletion(mustAnswer, mustCall && !mustAnswer);
      const { text, calls, cut } = completion;
      if (!mustAnswer && calls.length) {
        await this.runToolCalls(completion);
        continue;
      }
      if (isOutOfTurns && calls.length && !text) {
        throw new NoVerdictError(`it was still using its tools after ${this.turns} turns`);
      }
      if (isOutOfTurns && this.describeUnread()) {
        throw new NoVerdictError(
          `it had not read all the steps after ${this.turns} turns; raise \`turns\``,
        );
      }
      this.addMessage({ role: 'assistant', content: text });
      this.wasMalformed = Boolean(readReply(text, answerSchema).problems);
      this.wasCutOff = cut;
      return text;
    }
  }

  listFaults(): string[] {
    const faults = this.wasCutOff ? ['the reply was cut off at the limit on its tokens'] : [];
    const unread = this.describeUnread();
    return unread ? [...faults, unread] : faults;
  }

  private describeUnread(): string | undefined {
    return describeUnread(this.input.material, this.readPages);
  }

  private async runToolCalls({ text, calls, original, input }: Completion): Promise<void> {
    const shown = calls.map((call) => `\n${call.toolName} ${JSON.stringify(call.input)}`).join('');
    this.addMessage({ role: 'assistant', content: text + shown, original, tokensBefore: input });
    this.turns++;
    for (const [at, call] of calls.entries()) {
      const page =
        at < maxCallsPerTurn
          ? await callTool(this.input.material, call.toolName, call.input, this.pageSize)
          : tooManyCalls;
      // The notice goes inside the last result, since some servers refuse a user message after one.
      const isLast = this.turns === this.settings.turns && call === calls.at(-1);
      const content = isLast ? `${page.text}\n\n${lastTurnNotice}` : page.text;
      const stepPage = page.path === materialPaths.actions ? page : undefined;
      this.addMessage({ role: 'tool', call, content }, stepPage);
    }
  }

  private addMessage(message: Message, stepPage?: TextPage): void {
    this.messages.push(message);
    if (stepPage) this.stepPages.set(message, stepPage);
    this.log.transcript.push(`===== ${message.role}\n${message.content}`);
  }

  /** Sends the conversation. After an overflow, it shrinks the conversation and tries again. */
  private async requestCompletion(mustAnswer: boolean, mustCall: boolean): Promise<Completion> {
    const request = {
      // Some servers refuse a schema together with tools. Others refuse a conversation that has
      // earlier tool calls unless the tools are declared.
      tools: mustAnswer && !this.turns ? undefined : toolSpecs,
      schema: mustAnswer ? answerSchema : undefined,
      mustCall,
    };
    for (;;) {
      try {
        const completion = await this.chat.turn(
          this.messages,
          request,
          this.signal,
          this.log.tokens,
        );
        for (const page of this.stepPages.values()) this.readPages.add(page);
        return completion;
      } catch (error) {
        if (error instanceof RefusalError) throw new NoVerdictError(error.message);
        if (!(error instanceof ContextOverflowError)) throw error;
        if (!this.shrinkConversation()) {
          throw new NoVerdictError(`it does not fit the model's context: ${error.message}`);
        }
        this.messages.forEach(detachFromHistory);
        const note = `===== the context overflowed; pages are now ${this.pageSize} characters`;
        this.log.transcript.push(note);
      }
    }
  }

  /**
   * Removes what the model has already read, and halves the page size only if there is nothing of
   * that kind left. Returns false if the conversation cannot get any shorter.
   */
  private shrinkConversation(): boolean {
    const results = this.messages.filter(
      ({ role, content }) => role === 'tool' && content !== removedNotice,
    );
    if (this.removeResults(results.slice(0, -1))) return true;
    if (this.turns > 0 && this.rewriteOpening(minPageSize)) return true;
    const wasSmallest = this.pageSize === minPageSize;
    this.pageSize = Math.max(minPageSize, Math.floor(this.pageSize / 2));
    if (this.turns > 0) return this.removeResults(results);
    return this.rewriteOpening(this.pageSize) || (!wasSmallest && this.shrinkConversation());
  }

  /** Replaces these tool results with a notice, and says whether there were any. */
  private removeResults(results: Message[]): boolean {
    for (const message of results) {
      message.content = removedNotice;
      this.stepPages.delete(message);
    }
    return results.length > 0;
  }

  /** Renders the opening message with pages of this size, and says whether that changed it. */
  private rewriteOpening(pageSize: number): boolean {
    const page = renderOpeningMessage(this.settings.prompts, this.input, pageSize);
    if (page.text === this.opening.content) return false;
    this.opening.content = page.text;
    this.stepPages.set(this.opening, page);
    return true;
  }
}
