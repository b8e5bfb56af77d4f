// Builds an agent's steps from Claude Code's events, and reads the output of an episode.

import { groupBy } from '../../../platform/collections.js';
import {
  asFields,
  asFieldsList,
  asString,
  parseJsonLines,
  type Fields,
} from '../../../platform/json-lines.js';
import { plural } from '../../../platform/text.js';
import type { LoggedStep } from '../../logs/reader.js';
import { compactionNotice, listBlocks, renderContent } from '../../messages.js';
import {
  createStep,
  flattenCalls,
  type EpisodeLog,
  type Step,
  type ToolCall,
} from '../../trajectory.js';
import { applyCwdResets, applyToolResult, readToolUse, type SavedOutputReader } from './tools.js';

/** The reply that an agent is writing. Each event adds one content block to it. */
interface OpenReply {
  messageId: string | undefined;
  step: Step;
  /** True when the reply broke off and the model was asked to continue in a new message. */
  wasCutOff?: boolean;
}

export const continuePrompt = /^(?:Your response above was cut off|Output token limit hit)/;

/** A model that is asked to continue may start again, and then its new text replaces the old. */
function appendText(text: string, more: string): string {
  return more.startsWith(text) ? more : `${text}\n\n${more}`;
}

export function isMessageEvent({ type }: Fields): boolean {
  return type === 'assistant' || type === 'user' || type === 'system';
}

/** Collects the steps of an agent and its sub-agents, whose events interleave. */
export class Transcript {
  readonly steps: Step[] = [];
  protected readonly results: Fields[] = [];
  /** The key is the sub-agent's name, or undefined for the main agent. */
  protected readonly openReplies = new Map<string | undefined, OpenReply>();
  private readonly subagentsWithTask = new Set<string>();

  addEvent(event: Fields, subagent?: string): void {
    if (event.type === 'assistant') this.addAssistantEvent(event, subagent);
    else if (event.type === 'user') this.addUserEvent(event, subagent);
    else if (event.type === 'system') this.addSystemEvent(event, subagent);
  }

  /** Gives each result to its call, in order where ids repeat. Returns how many had no call. */
  attachResults(readSaved?: SavedOutputReader): number {
    const unanswered = groupBy<ToolCall, unknown>(flattenCalls(this.steps), ({ id }) => id);
    let unmatched = 0;
    for (const result of this.results) {
      const call = unanswered.get(result.tool_use_id)?.shift();
      if (call) applyToolResult(call, result, readSaved);
      else unmatched++;
    }
    return unmatched;
  }

  protected addStep(source: Step['source'], message: string, event: Fields, subagent?: string) {
    const step: LoggedStep = createStep(source, message);
    const timestamp = asString(event.timestamp);
    if (timestamp) step.timestamp = timestamp;
    if (subagent) step.subagent = subagent;
    if (typeof event.uuid === 'string') step.key = event.uuid;
    this.steps.push(step);
    return step;
  }

  /** A sub-agent's task may be printed twice, as an event and as a message, but is added once. */
  protected addSubagentTask(subagent: string | undefined, task: string | undefined, event: Fields) {
    if (!subagent || !task || this.subagentsWithTask.has(subagent)) return;
    this.subagentsWithTask.add(subagent);
    this.addStep('system', task, event, subagent);
  }

  protected addAssistantEvent(event: Fields, subagent?: string): void {
    const message = asFields(event.message);
    if (message.model === '<synthetic>') return;
    const messageId = asString(message.id);
    const open = this.openReplies.get(subagent);
    const step =
      open && isContinuation(open, messageId)
        ? open.step
        : this.addStep('agent', '', event, subagent);
    this.openReplies.set(subagent, { messageId, step });
    for (const block of asFieldsList(message.content)) {
      if (block.type === 'tool_use') step.calls.push(readToolUse(block));
      const text = asString(block.text);
      const thinking = asString(block.thinking);
      if (text) step.message = appendText(step.message, text);
      if (thinking) step.reasoning = appendText(step.reasoning ?? '', thinking);
    }
  }

  protected addUserEvent(event: Fields, subagent?: string): void {
    const message = asFields(event.message);
    const results = listBlocks(message, 'tool_result');
    const { returnCodeInterpretation } = asFields(event.tool_use_result ?? event.toolUseResult);
    for (const result of results) this.results.push({ ...result, returnCodeInterpretation });
    if (results.length) return;
    const text = renderContent(message.content);
    const open = this.openReplies.get(subagent);
    if (!open) this.addSubagentTask(subagent, text, event);
    else if (continuePrompt.test(text)) open.wasCutOff = true;
  }

  protected addSystemEvent(event: Fields, subagent?: string): void {
    if (event.subtype === 'task_started') {
      this.addSubagentTask(asString(event.tool_use_id), asString(event.prompt), event);
    } else if (event.subtype === 'compact_boundary') {
      this.addStep('system', compactionNotice, event, subagent);
    }
  }
}

function isContinuation(open: OpenReply, messageId: string | undefined): boolean {
  if (messageId && messageId === open.messageId) return true;
  // When a stream breaks after nothing but thinking, Claude Code retries it without a notice.
  return !open.step.calls.length && (open.wasCutOff ?? !open.step.message);
}

/** Reads what `claude -p --output-format stream-json --verbose` printed during one episode. */
export function readClaudeEpisode(
  lines: Iterable<string>,
  readSaved: SavedOutputReader,
): EpisodeLog {
  const gaps: string[] = [];
  const transcript = new Transcript();
  let result: Fields | undefined;
  for (const event of parseJsonLines(lines, "Claude Code's output", gaps)) {
    const subagent = asString(event.parent_tool_use_id);
    transcript.addEvent(event, subagent);
    // A background task that ends starts another turn, which needs a result of its own.
    if (event.type === 'result') result = event;
    else if (!subagent && (event.type === 'assistant' || event.subtype === 'init')) {
      result = undefined;
    }
  }

  const { steps } = transcript;
  const unmatched = transcript.attachResults(readSaved);
  if (unmatched) gaps.push(`${plural(unmatched, 'tool result')} had no call`);
  applyCwdResets(steps);

  if (!result) {
    gaps.push("Claude Code's output stops before the end of the turn");
    return { steps, reply: '', finished: false, gaps };
  }
  const error = findError(result);
  if (error) return { steps, reply: '', finished: false, error, gaps };
  // Claude Code reports a success even when the model's stream closed early without an error.
  if (result.stop_reason === null) gaps.push("the model's last message may have been cut short");
  // The result event repeats only the last block of the reply, so the reply comes from the steps.
  const last = steps.findLast(({ source, subagent }) => source === 'agent' && !subagent);
  return { steps, reply: last?.calls.length === 0 ? last.message : '', finished: true, gaps };
}

/** An API failure has the subtype "success", with its message where the reply would be. */
function findError({ is_error, subtype, result, errors }: Fields): string | undefined {
  if (subtype === 'success' && is_error !== true) return undefined;
  const listed = Array.isArray(errors) ? errors.map(asString).join('\n') : '';
  return [asString(result), listed, asString(subtype)].find(Boolean) ?? 'unknown error';
}
