// Reads what `codex exec --json` prints. That covers only the main thread, and has no prompts,
// times or working folders.

import {
  asFields,
  asFieldsList,
  asInteger,
  asString,
  parseJsonLines,
  type Fields,
} from '../../../platform/json-lines.js';
import { skipUnknownType, type LoggedSession, type LogReader } from '../../logs/reader.js';
import { listTextBlocks } from '../../messages.js';
import { splitCommands } from '../../shell/parse.js';
import { asStrings, createBareCall, findShellScript } from '../../tool-calls.js';
import { createStep, type Step, type ToolCall } from '../../trajectory.js';
import { isTruncated } from './output.js';

/** One item of the output. It has a message, reasoning or a call. */
export interface StdoutItem {
  message?: string;
  reasoning?: string;
  call?: ToolCall;
  /** The paths of the call, when it is a patch. */
  patchedPaths?: string[];
}

export interface CodexStdout {
  threadId?: string;
  /** The items, in the order in which they started. */
  items: StdoutItem[];
  finished: boolean;
  error?: string;
  gaps: string[];
}

/** Reads the output of one episode. */
export function readStdout(lines: Iterable<string>): CodexStdout {
  const stdout: CodexStdout = { items: [], finished: false, gaps: [] };
  const latestItems = new Map<string, Fields>();
  for (const event of parseJsonLines(lines, "Codex's output", stdout.gaps)) {
    const item = asFields(event.item);
    if (typeof item.id === 'string') latestItems.set(item.id, item);
    if (event.type === 'thread.started') stdout.threadId ??= asString(event.thread_id);
    if (event.type === 'turn.completed') stdout.finished = true;
    if (event.type === 'turn.failed') {
      stdout.finished = false;
      stdout.error = asString(asFields(event.error).message) ?? 'the turn failed';
    }
  }
  stdout.items = [...latestItems].flatMap(([id, item]) => readItem(id, item) ?? []);
  return stdout;
}

const ignoredTypes = new Set<unknown>([
  'error',
  'todo_list',
  'turn.completed',
  'turn.failed',
  'turn.started',
]);

function isItemEvent({ type }: Fields): boolean {
  return type === 'item.started' || type === 'item.updated' || type === 'item.completed';
}

/** Reads saved output for mining. One file may hold several runs, of one thread or of several. */
export const codexStdoutReader: LogReader = {
  format: 'codex-exec-json',
  canRead: ({ head }) =>
    head.some(
      (event) =>
        (event.type === 'thread.started' && 'thread_id' in event) ||
        (isItemEvent(event) && 'item' in event),
    ),

  *read(log) {
    let session: LoggedSession = { steps: [] };
    const latestItems = new Map<string, Fields>();
    /** Each run numbers its items from 0, even a run that resumes a thread. */
    function finishRun(): void {
      const items: StdoutItem[] = [];
      for (const [id, fields] of latestItems) {
        const item = readItem(id, fields);
        if (item) items.push(item);
        else if (!ignoredTypes.has(fields.type)) skipUnknownType(log, fields.type);
      }
      session.steps = session.steps.concat(groupIntoSteps(items));
      latestItems.clear();
    }

    for (const event of log.records()) {
      if (isItemEvent(event)) {
        const item = asFields(event.item);
        latestItems.set(asString(item.id) ?? `#${latestItems.size}`, item);
      } else if (event.type === 'thread.started') {
        finishRun();
        const id = asString(event.thread_id);
        if (id === session.id) continue;
        yield session;
        session = { id, steps: [] };
      } else if (!ignoredTypes.has(event.type)) skipUnknownType(log, event.type);
    }
    finishRun();
    yield session;
  },
};

function readItem(id: string, item: Fields): StdoutItem | undefined {
  switch (item.type) {
    case 'agent_message':
      return { message: asString(item.text) ?? '' };
    case 'reasoning':
      return { reasoning: asString(item.text) ?? '' };
    case 'command_execution': {
      // Codex prints the shell's whole argument list, such as `/bin/bash -lc 'ls'`.
      const line = asString(item.command) ?? '';
      const command = findShellScript(splitCommands(line).at(-1)?.layers[0] ?? []) ?? line;
      const output = asString(item.aggregated_output) ?? '';
      const exitCode = asInteger(item.exit_code) ?? null;
      const args = { cmd: command };
      const call = { id, tool: 'exec_command', arguments: args, command, output, exitCode };
      return { call: isTruncated(output) ? { ...call, cut: true } : call };
    }
    case 'file_change': {
      const paths = asStrings(asFieldsList(item.changes).map(({ path }) => path));
      const exitCode = item.status === 'in_progress' ? null : Number(item.status !== 'completed');
      const call = { id, tool: 'apply_patch', arguments: { paths }, output: '', exitCode };
      return { call: exitCode === 0 ? { ...call, wrote: paths } : call, patchedPaths: paths };
    }
    case 'collab_tool_call':
    case 'mcp_tool_call':
    case 'web_search': {
      const args = { ...asFields(item.arguments) };
      if (item.prompt) args.prompt = item.prompt;
      if (item.query) args.query = item.query;
      const call = createBareCall(id, asString(item.tool) ?? item.type, args);
      const error = asString(asFields(item.error).message);
      call.output = error ?? listTextBlocks(asFields(item.result).content).join('\n');
      return { call };
    }
    default:
      return undefined;
  }
}

/** The output does not show where a response ends, so each call is taken to end a step. */
export function groupIntoSteps(items: StdoutItem[]): Step[] {
  const steps: Step[] = [];
  for (const { call, message, reasoning } of items) {
    let step = steps.at(-1);
    if (!step || step.calls.length || (step.message && !call)) {
      step = createStep('agent', '');
      steps.push(step);
    }
    if (call) step.calls.push(call);
    else if (message !== undefined) step.message = message;
    else step.reasoning = step.reasoning ? `${step.reasoning}\n\n${reasoning ?? ''}` : reasoning;
  }
  return steps;
}
