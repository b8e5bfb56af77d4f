// Turns a plain list of chat messages, in OpenAI's or Anthropic's form, into steps. Several
// harnesses log such a list, and each has its own dialect.

import { takeFirst } from '../../platform/collections.js';
import {
  asFields,
  asFieldsList,
  asString,
  isFields,
  type Fields,
} from '../../platform/json-lines.js';
import { listBlocks, renderContent, splitUserMessage } from '../messages.js';
import { completeCall, createCall, type CallOutcome } from '../tool-calls.js';
import { createStep, type Step, type ToolCall } from '../trajectory.js';
import { skipUnknownType, type LogFile } from './reader.js';

/** How a harness without native tool calls puts calls and results into plain messages. */
export interface ChatDialect {
  /** Finds the calls in a reply's text. The next message shows whether the harness ran them. */
  findCalls(reply: string, nextMessage: string): ToolCall[];
  /** Returns what a person said in a message after a reply, or undefined for a call's output. */
  findPrompt(text: string, isOutputExpected: boolean): string | undefined;
}

const nonTextBlock = /^(tool_use|tool_result|(redacted_)?thinking)$/;

/** Returns a message's text without its calls, results and reasoning. */
export function readMessageText({ content }: Fields = {}): string {
  if (typeof content === 'string') return content;
  const blocks = asFieldsList(content);
  return renderContent(blocks.filter(({ type }) => !nonTextBlock.test(asString(type) ?? '')));
}

function readNativeCalls(message: Fields): ToolCall[] {
  const openAiCalls = asFieldsList(message.tool_calls);
  if (isFields(message.function_call)) openAiCalls.push(message.function_call);
  return [
    ...openAiCalls.map((call) => {
      const details = isFields(call.function) ? call.function : call;
      return createCall(call.id, details.name, details.arguments);
    }),
    ...listBlocks(message, 'tool_use').map(({ id, name, input }) => createCall(id, name, input)),
  ];
}

export function readChatSteps(
  messages: Fields[],
  dialect: ChatDialect,
  log: Pick<LogFile, 'skip'>,
): Step[] {
  const steps: Step[] = [];
  const hasNativeCalls = messages.some((message) => readNativeCalls(message).length);
  // Ids get reused, so a result is matched only with the calls of the last reply that made any.
  let unanswered: ToolCall[] = [];
  let hasReplied = false;
  let isOutputExpected = false;

  function addResult(id: unknown, output: string, outcome?: CallOutcome): void {
    const call =
      takeFirst(unanswered, (each) => each.id === id) ??
      takeFirst(unanswered, (each) => !id || !each.id);
    if (call) completeCall(call, output, outcome);
    else steps.push(createStep('system', output));
  }

  function addReply(message: Fields, next: Fields | undefined): void {
    const text = readMessageText(message);
    const calls = hasNativeCalls
      ? readNativeCalls(message)
      : dialect.findCalls(text, readMessageText(next));
    const reasoning = message.reasoning_content ?? listBlocks(message, 'thinking')[0]?.thinking;
    steps.push({ source: 'agent', message: text, calls, reasoning: asString(reasoning) });
    if (calls.length) unanswered = [...calls];
    hasReplied = true;
    isOutputExpected = !hasNativeCalls && calls.length > 0;
  }

  function addUserMessage(message: Fields): void {
    for (const { tool_use_id, content, is_error } of listBlocks(message, 'tool_result')) {
      addResult(tool_use_id, renderContent(content), { failed: is_error === true });
    }
    const text = readMessageText(message);
    const prompt = hasReplied ? dialect.findPrompt(text, isOutputExpected) : text;
    if (prompt === undefined) addResult(undefined, text.replace(/^observation:\s?/i, ''));
    else steps.push(...splitUserMessage(prompt));
    isOutputExpected = false;
  }

  for (const [index, message] of messages.entries()) {
    const { role } = message;
    if (role === 'assistant') addReply(message, messages[index + 1]);
    else if (role === 'user') addUserMessage(message);
    else if (role === 'tool' || role === 'function') {
      const exitCode = asFields(message.extra).returncode;
      addResult(message.tool_call_id, readMessageText(message), { exitCode });
    } else if (role === 'system' || role === 'developer' || role === 'exit') {
      steps.push(createStep('system', readMessageText(message)));
    } else skipUnknownType(log, role);
  }
  return steps;
}

/** Yields each record that has `messages`, and last a conversation of the bare messages. */
export function* readConversations(log: LogFile): Generator<Fields> {
  const messages: Fields[] = [];
  for (const record of log.records()) {
    if (Array.isArray(record.messages)) yield record;
    else if ('role' in record) messages.push(record);
    else skipUnknownType(log, record.type);
  }
  if (messages.length) yield { messages };
}
