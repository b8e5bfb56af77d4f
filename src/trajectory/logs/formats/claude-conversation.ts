import { asFields, asFieldsList, type Fields } from '../../../platform/json-lines.js';
import { textOf } from '../../readers/claude-tools.js';
import { carryOn, join, Transcript } from '../../readers/claude-transcript.js';
import { listCalls, type Step } from '../../trajectory.js';
import type { Log, LoggedStep } from '../reader.js';
import { slashCommand } from './harness-text.js';

/** Older versions flag none of these, so only the text tells. */
const harnessText =
  /^(?:<(?:local-command-\w+|bash-\w+|task-notification|teammate-message|user-prompt-submit-hook|user-memory-input)\b|\[Request interrupted by user|Caveat: The messages below|This session is being continued from|Base directory for this skill:|Stop hook feedback:)/;
const preamble = /^(?:\s*<(ide_\w+|system-reminder)>[^]*?<\/\1>)+\s*/;
const refusal = "The user doesn't want to proceed";
const feedback = /the user said:\s*([^]+)/;

export const isHarnessText = (text: string) => harnessText.test(text);

function isFlagged({ isMeta, isSynthetic, isCompactSummary, origin }: Fields): boolean {
  const { kind = 'human' } = asFields(origin);
  return isMeta === true || isSynthetic === true || isCompactSummary === true || kind !== 'human';
}

/** A transcript that also keeps what was said to the agent, and tells who said it. */
export class Conversation extends Transcript {
  private readonly seen = new Set<string>();
  private readonly begun = new Set<string | undefined>();
  /** A slash command is a request only if the agent takes it up. `/model` and `/exit` are not. */
  private command: Step | undefined;

  protected override add(
    source: Step['source'],
    message: string,
    event: Fields,
    subagent?: string,
  ): LoggedStep {
    const step: LoggedStep = super.add(source, message, event, subagent);
    if (typeof event.uuid === 'string') step.key = event.uuid;
    return step;
  }

  /** False for history that is written a second time. */
  isNew({ uuid }: Fields): boolean {
    return typeof uuid !== 'string' || this.seen.size < this.seen.add(uuid).size;
  }

  say(source: Step['source'], text: string, event: Fields, subagent?: string): LoggedStep {
    // Text may come between the calls of one reply, but it ends a reply that has made none.
    if (!this.drafts.get(subagent)?.step.calls.length) this.drafts.delete(subagent);
    return this.add(source, text, event, subagent);
  }

  override assistant(event: Fields, subagent?: string): void {
    const { model, content } = asFields(event.message);
    if (model === '<synthetic>') {
      this.say('system', textOf(content), event, subagent);
      return;
    }
    if (this.command && !subagent) {
      this.command.source = 'user';
      this.command = undefined;
    }
    this.begun.add(subagent);
    super.assistant(event, subagent);
    if (typeof event.cwd !== 'string') return;
    for (const call of this.drafts.get(subagent)?.step.calls ?? [])
      if (call.command) call.cwd ??= event.cwd;
  }

  override user(event: Fields, subagent?: string): void {
    const { content } = asFields(event.message);
    const blocks = asFieldsList(content);
    const results = blocks.filter(({ type }) => type === 'tool_result');
    for (const result of results) this.answer(result, event, subagent);
    const rest = results.length ? blocks.filter(({ type }) => type === 'text') : content;
    const text = textOf(rest).trim();
    if (!text) return;
    if (subagent && !this.begun.has(subagent) && !isFlagged(event))
      this.brief(subagent, text, event);
    else if (carryOn.test(text)) super.user(event, subagent);
    else if (subagent || isFlagged(event)) this.say('system', text, event, subagent);
    else this.typed(text, event);
  }

  override system(event: Fields, subagent?: string): void {
    if (event.subtype === 'local_command') this.command = undefined;
    super.system(event, subagent);
  }

  private answer(result: Fields, event: Fields, subagent?: string): void {
    this.results.push(result);
    const text = result.is_error === true ? textOf(result.content) : '';
    const said = text.startsWith(refusal) && feedback.exec(text)?.[1];
    if (said) this.say('user', said.trim(), event, subagent).midTurn = true;
  }

  private typed(text: string, event: Fields): void {
    const context = preamble.exec(text)?.[0] ?? '';
    if (context) {
      const step = this.say('system', context.trim(), event);
      step.key &&= `${step.key}:context`;
    }
    const request = text.slice(context.length);
    if (!request) return;
    const command = slashCommand(request);
    const isPrompt = command === undefined && !isHarnessText(request);
    const step = this.say(isPrompt ? 'user' : 'system', command ?? request, event);
    this.command = command ? step : undefined;
  }

  /** The steps, with each result given to its call. */
  finish(skip: Log['skip']): LoggedStep[] {
    const strays = join(this.steps, this.results, () => undefined);
    for (let left = strays; left > 0; left--) skip('a tool result with no call');
    // A call that the user turned down was attempted, but ran nothing.
    for (const { call } of listCalls(this.steps))
      if (call.output.startsWith(refusal)) delete call.command;
    return this.steps.filter(({ message, calls, reasoning }) =>
      Boolean(message || calls.length || reasoning),
    );
  }
}
