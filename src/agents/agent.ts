import type { Limits } from '../dataset/schemas/config.js';
import type { Problem } from '../platform/errors.js';
import type { ExecResult, Mounts, ResourceUsage, Sandbox } from '../sandbox/sandbox.js';
import type { Step } from '../trajectory/trajectory.js';
import type { UsageMeter } from './gateway/usage-meter.js';

/** An agent that is ready for one episode. It either replays a script or runs a harness. */
export interface Agent {
  /** What the sandbox must provide for the agent, such as its program. */
  mounts?: Mounts;
  /** The agent's use of its model so far. An agent without a gateway has no meter. */
  meter?: UsageMeter;
  /** Takes a harness's own wrapping off the command line of a process that is left running. */
  unwrapProcess?: (commandLine: string) => string;
  /** The output of an agent that only replies, and so needs no sandbox. */
  replyOnly?: AgentOutput;
  /**
   * Runs the turns, and returns a function that collects the output. Call that function only after
   * the agent's processes have been ended, so that none of them can still change the logs.
   * If there are several turns, it waits for `beforeLastRequest` before it begins the last.
   */
  act(
    sandbox: Sandbox,
    limits: Limits,
    beforeLastRequest?: () => Promise<void>,
  ): Promise<CollectOutput>;
}

export type CollectOutput = () => AgentOutput | Promise<AgentOutput>;

/** What an agent did and said. */
export interface AgentOutput {
  /** The steps that follow the first request. Each later request is a user step among them. */
  steps: Step[];
  /** The reply to the last request. */
  reply: string;
  /** The requests before the last that the agent was given. It is unset with one turn. */
  earlierRequests?: string[];
  /** Why the agent was stopped, if it did not exit by itself. */
  ended: ExecResult['ended'];
  /** A failure of the agent, which is scored. */
  problem?: Problem;
  /** A failure of the provider or the harness, which makes the episode missing data. */
  outage?: string;
  /** Set when a CLI did not know its model, or asked for another effort than its settings give. */
  mismatch?: Problem;
  /** True when the agent failed with no sign of starting: an outage, unless it changed files. */
  failedToStart?: boolean;
  /** True when the agent's log does not show what it did. `steps` has only the gateway's calls. */
  isUnlogged?: boolean;
  /** Notes on what the steps lack. */
  gaps?: string[];
  usage?: ResourceUsage;
  /** The raw output by file name, unless it was already written to disk as it arrived. */
  logs: Record<string, string>;
}
