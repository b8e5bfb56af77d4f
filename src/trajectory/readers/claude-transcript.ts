import { asFields, asFieldsList, asString, type Fields } from '../../platform/json-lines.js';
import type { Step, ToolCall } from '../trajectory.js';
import { callOf, settle, textOf, type SavedOutput } from './claude-tools.js';

/** The message that one agent is writing. Agents run at once, so their events interleave. */
interface Draft {
  id: string | undefined;
  step: Step;
  /** It broke off, and the model was asked to carry on in a new message. */
  broken?: boolean;
}

export const carryOn = /^(?:Your response above was cut off|Output token limit hit)/;

/** A model that is asked to carry on may start again instead. */
const extend = (before: string, more: string) =>
  more.startsWith(before) ? more : `${before}\n\n${more}`;

function addBlock(step: Step, { text, thinking }: Fields): void {
  if (typeof text === 'string' && text) step.message = extend(step.message, text);
  if (typeof thinking === 'string' && thinking) {
    step.reasoning = extend(step.reasoning ?? '', thinking);
  }
}

/** Gathers steps from events, which hold one content block each. */
export class Transcript {
  readonly steps: Step[] = [];
  readonly results: Fields[] = [];
  protected readonly drafts = new Map<string | undefined, Draft>();
  private readonly briefed = new Set<string>();

  protected add(source: Step['source'], message: string, event: Fields, subagent?: string): Step {
    const timestamp = asString(event.timestamp);
    const step = {
      source,
      message,
      calls: [],
      ...(timestamp && { timestamp }),
      ...(subagent && { subagent }),
    };
    this.steps.push(step);
    return step;
  }

  /** A foreground sub-agent's brief is printed twice, and a background one's only as a task. */
  protected brief(subagent: string | undefined, text: string | undefined, event: Fields): void {
    if (!subagent || !text || this.briefed.has(subagent)) return;
    this.briefed.add(subagent);
    this.add('system', text, event, subagent);
  }

  assistant(event: Fields, subagent?: string): void {
    const message = asFields(event.message);
    if (message.model === '<synthetic>') return;
    const id = asString(message.id);
    const draft = this.drafts.get(subagent);
    // A stream that breaks when there has only been thinking is retried with no notice.
    const continues =
      draft &&
      ((id && id === draft.id) ||
        (!draft.step.calls.length && (draft.broken ?? !draft.step.message)));
    const step = continues ? draft.step : this.add('agent', '', event, subagent);
    this.drafts.set(subagent, { id, step });
    for (const block of asFieldsList(message.content)) {
      if (block.type === 'tool_use') step.calls.push(callOf(block));
      else addBlock(step, block);
    }
  }

  user(event: Fields, subagent?: string): void {
    const { content } = asFields(event.message);
    const results = asFieldsList(content).filter(({ type }) => type === 'tool_result');
    for (const result of results) this.results.push(result);
    if (results.length) return;
    const text = textOf(content);
    const draft = this.drafts.get(subagent);
    if (!draft) this.brief(subagent, text, event);
    else if (carryOn.test(text)) draft.broken = true;
  }

  system(event: Fields, subagent?: string): void {
    if (event.subtype === 'task_started') {
      this.brief(asString(event.tool_use_id), asString(event.prompt), event);
    } else if (event.subtype === 'compact_boundary') {
      this.add('system', 'The conversation so far was replaced by a summary.', event, subagent);
    }
  }
}

/** Gives each result to its call, in turn where ids repeat. Returns how many found none. */
export function join(steps: Step[], results: Fields[], savedOutput: SavedOutput): number {
  const waiting = new Map<unknown, ToolCall[]>();
  for (const call of steps.flatMap(({ calls }) => calls)) {
    waiting.set(call.id, [...(waiting.get(call.id) ?? []), call]);
  }
  let strays = 0;
  for (const result of results) {
    const call = waiting.get(result.tool_use_id)?.shift();
    if (call) settle(call, result, savedOutput);
    else strays++;
  }
  return strays;
}
