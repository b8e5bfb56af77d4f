// Reads the message lists of mini-swe-agent, both from users' logs and from episodes.

import {
  asFields,
  asFieldsList,
  asString,
  parseFields,
  type Fields,
} from '../../platform/json-lines.js';
import { readGatewayCalls, type GatewayCall } from '../gateway-calls.js';
import {
  readChatSteps,
  readConversations,
  readMessageText,
  type ChatDialect,
} from '../logs/chat.js';
import type { LogReader } from '../logs/reader.js';
import { findFencedCalls } from '../messages.js';
import {
  flattenCalls,
  hasContent,
  type EpisodeLog,
  type Step,
  type ToolCall,
} from '../trajectory.js';

const miniRejection = /^(?:Please always provide EXACTLY ONE|Format error|Command not executed)/;

/** mini-swe-agent puts one of these prefixes before anything that a person types during a run. */
const miniPromptPrefix =
  /^(?:The user added a new task|Interrupted by user|Command not executed\. The user rejected your command with the following message): /;

const miniDialect: ChatDialect = {
  findCalls: (reply, nextMessage) =>
    miniRejection.test(nextMessage) ? [] : findFencedCalls(reply),
  findPrompt: (text) =>
    miniPromptPrefix.test(text) ? text.replace(miniPromptPrefix, '') : undefined,
};

function isMiniRecord(record: Fields): boolean {
  const format = asString(record.trajectory_format);
  if (format !== undefined) return format.startsWith('mini-swe-agent');
  if (record.type !== undefined) return false;
  if (record.role === 'user') return readMessageText(record).startsWith('<returncode>');
  return record.role === 'system' && readMessageText(record).includes('```mswea_bash_command');
}

export const miniSweAgentReader: LogReader = {
  format: 'mini-swe-agent',
  canRead: ({ head }) => head.some(isMiniRecord),
  *read(log) {
    for (const { messages } of readConversations(log)) {
      yield { steps: readChatSteps(asFieldsList(messages), miniDialect, log) };
    }
  },
};

/** The agent ends its turn with a command whose output starts with this line. */
export const submitMarker = 'COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT';

const submitCommand = `(?:echo|printf) +["']?${submitMarker}(?:\\\\n)?["']?`;
const separator = '[ \\t]*(?:&&|;|\\n)\\s*';
const submitInScript = new RegExp(
  `^${submitCommand}(?:${separator}|$)|${separator}${submitCommand}(?=${separator}|$)`,
);

/** The submit command is the harness's protocol and no work of the agent, so it is taken out. */
function removeSubmitCommand(call: ToolCall): ToolCall[] {
  const command = call.command?.replace(submitInScript, '');
  if (command === call.command) return [call];
  return command ? [{ ...call, command, arguments: { ...call.arguments, command } }] : [];
}

/** The model gets a result as JSON, which holds only the two ends of a long output. */
function decodeResult(call: ToolCall, wholeOutput?: string): ToolCall {
  const result = parseFields(call.output);
  if (!result) return call;
  const [head = '', tail = '', note] = ['output_head', 'output_tail', 'exception_info'].map(
    (name) => asString(result[name]),
  );
  const addNote = (text: string) => (text && note ? `${text}\n${note}` : (note ?? text));
  const shown = addNote(asString(result.output) ?? `${head}\n[… the middle is cut …]\n${tail}`);
  if (!result.elided_chars) return { ...call, output: shown };
  return wholeOutput
    ? { ...call, output: addNote(wholeOutput), shown }
    : { ...call, output: shown, cut: true };
}

export function readMiniGatewayCalls(calls: GatewayCall[]): ToolCall[] {
  return readGatewayCalls(calls).flatMap((call) => removeSubmitCommand(decodeResult(call)));
}

/**
 * An answer without a valid call is rejected, and is logged only inside the harness's complaint.
 * Often it is the agent's report to the user, so its words take the place of the complaint.
 */
function recoverAnswer({ extra }: Fields): Fields[] {
  const [choice] = asFieldsList(asFields(asFields(extra).response).choices);
  return choice ? [{ ...asFields(choice.message), tool_calls: [] }] : [];
}

/** Joins what the agent said after its last command. If it said nothing then, its last words count. */
function findReply(steps: Step[]): string {
  const listMessages = (some: Step[]) => some.map(({ message }) => message.trim()).filter(Boolean);
  const closing = listMessages(steps.slice(steps.findLastIndex(({ calls }) => calls.length) + 1));
  return [...new Set(closing)].join('\n\n') || (listMessages(steps).at(-1) ?? '');
}

/**
 * Reads one turn from the trajectory file, which the program writes again after each step.
 * `earlierText` is the file as the turn before left it.
 */
export function readMiniEpisode(text: string, earlierText = ''): EpisodeLog {
  const record = parseFields(text);
  const gaps = record ? [] : ['its trajectory file is missing or cut short'];
  // The new request stands in the place of the earlier turn's last message, which was its exit.
  const earlier = asFieldsList(parseFields(earlierText)?.messages);
  const all = asFieldsList(record?.messages).slice(earlier.length);
  const messages = all.flatMap((message) => {
    if (message.role === 'user') return recoverAnswer(message);
    return message.role === 'assistant' || message.role === 'tool' ? [message] : [];
  });
  const dialect = { ...miniDialect, findCalls: () => [] };
  const logged = readChatSteps(messages, dialect, { skip: (reason) => gaps.push(reason) });

  // The log has one result for each call, in the order of the calls.
  const results = messages
    .filter(({ role }) => role === 'tool')
    .map(({ extra }) => asFields(extra));
  const calls = flattenCalls(logged);
  const exit = asFields(all.find(({ role }) => role === 'exit')?.extra);
  const finished = exit.exit_status === 'Submitted';
  // The call that ends the turn is logged as not executed, and its output as the submission.
  const submitAt = results.findIndex(
    (result) => result.exception_info === 'action was not executed',
  );
  function readCall(call: ToolCall): ToolCall {
    const index = calls.indexOf(call);
    return finished && index === submitAt
      ? { ...call, output: asString(exit.submission) ?? '', exitCode: 0 }
      : decodeResult(call, asString(results[index]?.raw_output));
  }
  const steps = logged
    .map((step) => ({ ...step, calls: step.calls.map(readCall).flatMap(removeSubmitCommand) }))
    .filter(hasContent);

  const status = asString(exit.exit_status);
  // The program gives up on a model that answers three times in a row without a call.
  const hasReplied = finished || status === 'RepeatedFormatError';
  const details = [status, asString(exit.exception_str)].filter(Boolean).join(': ');
  const error = finished || !details ? undefined : details;
  return { steps, reply: hasReplied ? findReply(steps) : '', finished, error, gaps };
}
