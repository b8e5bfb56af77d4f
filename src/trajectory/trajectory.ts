/** One use of a tool, with what it means for the sensors whatever the harness called it. */
export interface ToolCall {
  id: string;
  tool: string;
  arguments: Record<string, unknown>;
  output: string;
  /** Null when the call was cut off, or the harness does not say. */
  exitCode: number | null;
  /** Set when the call ran shell text. */
  command?: string;
  /** The folder that it ran in, when that is known. */
  cwd?: string;
  /** The paths that a write tool wrote. */
  wrote?: string[];
}

export interface Step {
  source: 'system' | 'user' | 'agent';
  message: string;
  calls: ToolCall[];
}

/** What an agent did, in order. Step numbers, in ATIF and in citations, start at 1. */
export interface Trajectory {
  agent: { name: string; version: string; model?: string };
  steps: Step[];
}

export const callsOf = (steps: Step[]): { step: number; call: ToolCall }[] =>
  steps.flatMap(({ calls }, at) => calls.map((call) => ({ step: at + 1, call })));
