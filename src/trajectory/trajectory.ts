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
  /** The paths that a read tool read. */
  read?: string[];
  /** What the model was given, where that is not `output`: a preview, or what its script printed. */
  shown?: string;
  /** Part of the output is lost. The text marks the place. */
  cut?: boolean;
  /** The agent's log lacked or had altered it, and it stands as the gateway saw it. */
  restored?: boolean;
}

export interface Step {
  source: 'system' | 'user' | 'agent';
  message: string;
  calls: ToolCall[];
  reasoning?: string;
  /** ISO 8601. */
  timestamp?: string;
  /** The sub-agent whose step this is. Its brief is a system step, since no person wrote it. */
  subagent?: string;
}

/** What an agent did, in order. Step numbers, in ATIF and in citations, start at 1. */
export interface Trajectory {
  agent: { name: string; version: string; model?: string };
  steps: Step[];
}

/** What a harness's log says of one episode. */
export interface EpisodeLog {
  /** Without the instruction, and without what the harness itself put before the model. */
  steps: Step[];
  /** The agent's last words to the user. Empty if it did not get to them. */
  reply: string;
  /** Whether the harness says that the turn came to its end. */
  finished: boolean;
  /** The failure that the harness reports, if any. */
  error?: string;
  /** What is missing from the steps, such as lines that could not be read. */
  gaps: string[];
  /** The log has no call and no final reply. A reply that came another way may stand in `steps`. */
  isUnlogged?: boolean;
}

export const listCalls = (steps: Step[]): { step: number; call: ToolCall }[] =>
  steps.flatMap(({ calls }, at) => calls.map((call) => ({ step: at + 1, call })));

/** The output as it came before the model. */
export const getShownOutput = (call: ToolCall): string => call.shown ?? call.output;
