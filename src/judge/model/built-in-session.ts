import { answerSchema } from '../../dataset/schemas/judging.js';
import type { Chat } from '../../models/chat.js';
import type { Completion, Message } from '../../models/completion.js';
import { readReply } from '../../models/reply.js';
import { ContextOverflowError } from '../../models/transport.js';
import { parseFields } from '../../platform/json-lines.js';
import type { JudgeSettings } from '../settings.js';
import { paths } from './material.js';
import { renderOpeningMessage, type JudgeInput } from './prompt.js';
import { NoVerdict, type Hearing } from './session.js';
import { toolSpecs, useTool, type Page } from './tools.js';

const smallestPage = 500;
const callsInATurn = 16;
const removed =
  '[Removed to make room. Read it again if you need it, and note your findings as you go.]';
const lastCall = 'You may use no more tools. Give your answer now.';

/** A loop of tool calls over any chat model. */
export class BuiltInHearing implements Hearing {
  readonly tokens = { input: 0, output: 0 };
  readonly transcript: string[] = [];
  private readonly messages: Message[] = [];
  /** The parts of the steps that each message holds, and those that a request has carried. */
  private readonly pages = new Map<Message, Page>();
  private readonly carried = new Set<Page>();
  private size: number;
  private turns = 0;
  private wasMalformed = false;
  private wasCut = false;

  constructor(
    private readonly chat: Chat,
    private readonly judge: JudgeSettings,
    private readonly brief: JudgeInput,
    private readonly signal?: AbortSignal,
  ) {
    this.size = judge.page_chars;
    this.add({ role: 'system', content: judge.prompts.rule });
    const opening = renderOpeningMessage(judge.prompts, brief, this.size);
    this.add({ role: 'user', content: opening.text }, opening);
  }

  async answer(objection?: string): Promise<string> {
    if (objection) this.add({ role: 'user', content: objection });
    for (;;) {
      const mayLook = this.turns < this.judge.turns;
      // A server can hold a model to the schema only when it may call no tool.
      const isHeld = !mayLook || (this.wasMalformed && !this.unread());
      const completion = await this.ask(isHeld);
      const { text, calls, cut } = completion;
      if (!isHeld && calls.length) {
        await this.useTools(completion);
        continue;
      }
      if (!mayLook && calls.length && !text) {
        throw new NoVerdict(`it was still using its tools after ${this.turns} turns`);
      }
      if (!mayLook && this.unread()) {
        throw new NoVerdict(
          `it had not read all the steps after ${this.turns} turns; raise \`turns\``,
        );
      }
      // Some servers refuse an empty message.
      this.add({ role: 'assistant', content: text || '(nothing)' });
      this.wasMalformed = Boolean(readReply(text, answerSchema).problems);
      this.wasCut = cut && this.wasMalformed;
      return text;
    }
  }

  lapses(): string[] {
    const cut = this.wasCut ? 'the reply was cut off at the limit on its tokens' : undefined;
    return [cut, this.unread()].flatMap((lapse) => lapse ?? []);
  }

  private unread(): string | undefined {
    let end = 0;
    for (const { from, to } of [...this.carried].sort((a, b) => a.from - b.from)) {
      if (from <= end) end = Math.max(end, to);
    }
    const isRead = end >= (this.brief.file.own.get(paths.actions) ?? '').length;
    return isRead ? undefined : `you have not read ${paths.actions} from offset ${end}`;
  }

  private async useTools({ text, calls, reasoning }: Completion): Promise<void> {
    const taken = calls.slice(0, callsInATurn);
    // Servers parse earlier arguments, and refuse a conversation in which they are not JSON.
    const tool_calls = taken.map((call) =>
      parseFields(call.function.arguments)
        ? call
        : { ...call, function: { ...call.function, arguments: '{}' } },
    );
    this.add({ role: 'assistant', content: text, reasoning_content: reasoning, tool_calls });
    const isLast = ++this.turns === this.judge.turns;
    for (const call of taken) {
      const page = await useTool(
        this.brief.file,
        call.function.name,
        call.function.arguments,
        this.size,
      );
      // Not every server lets a user speak right after a tool.
      const content = isLast && call === taken.at(-1) ? `${page.text}\n\n${lastCall}` : page.text;
      this.add(
        { role: 'tool', tool_call_id: call.id, content },
        page.path === paths.actions ? page : undefined,
      );
    }
  }

  private add(message: Message, page?: Page): void {
    this.messages.push(message);
    if (page) this.pages.set(message, page);
    const calls = (message.tool_calls ?? []).map(
      ({ function: call }) => `\n${call.name} ${call.arguments}`,
    );
    this.transcript.push(`===== ${message.role}\n${message.content}${calls.join('')}`);
  }

  private async ask(isHeld: boolean): Promise<Completion> {
    for (;;) {
      try {
        const offer = {
          // Some servers take no schema beside tools, and others no earlier call without them.
          tools: isHeld && !this.turns ? undefined : toolSpecs,
          schema: isHeld ? answerSchema : undefined,
        };
        const completion = await this.chat.turn(this.messages, offer, this.signal);
        this.tokens.input += completion.input;
        this.tokens.output += completion.output;
        for (const page of this.pages.values()) this.carried.add(page);
        return completion;
      } catch (error) {
        if (!(error instanceof ContextOverflowError)) throw error;
        if (!this.makeRoom())
          throw new NoVerdict(`it does not fit the model's context: ${error.message}`);
        this.transcript.push(`===== the context overflowed; pages are now ${this.size} characters`);
      }
    }
  }

  /** Gives up what has been read first, and makes the pages smaller only if that is not enough. */
  private makeRoom(): boolean {
    const results = this.messages.filter(
      ({ role, content }) => role === 'tool' && content !== removed,
    );
    const drop = (messages: Message[]) => {
      for (const message of messages) {
        message.content = removed;
        this.pages.delete(message);
      }
      return messages.length > 0;
    };
    if (drop(results.slice(0, -1)) || (this.turns > 0 && this.reopen(smallestPage))) return true;
    const wasSmallest = this.size === smallestPage;
    this.size = Math.max(smallestPage, Math.floor(this.size / 2));
    if (this.turns > 0) return drop(results);
    return this.reopen(this.size) || (!wasSmallest && this.makeRoom());
  }

  /** Writes the opening again with excerpts of this size, and says whether that changed it. */
  private reopen(size: number): boolean {
    const opening = this.messages[1] as Message;
    const shorter = renderOpeningMessage(this.judge.prompts, this.brief, size);
    if (shorter.text === opening.content) return false;
    opening.content = shorter.text;
    this.pages.set(opening, shorter);
    return true;
  }
}
