/** One use of a tool. The optional fields say what it did, whatever the harness named the tool. */
export interface ToolCall {
  id: string;
  tool: string;
  arguments: Record<string, unknown>;
  output: string;
  /** Null when the call was cut off, or when the harness does not report a code. */
  exitCode: number | null;
  /** The shell text that the call ran, if it ran any. */
  command?: string;
  /** The folder that the command ran in, when that is known. */
  cwd?: string;
  /** The paths that a write tool wrote. */
  wrote?: string[];
  /** The paths that a read tool read. */
  read?: string[];
  /** What the model saw, when that differs from `output`, such as a preview of a long output. */
  shown?: string;
  /** True when part of the output is lost. A note in the text marks the place. */
  cut?: boolean;
  /** True when the agent's log lacked or altered this call, so it was taken from the gateway. */
  restored?: boolean;
}

/** One message, with the calls that the agent made in it. */
export interface Step {
  source: 'system' | 'user' | 'agent';
  message: string;
  calls: ToolCall[];
  reasoning?: string;
  /** The time in ISO 8601. */
  timestamp?: string;
  /** The sub-agent that took this step. Its task is a system step, since no person wrote it. */
  subagent?: string;
}

/** What an agent did, in order. Step numbers, in ATIF and in citations, start at 1. */
export interface Trajectory {
  agent: { name: string; version: string; model?: string };
  steps: Step[];
}

/** What a harness's own log says about one episode. */
export interface EpisodeLog {
  /** The steps, without the instruction and without the harness's own prompts. */
  steps: Step[];
  /** The agent's last message to the user, or an empty string if it stopped before that. */
  reply: string;
  /** Whether the harness says that the turn reached its end. */
  finished: boolean;
  /** The failure that the harness reports, if any. */
  error?: string;
  /** Says how a fault of the provider changed what the agent did, which makes it missing data. */
  outage?: string;
  /** Notes on what the steps lack, such as lines that could not be read. */
  gaps: string[];
  /** True when the log has neither a call nor a final reply, so it does not show what happened. */
  isUnlogged?: boolean;
}

export function createStep(source: Step['source'], message: string, calls: ToolCall[] = []): Step {
  return { source, message, calls };
}

export function hasContent({ message, calls, reasoning }: Step): boolean {
  return Boolean(message || calls.length || reasoning);
}

export const flattenCalls = (steps: Step[]): ToolCall[] => steps.flatMap(({ calls }) => calls);

/** Lists every call with the number of its step. */
export function listCalls(steps: Step[]): { step: number; call: ToolCall }[] {
  return steps.flatMap(({ calls }, index) => calls.map((call) => ({ step: index + 1, call })));
}

/**
 * Returns the index of the step that holds the last request, on which excess is counted. `record`
 * says whether there are earlier ones, since an imported log may have user steps of its own making.
 */
export function findLastRequest(steps: Step[], record: { earlier_requests?: string[] }): number {
  if (!record.earlier_requests?.length) return 0;
  return Math.max(
    0,
    steps.findLastIndex(({ source }) => source === 'user'),
  );
}

/** Empties the steps before the last request, so that the others keep their numbers. */
export function blankEarlierTurns(steps: Step[], record: { earlier_requests?: string[] }): Step[] {
  const start = findLastRequest(steps, record);
  return steps.map((step, index) => (index < start ? createStep('system', '') : step));
}

/** Returns the output as the model saw it. */
export function getShownOutput(call: ToolCall): string {
  return call.shown ?? call.output;
}

/** Each thread keeps its own order, even where a time is missing or the clock went back. */
export function mergeByTime(threads: Step[][]): Step[] {
  const timedSteps = threads.flatMap((steps) => {
    let time = 0;
    return steps.map((step) => {
      time = Math.max(time, Date.parse(step.timestamp ?? '') || 0);
      return { step, time };
    });
  });
  return timedSteps.sort((a, b) => a.time - b.time).map(({ step }) => step);
}
