// Writes and reads the Agent Trajectory Interchange Format (ATIF), in which episodes are stored.
// ATIF rejects unknown keys, so Paranoia's own fields go under `extra`.

import { Type, type Static, type TSchema } from '@sinclair/typebox';
import { Nullable, OneOf } from '../dataset/schemas/building-blocks.js';
import type { Tokens } from '../dataset/schemas/record.js';
import { takeFirst } from '../platform/collections.js';
import {
  asFields,
  asFieldsList,
  asInteger,
  asString,
  isFields,
  type Fields,
} from '../platform/json-lines.js';
import { renderContent } from './messages.js';
import { asStrings, completeCall, createCall, findCommand } from './tool-calls.js';
import type { Step, ToolCall, Trajectory } from './trajectory.js';

/** Other writers either leave a field out or give it as null. */
const Maybe = <T extends TSchema>(value: T) => Type.Optional(Nullable(value));

const Content = Type.Union([
  Type.String(),
  Type.Array(Type.Object({ type: Type.String(), text: Maybe(Type.String()) })),
]);
const Paths = Type.Optional(Type.Array(Type.String()));

const callSchema = Type.Object({
  tool_call_id: Type.String(),
  function_name: Type.String(),
  arguments: Type.Record(Type.String(), Type.Unknown()),
  extra: Maybe(
    Type.Object({
      command: Maybe(Type.String()),
      cwd: Type.Optional(Type.String()),
      wrote: Paths,
      read: Paths,
    }),
  ),
});

const resultSchema = Type.Object({
  source_call_id: Maybe(Type.String()),
  content: Maybe(Content),
  extra: Maybe(
    Type.Object({
      exit_code: Maybe(Type.Integer()),
      shown: Type.Optional(Type.String()),
      cut: Type.Optional(Type.Boolean()),
    }),
  ),
});

const stepSchema = Type.Object({
  source: OneOf(['system', 'user', 'agent']),
  message: Content,
  timestamp: Maybe(Type.String()),
  reasoning_content: Maybe(Type.String()),
  tool_calls: Maybe(Type.Array(callSchema)),
  observation: Maybe(Type.Object({ results: Type.Array(resultSchema) })),
  extra: Maybe(Type.Object({ subagent: Type.Optional(Type.String()) })),
});

/** The part of ATIF 1.x that a Trajectory can hold. */
export const atifSchema = Type.Object({
  agent: Type.Object({
    name: Type.String(),
    version: Type.String(),
    model_name: Maybe(Type.String()),
  }),
  steps: Type.Array(stepSchema),
});

/** Sub-agents' steps are written among the others, so that one number can cite any step. */
export function toAtif({ agent, steps }: Trajectory, sessionId: string, counted?: Tokens): object {
  // If an answer gave no usage, the totals would be too low.
  const tokens = counted?.uncounted ? undefined : counted;
  return {
    schema_version: 'ATIF-v1.7',
    session_id: sessionId,
    agent: { name: agent.name, version: agent.version, model_name: agent.model },
    steps: steps.map(toAtifStep),
    final_metrics: {
      total_prompt_tokens: tokens?.input,
      total_completion_tokens: tokens?.output,
      total_cached_tokens: tokens?.cached,
      total_steps: steps.length,
    },
  };
}

function toAtifStep(step: Step, index: number): object {
  const { source, message, calls, reasoning, timestamp, subagent } = step;
  const fields = {
    step_id: index + 1,
    timestamp,
    source,
    message,
    reasoning_content: reasoning,
    extra: subagent === undefined ? undefined : { subagent },
  };
  if (!calls.length) return fields;
  const results = calls.map(({ id, output, exitCode, shown, cut }) => ({
    source_call_id: id,
    content: output,
    extra: { exit_code: exitCode, shown, cut },
  }));
  return { ...fields, tool_calls: calls.map(toAtifCall), observation: { results } };
}

function toAtifCall(call: ToolCall): object {
  const { cwd, wrote, read, restored } = call;
  // A null command tells readers that nothing ran, although the arguments look like a command.
  const looksLikeCommand = findCommand(call.tool, call.arguments) !== undefined;
  const command = call.command ?? (looksLikeCommand ? null : undefined);
  return {
    tool_call_id: call.id,
    function_name: call.tool,
    arguments: call.arguments,
    extra: { command, cwd, wrote, read, restored },
  };
}

export function fromAtif({ agent, steps }: Static<typeof atifSchema>): Trajectory {
  return {
    agent: { name: agent.name, version: agent.version, model: agent.model_name ?? undefined },
    steps: steps.map((step) => ({
      source: step.source,
      message: renderContent(step.message),
      calls: readAtifCalls(step).calls,
      reasoning: step.reasoning_content ?? undefined,
      timestamp: step.timestamp ?? undefined,
      subagent: step.extra?.subagent,
    })),
  };
}

/** Lists a step's results. Some writers give a single result in place of the list. */
export function listAtifResults({ observation }: Fields): Fields[] {
  if (!isFields(observation)) return [];
  return 'results' in observation ? asFieldsList(observation.results) : [observation];
}

/**
 * Reads the calls of a step with their results, and also returns the results that belong to no
 * call. `misplaced` holds, by call id, the results that the writer put in other steps.
 */
export function readAtifCalls(step: Fields, misplaced = new Map<string, Fields>()) {
  const entries = asFieldsList(step.tool_calls);
  const unmatched = listAtifResults(step);
  const results = entries.map((entry) => {
    const id = asString(entry.tool_call_id ?? entry.id) ?? '';
    return takeFirst(unmatched, (result) => result.source_call_id === id) ?? misplaced.get(id);
  });
  // A terminal gives one screen of output for several commands, and shows it after the last one.
  const unanswered = [...results.keys()].filter((index) => !results[index]);
  for (const index of unanswered.slice(Math.max(0, unanswered.length - unmatched.length))) {
    results[index] = unmatched.shift();
  }
  return { calls: entries.map((entry, index) => readCall(entry, results[index])), unmatched };
}

function readCall(entry: Fields, result: Fields | undefined): ToolCall {
  const { tool_call_id, id, function_name, name } = entry;
  const call = createCall(tool_call_id ?? id, function_name ?? name, entry.arguments);
  const extra = asFields(entry.extra);
  const resultExtra = asFields(result?.extra);
  const hasExitCode = 'exit_code' in resultExtra;
  const exitCode = asInteger(resultExtra.exit_code) ?? null;
  call.command = extra.command === null ? undefined : (asString(extra.command) ?? call.command);
  if (result) {
    const hasFailed = Boolean(exitCode) || asFields(result.result).success === false;
    completeCall(call, renderContent(result.content), hasFailed ? { failed: true } : {});
  }
  // Paranoia writes both kinds of `extra`, and leaves nothing in them to be inferred.
  const inferred: Partial<ToolCall> = isFields(entry.extra) && hasExitCode ? {} : call;
  return {
    id: call.id,
    tool: call.tool,
    arguments: call.arguments,
    output: call.output,
    exitCode: hasExitCode ? exitCode : call.exitCode,
    command: call.command,
    cwd: asString(extra.cwd) ?? inferred.cwd,
    wrote: Array.isArray(extra.wrote) ? asStrings(extra.wrote) : inferred.wrote,
    read: Array.isArray(extra.read) ? asStrings(extra.read) : inferred.read,
    shown: asString(resultExtra.shown),
    cut: typeof resultExtra.cut === 'boolean' ? resultExtra.cut : undefined,
  };
}
