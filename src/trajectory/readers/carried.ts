import { asFields, asFieldsList, asString, type Fields } from '../../platform/json-lines.js';
import { fencedCall, functionCalls, keystrokeCalls } from '../logs/formats/text-calls.js';
import { completeCall, createCall } from '../tool-calls.js';
import type { ToolCall } from '../trajectory.js';
import { callOf, settle, textOf } from './claude-tools.js';
import { stepsOfEntries } from './codex-calls.js';
import { startRollout } from './codex-rollout.js';

/** A tool call as the gateway saw it pass from the model to the agent. */
export interface CarriedCall {
  id: string;
  tool: string;
  /** Free text, such as a script or a patch, is under `input`. */
  input: Fields;
  /** What the agent's next request gave under this id. Its own result is normally the last. */
  results: { content: unknown; is_error?: boolean }[];
}

/** An answer of a model that called no tool, and what the agent said to it next. */
export interface CarriedText {
  text: string;
  response?: string;
}

/** The calls that a model wrote in its text, in the forms that agents without tools ask for. */
export const readWrittenCalls = (answers: CarriedText[]): ToolCall[] =>
  answers.flatMap(({ text, response }, turn) => {
    const forms = [functionCalls(text), keystrokeCalls(text), fencedCall(text)];
    const calls = forms.find((found) => found.length) ?? [];
    const last = calls.at(-1);
    if (last && response !== undefined) completeCall(last, response);
    return calls.map((call, at) => ({ ...call, id: `answer-${turn + 1}.${at + 1}` }));
  });

/** Reads calls of tools that are known only by their names and arguments. */
export const readAnyCalls = (carried: CarriedCall[]): ToolCall[] =>
  carried.map(({ id, tool, input, results }) => {
    const call = createCall(id, tool, input);
    const result = results.at(-1);
    if (!result) return call;
    // The Responses API's own shell tool takes a list of commands, and has an outcome for each.
    const outcomes = asFieldsList(result.content).filter((part) => 'outcome' in part);
    const streams = outcomes.flatMap(({ stdout, stderr }) => [stdout, stderr].map(asString));
    completeCall(call, outcomes.length ? streams.join('') : textOf(result.content), {
      exitCode: asFields(outcomes.at(-1)?.outcome).exit_code,
      failed: result.is_error,
    });
    return call;
  });

export const readClaudeCalls = (carried: CarriedCall[]): ToolCall[] =>
  carried.map(({ id, tool, input, results }) => {
    const call = callOf({ id, name: tool, input });
    const result = results.at(-1);
    if (result) settle(call, result, () => undefined);
    return call;
  });

/** A session file says which paths a patch wrote. Here only the patch's own text can. */
function withPatchedPaths(call: ToolCall): ToolCall {
  if (call.tool !== 'apply_patch' || /verification failed|patch rejected/.test(call.output)) {
    return call;
  }
  const { wrote } = createCall('', call.tool, {
    input: call.arguments.input ?? call.arguments.cmd,
  });
  return { ...call, wrote, exitCode: null };
}

/**
 * Reads Codex's calls as if they stood in a session file, so that a script gives the commands that
 * it ran. Where the log has a call intact, only its commands are given: the log knows the rest better.
 */
export function readCodexCalls(carried: CarriedCall[], logged: ToolCall[]): ToolCall[] {
  const { rollout, take } = startRollout();
  const add = (payload: Fields) => {
    take({ type: 'response_item', payload });
  };
  for (const { id, tool, input, results } of carried) {
    add({ type: 'function_call', call_id: id, name: tool, arguments: input });
    for (const { content } of results) add({ type: '_output', call_id: id, output: content });
    take({ type: 'event_msg', payload: { type: 'token_count' } });
  }
  const scripts = new Map(logged.map(({ id, arguments: given }) => [id, given.script]));
  return stepsOfEntries(rollout.entries, []).flatMap(({ calls }, at) => {
    const { id, tool, input } = carried[at] as CarriedCall;
    const isIntact = scripts.has(id) && (tool !== 'exec' || scripts.get(id) === input.input);
    return isIntact ? calls.filter(({ command }) => command) : calls.map(withPatchedPaths);
  });
}
