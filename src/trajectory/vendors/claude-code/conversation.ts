// An episode needs only the agent's steps. Mining also needs what was said to the agent, and
// whether a person or the harness said it. This file adds that to a transcript.

import { asFields, asFieldsList, asString, type Fields } from '../../../platform/json-lines.js';
import type { LogFile, LoggedStep } from '../../logs/reader.js';
import { parseSlashCommand, renderContent } from '../../messages.js';
import { hasContent, listCalls, type Step } from '../../trajectory.js';
import { continuePrompt, Transcript } from './transcript.js';

/** Older versions do not flag these messages as injected, so only their text shows it. */
const injectedText =
  /^(?:<(?:local-command-\w+|bash-\w+|task-notification|teammate-message|user-prompt-submit-hook|user-memory-input)\b|\[Request interrupted by user|Caveat: The messages below|This session is being continued from|Base directory for this skill:|Stop hook feedback:)/;
const injectedPrefix = /^(?:\s*<(ide_\w+|system-reminder)>[^]*?<\/\1>)+\s*/;
const declinedNotice = "The user doesn't want to proceed";

function isFlaggedAsInjected({ isMeta, isSynthetic, isCompactSummary, origin }: Fields): boolean {
  const { kind = 'human' } = asFields(origin);
  return isMeta === true || isSynthetic === true || isCompactSummary === true || kind !== 'human';
}

export class Conversation extends Transcript {
  private readonly seenIds = new Set<string>();
  private readonly agentsThatReplied = new Set<string | undefined>();
  /** A slash command becomes a prompt once the agent replies to it. `/model` never gets a reply. */
  private pendingCommand: Step | undefined;

  /** Remembers an event's id. Returns false for history that is written a second time. */
  markSeen({ uuid }: Fields): boolean {
    if (typeof uuid !== 'string') return true;
    const isNew = !this.seenIds.has(uuid);
    this.seenIds.add(uuid);
    return isNew;
  }

  /** Adds a message to the agent. It ends the open reply, unless that reply has made calls. */
  addMessage(source: Step['source'], text: string, event: Fields, subagent?: string): LoggedStep {
    if (!this.openReplies.get(subagent)?.step.calls.length) this.openReplies.delete(subagent);
    return this.addStep(source, text, event, subagent);
  }

  /** Returns the steps, with each result attached to its call. */
  finish(log: LogFile): LoggedStep[] {
    const unmatched = this.attachResults();
    for (let count = 0; count < unmatched; count++) log.skip('a tool result with no call');
    // A command that the user declined was attempted, but did not run.
    for (const { call } of listCalls(this.steps)) {
      if (call.output.startsWith(declinedNotice)) delete call.command;
    }
    return this.steps.filter(hasContent);
  }

  protected override addStep(
    source: Step['source'],
    text: string,
    event: Fields,
    subagent?: string,
  ) {
    const step: LoggedStep = super.addStep(source, text, event, subagent);
    if (typeof event.uuid === 'string') step.key = event.uuid;
    return step;
  }

  protected override addAssistantEvent(event: Fields, subagent?: string): void {
    const { model, content } = asFields(event.message);
    if (model === '<synthetic>') {
      this.addMessage('system', renderContent(content), event, subagent);
      return;
    }
    if (this.pendingCommand && !subagent) {
      this.pendingCommand.source = 'user';
      this.pendingCommand = undefined;
    }
    this.agentsThatReplied.add(subagent);
    super.addAssistantEvent(event, subagent);
    if (typeof event.cwd !== 'string') return;
    for (const call of this.openReplies.get(subagent)?.step.calls ?? []) {
      if (call.command) call.cwd ??= event.cwd;
    }
  }

  protected override addUserEvent(event: Fields, subagent?: string): void {
    const { content } = asFields(event.message);
    const blocks = asFieldsList(content);
    const results = blocks.filter(({ type }) => type === 'tool_result');
    for (const result of results) this.addResult(result, event, subagent);
    const rest = results.length ? blocks.filter(({ type }) => type === 'text') : content;
    const text = renderContent(rest).trim();
    if (!text) return;
    const isInjected = isFlaggedAsInjected(event);
    if (subagent && !this.agentsThatReplied.has(subagent) && !isInjected) {
      this.addSubagentTask(subagent, text, event);
    } else if (continuePrompt.test(text)) super.addUserEvent(event, subagent);
    else if (subagent || isInjected) this.addMessage('system', text, event, subagent);
    else this.addTypedText(text, event);
  }

  protected override addSystemEvent(event: Fields, subagent?: string): void {
    if (event.subtype === 'local_command') this.pendingCommand = undefined;
    super.addSystemEvent(event, subagent);
  }

  /** A user who declines a call may say what to do instead, and that is a prompt. */
  private addResult(result: Fields, event: Fields, subagent?: string): void {
    this.results.push(result);
    const text = result.is_error === true ? renderContent(result.content) : '';
    const feedback = text.startsWith(declinedNotice) && /the user said:\s*([^]+)/.exec(text)?.[1];
    if (feedback) this.addMessage('user', feedback.trim(), event, subagent).midTurn = true;
  }

  private addTypedText(text: string, event: Fields): void {
    const context = injectedPrefix.exec(text)?.[0] ?? '';
    if (context) {
      const step = this.addMessage('system', context.trim(), event);
      step.key &&= `${step.key}:context`;
    }
    const typed = text.slice(context.length);
    if (!typed) return;
    const command = parseSlashCommand(typed);
    const isPrompt = command === undefined && !injectedText.test(typed);
    const step = this.addMessage(isPrompt ? 'user' : 'system', command ?? typed, event);
    this.pendingCommand = command ? step : undefined;
  }
}

/**
 * Adds the prompts that were typed while the agent was working. Claude Code logs such a prompt as
 * operations on a queue, as an attachment, or as both, and it must be added only once.
 */
export class PromptQueue {
  private waiting: string[] = [];
  private readonly delivered: LoggedStep[] = [];

  constructor(private readonly conversation: Conversation) {}

  /**
   * `remove` hands a prompt to the running turn. After `dequeue`, the prompt gets its own record.
   */
  addOperation(record: Fields): void {
    const { operation, content } = record;
    const text = renderContent(content).trim();
    if (operation === 'enqueue') {
      if (text && !text.startsWith('/') && !injectedText.test(text)) this.waiting.push(text);
    } else if (operation === 'popAll') {
      this.waiting = [];
    } else {
      const index = text ? this.waiting.indexOf(text) : 0;
      const [prompt] = index < 0 ? [] : this.waiting.splice(index, 1);
      if (prompt && operation === 'remove') this.delivered.push(this.addPrompt(prompt, record));
    }
  }

  addAttachment(record: Fields, subagent?: string): void {
    const { prompt, commandMode = 'prompt', isMeta } = asFields(record.attachment);
    const text = renderContent(prompt).trim();
    if (subagent || isMeta || commandMode !== 'prompt' || injectedText.test(text)) {
      this.conversation.addMessage('system', text, record, subagent);
      return;
    }
    this.waiting = this.waiting.filter((each) => each !== text);
    // The attachment may add an image to the text that was queued.
    const index = this.delivered.findIndex(({ message }) => text.includes(message));
    const [existing] = index < 0 ? [] : this.delivered.splice(index, 1);
    if (existing) existing.key = asString(record.uuid);
    else this.addPrompt(text, record);
  }

  private addPrompt(text: string, record: Fields): LoggedStep {
    const step = this.conversation.addMessage('user', text, record);
    step.midTurn = true;
    return step;
  }
}
