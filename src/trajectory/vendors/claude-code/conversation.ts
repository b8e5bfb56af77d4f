// An episode needs only the agent's steps. Mining also needs what was said to the agent, and
// whether a person or the harness said it. This file adds that to a transcript.

import { takeFirst } from '../../../platform/collections.js';
import { asFields, asString, type Fields } from '../../../platform/json-lines.js';
import type { LogFile, LoggedStep } from '../../logs/reader.js';
import { listBlocks, parseSlashCommand, renderContent } from '../../messages.js';
import { flattenCalls, hasContent, type Step } from '../../trajectory.js';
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

/** Returns the instructions that an attachment shows the model: a CLAUDE.md, or a hook's output. */
function findInstructions({ type, content }: Fields): string | undefined {
  if (type === 'nested_memory') return asString(asFields(content).content);
  if (type !== 'hook_additional_context' && type !== 'hook_success') return undefined;
  return [content].flat().map(asString).join('\n');
}

export class Conversation extends Transcript {
  private readonly seenIds = new Set<string>();
  private readonly agentsThatReplied = new Set<string | undefined>();
  /** A slash command becomes a prompt once the agent replies to it. `/model` never gets a reply. */
  private pendingCommand: Step | undefined;
  // A prompt typed while the agent is working is logged as operations on a queue, as an attachment,
  // or as both. These two lists ensure that such a prompt is added only once.
  private queuedPrompts: string[] = [];
  private readonly deliveredPrompts: LoggedStep[] = [];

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

  /** `remove` hands a prompt to the running turn. After `dequeue`, it gets its own record. */
  addQueueOperation(record: Fields): void {
    const { operation, content } = record;
    const text = renderContent(content).trim();
    if (operation === 'enqueue') {
      if (text && !text.startsWith('/') && !injectedText.test(text)) this.queuedPrompts.push(text);
    } else if (operation === 'popAll') {
      this.queuedPrompts = [];
    } else {
      const prompt = takeFirst(this.queuedPrompts, (queued) => !text || queued === text);
      if (prompt && operation === 'remove')
        this.deliveredPrompts.push(this.addMidTurnPrompt(prompt, record));
    }
  }

  addAttachment(record: Fields, subagent?: string): void {
    const attachment = asFields(record.attachment);
    const instructions = findInstructions(attachment);
    if (instructions) this.addMessage('system', instructions, record, subagent);
    const { type, prompt, commandMode = 'prompt', isMeta } = attachment;
    if (type !== 'queued_command') return;
    const text = renderContent(prompt).trim();
    if (subagent || isMeta || commandMode !== 'prompt' || injectedText.test(text)) {
      this.addMessage('system', text, record, subagent);
      return;
    }
    this.queuedPrompts = this.queuedPrompts.filter((each) => each !== text);
    // The attachment may add an image to the text that was queued.
    const delivered = takeFirst(this.deliveredPrompts, ({ message }) => text.includes(message));
    if (delivered) delivered.key = asString(record.uuid);
    else this.addMidTurnPrompt(text, record);
  }

  /** Returns the steps, with each result attached to its call. */
  finish(log: LogFile): LoggedStep[] {
    const unmatched = this.attachResults();
    for (let count = 0; count < unmatched; count++) log.skip('a tool result with no call');
    // A command that the user declined was attempted, but did not run.
    for (const call of flattenCalls(this.steps)) {
      if (call.output.startsWith(declinedNotice)) delete call.command;
    }
    return this.steps.filter(hasContent);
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
    const message = asFields(event.message);
    const results = listBlocks(message, 'tool_result');
    for (const result of results) this.addResult(result, event, subagent);
    const text = renderContent(
      results.length ? listBlocks(message, 'text') : message.content,
    ).trim();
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
    if (feedback) this.addMidTurnPrompt(feedback.trim(), event, subagent);
  }

  private addMidTurnPrompt(text: string, event: Fields, subagent?: string): LoggedStep {
    return Object.assign(this.addMessage('user', text, event, subagent), { midTurn: true });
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
