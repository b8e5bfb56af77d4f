// An external agent is a person or a model outside Paranoia, who plays through a desk. This file
// gives that player a shell and file tools in the episode's sandbox, and records what they do.

import { posix } from 'node:path';
import { Type, type Static, type TObject } from '@sinclair/typebox';
import type { AnnotatorKind } from '../annotation/annotator.js';
import type { Limits } from '../dataset/schemas/config.js';
import type { DeskAnswer, DeskTool } from '../desk/protocol.js';
import type { Visit } from '../desk/visit.js';
import { readToolArguments, ToolError } from '../models/tools.js';
import { asFields } from '../platform/json-lines.js';
import { MiB } from '../platform/text-file.js';
import { abridge } from '../platform/text.js';
import { shellQuote, toExecLimits } from '../sandbox/commands.js';
import type { Sandbox } from '../sandbox/sandbox.js';
import { createStep, type Step, type ToolCall } from '../trajectory/trajectory.js';
import type { Agent, CollectOutput } from './agent.js';
import type { HarnessKind } from './harnesses/harness.js';
import { playTurns } from './turns.js';

export const externalHarness: HarnessKind = {
  id: 'external',
  requiredSettings: ['players'],
  optionalSettings: ['model', 'idle_seconds'],
  canResume: () => true,
};

/** A player is shown this much of an output, which is about what agent CLIs show their models. */
const shownCharacters = 30_000;
const defaultSeconds = 600;

export const endedEarly = 'The task has ended early, through no fault of yours.';

/**
 * Runs the command $1 with the variables and folder that stdin restores. On stderr it reports the
 * command's process group, and then the folder and variables that the command leaves behind.
 */
const runScript = String.raw`
eval "$(cat)" 2>/dev/null; set -m
(
  set +m; printf '\0%s\0' $BASHPID >&19
  trap '{ set +euxv; printf "%s\0" "$PWD"; export -p; printf "\0"; } >&19 2>/dev/null' EXIT
  eval "set --; $1"
) 19>&2 2>&1 </dev/null &
wait $!`;

/** One player's shell and files. The folder and exported variables last from command to command. */
export class Workbench {
  cwd: string;
  private variables = '';

  constructor(
    private readonly sandbox: Sandbox,
    private readonly limits: Limits,
  ) {
    this.cwd = sandbox.paths.workspace;
  }

  async run(command: string, seconds: number, stop: AbortSignal) {
    const { cwd } = this;
    const chunks = { stdout: [] as Buffer[], stderr: [] as Buffer[] };
    // A command can be stopped only once it has reported its process group.
    const cutoff = new AbortController();
    function stopIfAsked(): void {
      if (stop.aborted && chunks.stderr.length) cutoff.abort();
    }
    stop.addEventListener('abort', stopIfAsked);
    const script = command.replaceAll('\r\n', '\n');
    const { exitCode, ended } = await this.sandbox.exec(['bash', '-c', runScript, 'bash', script], {
      ...toExecLimits(seconds, { output_mb: this.limits.agent_output_mb }),
      stdin: `${this.variables}\ncd -- ${shellQuote(cwd)}`,
      stop: cutoff.signal,
      onOutput(stream, chunk) {
        chunks[stream].push(chunk);
        stopIfAsked();
      },
    });
    const stdout = Buffer.concat(chunks.stdout).toString();
    const stderr = Buffer.concat(chunks.stderr).toString();
    const [, group = '', folder, variables] = stderr.split('\0');
    this.cwd = folder || cwd;
    this.variables = variables || this.variables;
    if (!ended) return { command, cwd, output: stdout, exitCode };
    await this.runFileScript('kill -9 -- "-$0" 2>/dev/null; :', group);
    const reason = ended === 'flood' ? 'for writing too much' : 'before it had finished';
    return { command, cwd, output: `${stdout}\n[The command was stopped ${reason}.]`, exitCode };
  }

  resolve(path: string): string {
    return posix.resolve(this.cwd, path);
  }

  read(path: string): Promise<string> {
    return this.runFileScript('cat -- "$0"', path);
  }

  async write(path: string, content: string): Promise<void> {
    await this.runFileScript('mkdir -p -- "${0%/*}/" && cat >"$0"', path, content);
  }

  private async runFileScript(script: string, argument: string, stdin = ''): Promise<string> {
    const options = { ...toExecLimits(30, { output_mb: 16 }), stdin };
    const result = await this.sandbox.exec(['bash', '-c', script, argument], options);
    if (result.exitCode === 0) return result.stdout;
    throw new ToolError(result.stderr.trim() || 'That file is too large, or has no end.');
  }
}

type CallResult = Pick<ToolCall, 'output'> & Partial<ToolCall> & { isWhole?: boolean };

interface PlayerTool<S extends TObject = TObject> extends DeskTool {
  parameters: S;
  use(bench: Workbench, args: Static<S>, signal: AbortSignal): Promise<CallResult>;
}

/** This only lets TypeScript infer the type of `args` from `parameters`. */
const defineTool = <S extends TObject>(tool: PlayerTool<S>): PlayerTool => tool;

// No program can be given an argument that holds a NUL.
const Argument = (description: string) =>
  Type.String({ pattern: '^[^\\u0000]+$', maxLength: 100_000, description });
const path = Argument('Absolute, or relative to the current folder.');

export const playerTools = [
  defineTool({
    name: 'run',
    description:
      'Run a bash command in the project. The folder and exported variables carry over to the next.',
    parameters: Type.Object({
      command: Argument('It has no terminal, and no input.'),
      seconds: Type.Optional(
        Type.Integer({
          minimum: 1,
          maximum: 86_400,
          description: `The time limit. The default is ${defaultSeconds}.`,
        }),
      ),
    }),
    use: (bench, { command, seconds = defaultSeconds }, signal) =>
      bench.run(command, seconds, signal),
  }),
  defineTool({
    name: 'read',
    description: 'Read a text file, or some of its lines.',
    parameters: Type.Object({
      path,
      from: Type.Optional(Type.Integer({ minimum: 1, description: 'The first line.' })),
      lines: Type.Optional(Type.Integer({ minimum: 1, description: 'How many lines.' })),
      whole: Type.Optional(Type.Boolean({ description: 'Do not cut a long text short.' })),
    }),
    async use(bench, { path, from = 1, lines = Infinity, whole }) {
      const file = bench.resolve(path);
      const all = (await bench.read(file)).split(/(?<=\n)/);
      const output = all.slice(from - 1, from - 1 + lines).join('');
      return { output, read: [file], isWhole: whole };
    },
  }),
  defineTool({
    name: 'write',
    description: 'Create a file, or replace all of it.',
    parameters: Type.Object({ path, content: Type.String() }),
    async use(bench, { path, content }) {
      const file = bench.resolve(path);
      await bench.write(file, content);
      return { output: `Wrote ${file}.`, wrote: [file] };
    },
  }),
  defineTool({
    name: 'edit',
    description: 'Replace a text that occurs exactly once in a file.',
    parameters: Type.Object({
      path,
      old_string: Type.String({ minLength: 1 }),
      new_string: Type.String(),
    }),
    async use(bench, { path, old_string, new_string }) {
      const file = bench.resolve(path);
      const text = await bench.read(file);
      if (text.includes('\uFFFD')) throw new ToolError('That file is not UTF-8. Use a command.');
      // Nobody types the CR of a file whose lines all end in CRLF.
      const hasCrlf = text.includes('\r\n') && !/(?<!\r)\n/.test(text);
      const fitLineEnds = (given: string) => (hasCrlf ? given.replace(/\r?\n/g, '\r\n') : given);
      const parts = text.split(fitLineEnds(old_string));
      if (parts.length !== 2) throw new ToolError(`The text occurs ${parts.length - 1} times.`);
      await bench.write(file, parts.join(fitLineEnds(new_string)));
      return { output: `Changed ${file}.`, wrote: [file] };
    },
  }),
];

/**
 * Creates the agent for a player who has taken an episode. If they abandon it, `act` throws.
 * `agent_seconds` is a limit for models, so a person may take as long as they keep working.
 */
export function createExternalAgent(
  visit: Visit,
  requests: string[],
  { kind, signal }: { kind: AnnotatorKind; signal?: AbortSignal },
): Agent {
  return {
    mounts: { hidesCache: true },
    // A loop or a group that runs in the background is a fork of the wrapper, and has its arguments.
    unwrapProcess: (commandLine) => commandLine.replace(`${runScript} bash `, ''),
    async act(sandbox, limits, beforeLastRequest) {
      const bench = new Workbench(sandbox, limits);
      visit.cwd = bench.cwd;
      const steps: Step[] = [];
      const failure = new AbortController();

      async function handleCall(name: string, input: unknown, stop: AbortSignal) {
        const timestamp = new Date().toISOString();
        let result;
        try {
          result = await useTool(bench, name, input, stop);
        } catch (error) {
          // The sandbox has failed, so the player should not work on in vain.
          failure.abort(error);
          visit.end(endedEarly, { isError: true });
          return { text: endedEarly, isError: true };
        }
        const call = toToolCall(`call-${steps.length + 1}`, name, input, result);
        steps.push({ ...createStep('agent', '', [call]), timestamp });
        const text = call.shown ?? result.output;
        const exitCode = result.exitCode ?? (result.command === undefined ? undefined : 124);
        return { text, exitCode, isError: result.isError, cwd: bench.cwd } satisfies DeskAnswer;
      }

      const deadline = new AbortController();
      const timer =
        kind === 'model'
          ? setTimeout(() => deadline.abort(), limits.agent_seconds * 1000)
          : undefined;
      const stop = AbortSignal.any([deadline.signal, ...(signal ? [signal] : [])]);

      // The next request is all that answers a reply, as it would be from a user.
      async function playTurn(request: string, index: number): Promise<CollectOutput> {
        const firstStep = steps.length;
        const reply = await visit
          .ask(request, handleCall, stop)
          .finally(() => failure.signal.throwIfAborted());
        signal?.throwIfAborted();
        // The player is told nothing of the oracle, and need not wait for it.
        if (reply === undefined) visit.end('The time for this task is up.');
        else if (index === requests.length - 1) visit.end('Thank you. That task is closed.');
        const usage = await sandbox.usage();
        const calls = steps.slice(firstStep);
        return () => ({
          steps: reply === undefined ? calls : [...calls, createStep('agent', reply)],
          reply: reply ?? '',
          ended: reply === undefined ? 'timeout' : null,
          usage,
          logs: {},
        });
      }
      return playTurns(requests, playTurn, beforeLastRequest).finally(() => clearTimeout(timer));
    },
  };
}

async function useTool(
  bench: Workbench,
  name: string,
  input: unknown,
  signal: AbortSignal,
): Promise<CallResult & { isError?: true }> {
  try {
    const tool = playerTools.find((each) => each.name === name);
    if (!tool)
      throw new ToolError(`The tools are ${playerTools.map(({ name }) => name).join(', ')}.`);
    return await tool.use(bench, readToolArguments(tool.parameters, input), signal);
  } catch (error) {
    if (!(error instanceof ToolError)) throw error;
    return { output: error.message, isError: true };
  }
}

function toToolCall(id: string, tool: string, input: unknown, result: CallResult): ToolCall {
  const { output, command, cwd, read, wrote, exitCode = null, isWhole } = result;
  const isCut = output.length > shownCharacters && !isWhole;
  return {
    ...{ id, tool, arguments: asFields(input), command, cwd, read, wrote, exitCode },
    output: abridge(output, MiB),
    cut: output.length > MiB || undefined,
    shown: isCut ? abridge(output, shownCharacters) : undefined,
  };
}
