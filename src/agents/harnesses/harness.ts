import type { RefuseSetting } from '../../dataset/dataset.js';
import type { AgentSpec, ApiId } from '../../dataset/schemas/agent.js';
import { asString, parseJsonLines, readLines, type Fields } from '../../platform/json-lines.js';
import type { Base, SandboxPlatform } from '../../sandbox/sandbox.js';
import type { GatewayCall } from '../../trajectory/gateway-calls.js';
import type { EpisodeLog, ToolCall } from '../../trajectory/trajectory.js';
import type { Provider } from '../gateway/provider.js';
import type { ProgramSource } from '../programs.js';

/** What every value of `harness:` has, including `external`, which starts no program. */
export interface HarnessKind {
  /** The name by which `harness:` in paranoia.yaml selects this harness. */
  id: string;
  /** Set for a published agent, whose program Paranoia fetches. */
  cli?: Cli;
  /**
   * The names that would tell a judge or an annotator which harness ran: those of its program, its
   * maker and its models, and of its tell-tale tools and instruction files. Each is masked as a
   * whole word in any case, together with a version number that follows it.
   */
  maskedNames?: string[];
  /** The settings that the agent must have. */
  requiredSettings: (keyof AgentSpec)[];
  /** The further settings that it may have. With `cli` or `api`, it may also set its provider. */
  optionalSettings: (keyof AgentSpec)[];
  /**
   * Says whether `buildCommand` goes on with the conversation of `context.previousTurn`. Without
   * that, the agent cannot play an episode of several turns.
   */
  canResume?(spec: AgentSpec): boolean;
  /** Throws the error from `refuse` for a value that the program would silently replace. */
  checkSettings?(spec: AgentSpec, refuse: RefuseSetting): void;
}

/** Says how to start one kind of agent in a sandbox, and how to read what the agent did. */
export interface Harness extends HarnessKind {
  /**
   * The command runs in the workspace, and gets the instruction on stdin. `spec.effort` is
   * undefined when the user leaves the effort to the program.
   */
  buildCommand(
    spec: AgentSpec,
    context: LaunchContext,
  ): { argv: string[]; env: Record<string, string> };
  /** A command that runs after each turn, however it ended, and writes files under `logPath`. */
  buildExportCommand?(context: LaunchContext): string[];
  /** The file or folder, within `configFolder`, to copy out of the sandbox for `readLog`. */
  logPath?: string;
  /** Reads one turn. It must leave out the steps of earlier turns, which a session file repeats. */
  readLog(files: HarnessLogs, exitCode: number | null): EpisodeLog;
  /** Takes the harness's own wrapping off the command line of a process that is left running. */
  unwrapProcess?: (commandLine: string) => string;
  /** Interprets the calls that the gateway saw. By default, their names and arguments decide. */
  readGatewayCalls?: (calls: GatewayCall[], loggedCalls: ToolCall[]) => ToolCall[];
}

/** Says how to fetch a published agent, and how it talks to its model. */
export interface Cli {
  /**
   * The APIs that the program speaks. If there are several, the `api` setting chooses one. The
   * default is the API of the model's maker if the model's name shows it, or else the first.
   */
  apis: [ApiId, ...ApiId[]];
  /** Set for a maker's own program, the only one that the maker's subscription answers. */
  takesSubscription?: boolean;
  /** The version to use when the agent's settings name none. */
  version: string;
  getSource(
    version: string,
    platform: SandboxPlatform,
    base: Base,
  ): ProgramSource | Promise<ProgramSource>;
  /** Identifies what the program needs besides its `version`, so that a resume notices a change. */
  hashDependencies?(): string;
  /**
   * Set for a program that drops optional features and asks again when a server refuses a request.
   * The preflight then lets this many refusals pass, and checks the request that follows them.
   */
  maxRefusals?: number;
  /** Says whether the program treats the model as one that it does not know. */
  isModelUnknown?(start: ProgramStart): boolean;
  /**
   * Returns the effort that the program asked the provider for, in the words of the `effort`
   * setting, or undefined if it asked for none in particular. The default is `readRequestedEffort`.
   */
  readEffort?(start: ProgramStart): string | undefined;
}

/** What a program did up to the end of its first model request. */
export interface ProgramStart {
  spec: AgentSpec;
  /** The body of the first model request. */
  request: Fields;
  /** What the program printed on stdout and stderr. */
  output: string;
}

/** What a harness needs to know to start its program. The paths are inside the sandbox. */
export interface LaunchContext {
  /** The folder that holds the fetched program, or the files of the `program` setting. */
  programFolder: string;
  /** An empty folder for the program's configuration and logs. */
  configFolder: string;
  /** The gateway's URL, without /v1. */
  gatewayUrl: string;
  /** The token that the program sends in place of an API key. */
  token: string;
  provider?: Provider;
  /** The logs of the turn before, on the host. It is unset in the first turn. */
  previousTurn?: HarnessLogs;
  /** Set when the program acts as a judge, which only reads files and answers in this schema. */
  answerSchema?: { json: string; file: string };
}

/** The paths of one turn's raw logs on the host. */
export interface HarnessLogs {
  stdout: string;
  stderr: string;
  /** The copies of the files under `logPath`, by their path within the configuration folder. */
  copies: Map<string, string>;
  /** The logs as they were at the end of the turn before. */
  previousTurn?: HarnessLogs;
}

/** Finds the id under `field` in the first event of a turn's stdout that has one. */
export function readSessionId({ stdout }: HarnessLogs, field: string): string {
  for (const event of parseJsonLines(readLines(stdout), 'its output', [])) {
    const id = asString(event[field]);
    if (id) return id;
  }
  throw new Error(`the agent's output has no ${field}, so its conversation cannot be resumed`);
}

/** A CLI's own time-outs are set to this, so that only the gateway decides when to give up. */
export const clientTimeoutMs = 2 * 3600 * 1000;
