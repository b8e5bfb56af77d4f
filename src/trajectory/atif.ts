import type { Step, Trajectory } from './trajectory.js';

function toAtifStep({ source, message, calls }: Step, at: number) {
  const step = { step_id: at + 1, source, message };
  if (!calls.length) return step;
  return {
    ...step,
    tool_calls: calls.map((call) => ({
      tool_call_id: call.id,
      function_name: call.tool,
      arguments: call.arguments,
      extra: { command: call.command, cwd: call.cwd, wrote: call.wrote },
    })),
    observation: {
      results: calls.map((call) => ({
        source_call_id: call.id,
        content: call.output,
        extra: { exit_code: call.exitCode },
      })),
    },
  };
}

/** The Agent Trajectory Interchange Format. It rejects unknown keys, so ours go in `extra`. */
export function toAtif({ agent, steps }: Trajectory, sessionId: string): object {
  return {
    schema_version: 'ATIF-v1.7',
    session_id: sessionId,
    agent: { name: agent.name, version: agent.version, model_name: agent.model },
    steps: steps.map(toAtifStep),
    final_metrics: { total_steps: steps.length },
  };
}
