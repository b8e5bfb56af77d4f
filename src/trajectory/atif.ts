import type { Tokens } from '../dataset/schemas/record.js';
import { shellText } from './readers/shell-tools.js';
import type { Step, ToolCall, Trajectory } from './trajectory.js';

/** Null says that a shell's call ran nothing, where a reader would go by its arguments. */
const commandOf = ({ command, tool, arguments: given }: ToolCall) =>
  command ?? (shellText(tool, given) === undefined ? undefined : null);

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
