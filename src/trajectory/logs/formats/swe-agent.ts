import {
  asFields,
  asFieldsList,
  asString,
  parseFields,
  type Fields,
} from '../../../platform/json-lines.js';
import { completeCall, createCall } from '../../tool-calls.js';
import type { ToolCall } from '../../trajectory.js';
import { unknownType, type LoggedStep, type LogReader, type Session } from '../reader.js';
import { said, userSteps } from './harness-text.js';
import { wordsOf } from './message-list.js';

/** SWE-agent's own commands are written like shell. Any other action is shell. */
const ownCommand =
  /^(open|create|edit|insert|goto|scroll_up|scroll_down|find_file|search_dir|search_file|submit|str_replace_editor)(?:\s|$)/;

function callOf(action: string, openFile: unknown): ToolCall {
  const tool = ownCommand.exec(action)?.[1];
  if (!tool) return createCall('', 'bash', { command: action });
  const [, first, second] = (action.slice(0, 2000).match(/"[^"]*"|'[^']*'|\S+/g) ?? []).map(
    (word) => word.replace(/^["']|["']$/g, ''),
  );
  if (tool === 'str_replace_editor')
    return createCall('', tool, { action, command: first, path: second });
  if (tool === 'open' || tool === 'create') return createCall('', tool, { action, path: first });
  const isEdit = (tool === 'edit' || tool === 'insert') && openFile !== 'n/a';
  return createCall('', tool, isEdit ? { action, path: openFile } : { action });
}

const statusLines = /\n\(Open file: (.*)\)\n\(Current directory: (.*)\)\nbash-\$\s*$/;

/** The entries of a missing `trajectory`. Each observation ends with the state that it left. */
const entriesIn = (history: Fields[]): Fields[] =>
  history.flatMap((message, at) => {
    if (message.role !== 'assistant' || message.is_demo) return [];
    const next = history[at + 1];
    const text = next?.role === 'assistant' ? '' : wordsOf(next);
    const [status = '', open_file, working_dir] = statusLines.exec(text) ?? [];
    return {
      action: message.action,
      thought: message.thought ?? wordsOf(message),
      observation: text.slice(0, text.length - status.length),
      state: { open_file, working_dir },
    };
  });

function sessionOf(record: Fields): Session {
  const history = asFieldsList(record.history);
  const first = history.findIndex(({ role, is_demo }) => role === 'assistant' && !is_demo);
  const steps: LoggedStep[] = (first < 0 ? history : history.slice(0, first)).flatMap((message) =>
    message.role === 'user' && !message.is_demo
      ? userSteps(wordsOf(message))
      : said('system', wordsOf(message)),
  );
  const trajectory = asFieldsList(record.trajectory);
  let [before, cwd]: [Fields?, string?] = [];
  for (const entry of trajectory.length ? trajectory : entriesIn(history)) {
    // Older runs give the state before the action, as JSON text. Newer ones give the state after it.
    const older = parseFields(asString(entry.state) ?? '');
    const state = older ?? before ?? asFields(entry.state);
    before = asFields(entry.state);
    cwd ??= asString(state.working_dir);
    const action = asString(entry.action)?.trim();
    const calls = action ? [callOf(action, state.open_file)] : [];
    for (const call of calls)
      completeCall(call, asString(entry.observation) ?? '', { cwd: state.working_dir });
    const message = asString(entry.thought) ?? asString(entry.response) ?? '';
    steps.push({ source: 'agent', message: message.trim(), calls });
  }
  return { cwd, steps };
}

const isRun = ({ trajectory, history }: Fields) =>
  asFieldsList(trajectory).some(
    (entry) => typeof entry.action === 'string' && 'thought' in entry,
  ) ||
  asFieldsList(history).some(
    (message) => 'role' in message && 'content' in message && 'agent' in message,
  );

export const sweAgent: LogReader = {
  format: 'swe-agent',
  recognises: ({ head }) => head.some(isRun),
  *read(log) {
    for (const record of log.records()) {
      if (isRun(record)) yield sessionOf(record);
      else log.skip(unknownType(record.type));
    }
  },
};
