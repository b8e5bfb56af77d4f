import {
  asFields,
  asFieldsList,
  asString,
  isFields,
  type Fields,
} from '../../../platform/json-lines.js';
import { textOf } from '../../readers/claude-tools.js';
import { completeCall, createCall, type CallOutcome } from '../../tool-calls.js';
import type { ToolCall } from '../../trajectory.js';
import { unknownType, type Log, type LoggedStep } from '../reader.js';
import { said, userSteps } from './harness-text.js';

/** How one harness uses plain messages. */
export interface Dialect {
  /** The calls that a reply makes in its text, given the text of the next message. */
  textCalls(reply: string, next: string): ToolCall[];
  /** What a person said in a message that follows a reply, where it may be a call's output. */
  interjection(text: string, isAwaited: boolean): string | undefined;
}

export const isMessage = (record: Fields) =>
  typeof record.role === 'string' && ('content' in record || 'tool_calls' in record);

const blockTypes = new Set<unknown>(['tool_use', 'tool_result', 'thinking', 'redacted_thinking']);
const blocks = ({ content }: Fields, wanted: string) =>
  asFieldsList(content).filter(({ type }) => type === wanted);

export const wordsOf = ({ content }: Fields = {}): string =>
  asString(content) ?? textOf(asFieldsList(content).filter(({ type }) => !blockTypes.has(type)));

function nativeCalls(message: Fields): ToolCall[] {
  const calls = [...asFieldsList(message.tool_calls), ...[message.function_call].filter(isFields)];
  return [
    ...calls.map((call) => {
      const called = isFields(call.function) ? call.function : call;
      return createCall(call.id, called.name, called.arguments);
    }),
    ...blocks(message, 'tool_use').map(({ id, name, input }) => createCall(id, name, input)),
  ];
}

/** The steps of one conversation. */
export function stepsOfMessages(messages: Fields[], dialect: Dialect, skip: Log['skip']) {
  const steps: LoggedStep[] = [];
  // Ids get reused, so a result is sought only among the unanswered calls of the last reply with any.
  let waiting: ToolCall[] = [];
  let [hasReplied, isAwaited] = [false, false];
  const usesTools = messages.some((message) => nativeCalls(message).length);

  function result(id: unknown, output: string, outcome: CallOutcome = {}): void {
    const named = waiting.findIndex((call) => call.id === id);
    const at = named < 0 ? waiting.findIndex((call) => !id || !call.id) : named;
    const [call] = at < 0 ? [] : waiting.splice(at, 1);
    if (call) completeCall(call, output, outcome);
    else steps.push(said('system', output));
  }
  function reply(message: Fields, next: Fields | undefined): void {
    const text = wordsOf(message);
    const calls = usesTools ? nativeCalls(message) : dialect.textCalls(text, wordsOf(next));
    const reasoning = message.reasoning_content ?? blocks(message, 'thinking')[0]?.thinking;
    steps.push({ source: 'agent', message: text, calls, reasoning: asString(reasoning) });
    if (calls.length) waiting = [...calls];
    hasReplied = true;
    isAwaited = !usesTools && calls.length > 0;
  }
  function user(message: Fields): void {
    for (const block of blocks(message, 'tool_result'))
      result(block.tool_use_id, textOf(block.content), { failed: block.is_error === true });
    const text = wordsOf(message);
    const asked = hasReplied ? dialect.interjection(text, isAwaited) : text;
    if (asked === undefined) result(undefined, text.replace(/^observation:\s?/i, ''));
    else steps.push(...userSteps(asked));
    isAwaited = false;
  }

  for (const [at, message] of messages.entries()) {
    const { role } = message;
    if (role === 'assistant') reply(message, messages[at + 1]);
    else if (role === 'user') user(message);
    else if (role === 'tool' || role === 'function')
      result(message.tool_call_id, wordsOf(message), {
        exitCode: asFields(message.extra).returncode,
      });
    else if (role === 'system' || role === 'developer' || role === 'exit')
      steps.push(said('system', wordsOf(message)));
    else skip(unknownType(role));
  }
  return steps;
}

/** Each record that holds messages, and then the messages that stand bare, as one more. */
export function* conversationsIn(log: Log): Generator<Fields> {
  const messages: Fields[] = [];
  for (const record of log.records()) {
    if (Array.isArray(record.messages)) yield record;
    else if ('role' in record) messages.push(record);
    else log.skip(unknownType(record.type));
  }
  if (messages.length) yield { messages };
}
