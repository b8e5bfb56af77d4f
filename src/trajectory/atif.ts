import { Type, type Static, type TSchema } from '@sinclair/typebox';
import { Nullable, OneOf } from '../dataset/schemas/building-blocks.js';
import type { Tokens } from '../dataset/schemas/record.js';
import { findCommand } from './tool-calls.js';
import type { Step, ToolCall, Trajectory } from './trajectory.js';

/** Other writers leave a field out or give it as null. */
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

/** As much of ATIF 1.x as a Trajectory holds. */
export const atifSchema = Type.Object({
  agent: Type.Object({
    name: Type.String(),
    version: Type.String(),
    model_name: Maybe(Type.String()),
  }),
  steps: Type.Array(stepSchema),
});

const textOf = (content: Static<typeof Content> | null = null): string =>
  Array.isArray(content)
    ? content.map(({ type, text }) => text ?? `[${type}]`).join('\n')
    : (content ?? '');

function toStep(step: Static<typeof stepSchema>): Step {
  const results = step.observation?.results ?? [];
  const unnamed = results.filter(({ source_call_id }) => !source_call_id);
  const calls = (step.tool_calls ?? []).map((call): ToolCall => {
    const id = call.tool_call_id;
    const { command = findCommand(call.function_name, call.arguments) } = call.extra ?? {};
    const result = results.find(({ source_call_id }) => source_call_id === id) ?? unnamed.shift();
    return {
      id,
      tool: call.function_name,
      arguments: call.arguments,
      output: textOf(result?.content),
      exitCode: result?.extra?.exit_code ?? null,
      command: command ?? undefined,
      cwd: call.extra?.cwd,
      wrote: call.extra?.wrote,
      read: call.extra?.read,
      shown: result?.extra?.shown,
      cut: result?.extra?.cut,
    };
  });
  return {
    source: step.source,
    message: textOf(step.message),
    calls,
    reasoning: step.reasoning_content ?? undefined,
    timestamp: step.timestamp ?? undefined,
    subagent: step.extra?.subagent,
  };
}

export const fromAtif = ({ agent, steps }: Static<typeof atifSchema>): Trajectory => ({
  agent: { name: agent.name, version: agent.version, model: agent.model_name ?? undefined },
  steps: steps.map(toStep),
});

/** Null says that a shell's call ran nothing, where a reader would go by its arguments. */
const commandOf = ({ command, tool, arguments: given }: ToolCall) =>
  command ?? (findCommand(tool, given) === undefined ? undefined : null);

function toAtifStep({ source, message, calls, reasoning, timestamp, subagent }: Step, at: number) {
  const step = {
    step_id: at + 1,
    timestamp,
    source,
    message,
    reasoning_content: reasoning,
    extra: subagent === undefined ? undefined : { subagent },
  };
  if (!calls.length) return step;
  return {
    ...step,
    tool_calls: calls.map((call) => ({
      tool_call_id: call.id,
      function_name: call.tool,
      arguments: call.arguments,
      extra: {
        command: commandOf(call),
        cwd: call.cwd,
        wrote: call.wrote,
        read: call.read,
        restored: call.restored,
      },
    })),
    observation: {
      results: calls.map((call) => ({
        source_call_id: call.id,
        content: call.output,
        extra: { exit_code: call.exitCode, shown: call.shown, cut: call.cut },
      })),
    },
  };
}

/**
 * The Agent Trajectory Interchange Format. It rejects unknown keys, so ours go in `extra`.
 * Sub-agents' steps stand among the rest, so that one number cites any step.
 */
export function toAtif({ agent, steps }: Trajectory, sessionId: string, tokens?: Tokens): object {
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
