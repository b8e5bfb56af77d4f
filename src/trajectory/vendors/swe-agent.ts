// Reads the `.traj` files of SWE-agent.

import {
  asFields,
  asFieldsList,
  asString,
  parseFields,
  type Fields,
} from '../../platform/json-lines.js';
import { readMessageText } from '../logs/chat.js';
import { readKnownRecords, type LoggedSession, type LogReader } from '../logs/reader.js';
import { splitUserMessage } from '../messages.js';
import { completeCall, createCall } from '../tool-calls.js';
import { createStep, type ToolCall } from '../trajectory.js';

export const sweAgentReader: LogReader = {
  format: 'swe-agent',
  canRead: ({ head }) => head.some(isSweAgentRun),
  *read(log) {
    for (const record of readKnownRecords(log, isSweAgentRun)) yield readSession(record);
  },
};

function isSweAgentRun({ trajectory, history }: Fields): boolean {
  return (
    asFieldsList(trajectory).some((each) => typeof each.action === 'string' && 'thought' in each) ||
    asFieldsList(history).some((each) => 'role' in each && 'content' in each && 'agent' in each)
  );
}

function readSession(record: Fields): LoggedSession {
  const history = asFieldsList(record.history);
  const firstReply = history.findIndex(({ role, is_demo }) => role === 'assistant' && !is_demo);
  const steps = (firstReply < 0 ? history : history.slice(0, firstReply)).flatMap((message) =>
    message.role === 'user' && !message.is_demo
      ? splitUserMessage(readMessageText(message))
      : createStep('system', readMessageText(message)),
  );

  const trajectory = asFieldsList(record.trajectory);
  let previousState: Fields | undefined;
  let cwd: string | undefined;
  for (const entry of trajectory.length ? trajectory : rebuildTrajectory(history)) {
    // Older runs give the state before the action, as JSON text, and newer runs the state after.
    const state =
      parseFields(asString(entry.state) ?? '') ?? previousState ?? asFields(entry.state);
    previousState = asFields(entry.state);
    cwd ??= asString(state.working_dir);
    const action = asString(entry.action)?.trim();
    const call = action ? readCall(action, state.open_file) : undefined;
    if (call) completeCall(call, asString(entry.observation) ?? '', { cwd: state.working_dir });
    const message = asString(entry.thought) ?? asString(entry.response) ?? '';
    steps.push(createStep('agent', message.trim(), call ? [call] : []));
  }
  return { cwd, steps };
}

/** Each observation ends with these lines, which give the state that the action left. */
const statusLines = /\n\(Open file: (.*)\)\n\(Current directory: (.*)\)\nbash-\$\s*$/;

/** Rebuilds a missing `trajectory` from the message history. */
function rebuildTrajectory(history: Fields[]): Fields[] {
  return history.flatMap((message, index) => {
    if (message.role !== 'assistant' || message.is_demo) return [];
    const next = history[index + 1];
    const text = next?.role === 'assistant' ? '' : readMessageText(next);
    const [status = '', open_file, working_dir] = statusLines.exec(text) ?? [];
    return {
      action: message.action,
      thought: message.thought ?? readMessageText(message),
      observation: text.slice(0, text.length - status.length),
      state: { open_file, working_dir },
    };
  });
}

/** SWE-agent's own tools are written like shell commands. Any other action is real shell text. */
const builtInTool =
  /^(open|create|edit|insert|goto|scroll_up|scroll_down|find_file|search_dir|search_file|submit|str_replace_editor)(?:\s|$)/;

function readCall(action: string, openFile: unknown): ToolCall {
  const tool = builtInTool.exec(action)?.[1];
  if (!tool) return createCall('', 'bash', { command: action });
  const words = action.slice(0, 2000).match(/"[^"]*"|'[^']*'|\S+/g) ?? [];
  const [, first, second] = words.map((word) => word.replace(/^["']|["']$/g, ''));
  if (tool === 'str_replace_editor') {
    return createCall('', tool, { action, command: first, path: second });
  }
  if (tool === 'open' || tool === 'create') return createCall('', tool, { action, path: first });
  const isEdit = (tool === 'edit' || tool === 'insert') && openFile !== 'n/a';
  return createCall('', tool, isEdit ? { action, path: openFile } : { action });
}
