import {
  asFields,
  asFieldsList,
  asInteger,
  asString,
  parseJsonLines,
  type Fields,
} from '../../platform/json-lines.js';
import { splitCommands } from '../shell/parse.js';
import { scriptIn } from '../tool-calls.js';
import type { Step, ToolCall } from '../trajectory.js';
import { isCut } from './codex-output.js';
import { textsOf } from './codex-rollout.js';

export type Item =
  { message: string } | { reasoning: string } | { call: ToolCall; patched?: string[] };

/** What `codex exec --json` prints: the main thread only, with no times and no working folders. */
export interface Exec {
  thread?: string;
  /** In the order in which they started. */
  items: Item[];
  finished: boolean;
  error?: string;
  gaps: string[];
}

/** Codex prints the whole argument list, quoted for a shell. */
const typedText = (line: string): string =>
  scriptIn(splitCommands(line).at(-1)?.layers[0] ?? []) ?? line;

export function itemOf(id: string, item: Fields): Item | undefined {
  const { type, status, text } = item;
  const exitCode = status === 'completed' ? 0 : status === 'in_progress' ? null : 1;
  switch (type) {
    case 'agent_message':
      return { message: asString(text) ?? '' };
    case 'reasoning':
      return { reasoning: asString(text) ?? '' };
    case 'command_execution': {
      const command = typedText(asString(item.command) ?? '');
      const output = asString(item.aggregated_output) ?? '';
      const result = {
        output,
        exitCode: asInteger(item.exit_code) ?? null,
        ...(isCut(output) && { cut: true }),
      };
      return {
        call: { id, tool: 'exec_command', arguments: { cmd: command }, command, ...result },
      };
    }
    case 'file_change': {
      const paths = asFieldsList(item.changes).flatMap(({ path }) => asString(path) ?? []);
      const call = { id, tool: 'apply_patch', arguments: { paths }, output: '', exitCode };
      return { call: exitCode === 0 ? { ...call, wrote: paths } : call, patched: paths };
    }
    case 'collab_tool_call':
    case 'mcp_tool_call':
    case 'web_search': {
      const { prompt, query } = item;
      const given = {
        ...asFields(item.arguments),
        ...(prompt ? { prompt } : {}),
        ...(query ? { query } : {}),
      };
      const answer = textsOf(asFields(item.result).content).join('\n');
      return {
        call: {
          id,
          tool: asString(item.tool) ?? type,
          arguments: given,
          output: asString(asFields(item.error).message) ?? answer,
          exitCode: null,
        },
      };
    }
    default:
      return undefined;
  }
}

export function readExec(lines: Iterable<string>): Exec {
  const exec: Exec = { items: [], finished: false, gaps: [] };
  const latest = new Map<string, Fields>();
  for (const event of parseJsonLines(lines, "Codex's output", exec.gaps)) {
    const item = asFields(event.item);
    if (typeof item.id === 'string') latest.set(item.id, item);
    if (event.type === 'thread.started') exec.thread ??= asString(event.thread_id);
    if (event.type === 'turn.completed') exec.finished = true;
    if (event.type === 'turn.failed') {
      exec.finished = false;
      exec.error = asString(asFields(event.error).message) ?? 'the turn failed';
    }
  }
  exec.items = [...latest].flatMap(([id, item]) => itemOf(id, item) ?? []);
  return exec;
}

/** Stdout does not say where a response ends, so each call is taken to end one. */
export function stepsOfItems(items: Item[]): Step[] {
  const steps: Step[] = [];
  for (const item of items) {
    let step = steps.at(-1);
    if (!step || step.calls.length || (step.message && !('call' in item)))
      steps.push((step = { source: 'agent', message: '', calls: [] }));
    if ('call' in item) step.calls.push(item.call);
    else if ('message' in item) step.message = item.message;
    else
      step.reasoning = step.reasoning ? `${step.reasoning}\n\n${item.reasoning}` : item.reasoning;
  }
  return steps;
}
