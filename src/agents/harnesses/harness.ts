import type { RefuseSetting } from '../../dataset/dataset.js';
import type { AgentSpec, ApiId } from '../../dataset/schemas/agent.js';
import type { SandboxPlatform } from '../../sandbox/sandbox.js';
import type { GatewayCall } from '../../trajectory/gateway-calls.js';
import type { EpisodeLog, ToolCall } from '../../trajectory/trajectory.js';
import type { Provider } from '../gateway/provider.js';

/** What an agent's program is told, in the terms of its sandbox. */
export interface Surroundings {
  program: string;
  /** An empty folder for its configuration and its own logs. */
  config: string;
  /** The gateway, without /v1. */
  url: string;
  token: string;
  provider?: Provider;
  /** Set when it only reads the exhibits and answers in this shape: the JSON, and a file of it. */
  schema?: { json: string; file: string };
}

/** An episode's raw logs, as files on this machine. */
export interface Logs {
  stdout: string;
  /** What was kept of its configuration folder, by path within that. */
  kept: Map<string, string>;
}

/** How to start one kind of agent, and how to read what it did. */
export interface Harness {
  /** For a maker's CLI: its API, the paper's version, and the npm package that holds its binary. */
  cli?: {
    api: ApiId;
    version: string;
    packageFor(version: string, platform: SandboxPlatform): string;
  };
  /** Its settings beyond those of the provider. The first is required. */
  settings: [keyof AgentSpec, ...(keyof AgentSpec)[]];
  /** A setting that its program would replace with another, and not refuse. */
  objection?(spec: AgentSpec): Parameters<RefuseSetting> | undefined;
  launch(spec: AgentSpec, around: Surroundings): { argv: string[]; env: Record<string, string> };
  /** What to keep of its configuration folder. */
  keeps: string;
  account(logs: Logs, exitCode: number | null): EpisodeLog;
  /** What the calls that the gateway carried mean for this harness, given those in its log. */
  readCalls(carried: GatewayCall[], logged: ToolCall[]): ToolCall[];
}

/** Longer than the gateway ever lets a request take, so that it alone decides to give up. */
export const patienceMs = 2 * 3600 * 1000;
