import type { Limits } from '../dataset/schemas/config.js';
import type { Problem } from '../platform/errors.js';
import type { ExecResult, Mounts, ResourceUsage, Sandbox } from '../sandbox/sandbox.js';
import type { Step } from '../trajectory/trajectory.js';
import type { UsageMeter } from './gateway/usage-meter.js';

/** What an agent did and said. */
export interface AgentOutput {
  /** Its own steps, without the instruction. */
  steps: Step[];
  reply: string;
  ended: ExecResult['ended'];
  /** Why it could not go on, if it could not. */
  problem?: Problem;
  /** A failure of its provider or its harness, which makes the episode missing data. */
  outage?: string;
  /** It failed with no sign of having begun. That is an outage too, unless it changed something. */
  failedToStart?: boolean;
  /** Its own log does not say what it did, so the only calls in `steps` are those that the gateway saw. */
  isUnlogged?: boolean;
  /** What the steps lack. */
  gaps?: string[];
  usage?: ResourceUsage;
  /** Its raw output, by file name, unless that went to disk as it came. */
  logs: Record<string, string>;
}

export interface Agent {
  mounts?: Mounts;
  /** Its dealings with its provider so far. */
  meter?: UsageMeter;
  /** Takes its turn. What it gives is called once all of its processes have been ended. */
  act(sandbox: Sandbox, limits: Limits): Promise<() => AgentOutput | Promise<AgentOutput>>;
  /** Set for an agent that only replies, and so needs no sandbox of its own. */
  replyOnly?: AgentOutput;
}
