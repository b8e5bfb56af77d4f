// Runs the turns of a real agent, whose program is in the sandbox and whose model is behind the
// gateway. Afterwards its log is checked against the gateway, and any failure is classified.

import { closeSync, mkdirSync, openSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import type { Limits } from '../dataset/schemas/config.js';
import { absentEntry, fileEntry, folderEntry, type Entry } from '../platform/file-tree.js';
import { leavesFolder } from '../platform/paths.js';
import { fromTar } from '../platform/tar.js';
import { MiB } from '../platform/text-file.js';
import { abridge, clip, tail } from '../platform/text.js';
import { toExecLimits } from '../sandbox/commands.js';
import { readOnlyFilesPath, systemPath } from '../sandbox/environment.js';
import {
  withSandbox,
  type AgentProgram,
  type Base,
  type ExecOptions,
  type ExecResult,
  type ResourceUsage,
  type Sandbox,
  type SandboxOptions,
} from '../sandbox/sandbox.js';
import {
  isFaithful,
  readGatewayCalls,
  readWrittenCalls,
  restoreCalls,
} from '../trajectory/gateway-calls.js';
import { flattenCalls, type EpisodeLog, type Step } from '../trajectory/trajectory.js';
import type { Agent, AgentOutput, CollectOutput } from './agent.js';
import type { CallLog } from './gateway/call-log.js';
import type { Gateway } from './gateway/gateway.js';
import { maxLostSeconds, UsageMeter } from './gateway/usage-meter.js';
import type { Harness, HarnessLogs, LaunchContext } from './harnesses/harness.js';
import { findMismatch } from './mismatch.js';
import type { DeclaredAgent } from './settings.js';
import { playTurns, toTurnFolder } from './turns.js';

export interface TurnOptions {
  prompt: string;
  /** The requests that come before `prompt`, each in a turn of its own. */
  earlierRequests?: string[];
  /** The folder on the host for the raw logs. */
  logs: string;
  program?: AgentProgram;
  gateway?: Gateway;
  /** The turn ends early when this resolves. */
  until?: Promise<unknown>;
  /** The task of a CLI that acts as a judge: it reads files that it cannot change. */
  readOnlyTask?: {
    files: Entry[];
    /** The JSON Schema of the answer. */
    schema: object;
    /** The turn ends when the agent makes more model requests than this. */
    requests: number;
  };
}

export function createHarnessAgent(declared: DeclaredAgent, turn: TurnOptions): Agent {
  const { spec, provider } = declared;
  // Only an external agent has no program to start, and its episodes never come here.
  const harness = declared.harness as Harness;
  const { program, gateway, readOnlyTask } = turn;
  const meter = gateway?.meter ?? new UsageMeter();
  const requests = [...(turn.earlierRequests ?? []), turn.prompt];
  const firstLogs = new RawLogs(turn.logs);

  const checkStart = () =>
    harness.cli &&
    findMismatch({ ...declared, harness }, gateway?.firstRequest, firstLogs.readStart());

  /** Writes the files that the program needs into the sandbox, and says where they are. */
  async function prepare(sandbox: Sandbox): Promise<LaunchContext> {
    const { staging } = sandbox.paths;
    const context: LaunchContext = {
      programFolder: sandbox.program,
      configFolder: `${staging}/config`,
      gatewayUrl: `http://127.0.0.1:${sandbox.port}`,
      token: gateway?.token ?? '',
      provider,
    };
    const entries = [folderEntry('config')];
    if (readOnlyTask) {
      // The workspace is emptied, or the judge could mistake it for the repository of the episode.
      const paths = [...(await sandbox.scan()).keys()].filter(Boolean);
      await sandbox.write('workspace', paths.map(absentEntry));
      const json = JSON.stringify(readOnlyTask.schema);
      entries.push(fileEntry('schema.json', json));
      context.answerSchema = { json, file: `${staging}/schema.json` };
    }
    await sandbox.write('staging', entries);
    return context;
  }

  /** Returns what stops the program. One deadline holds for all the turns. */
  function watchLimits(limits: Limits): AbortController {
    const controller = new AbortController();
    const stop = () => controller.abort();
    controller.signal.addEventListener('abort', () => gateway?.stopForwarding());
    meter.giveUpSignal.addEventListener('abort', stop);
    void meter.waitForDeadline(limits.agent_seconds, controller.signal).then(stop, stop);
    void turn.until?.then(stop);
    void gateway?.limitExceeded.then(stop);
    // A judge has no preflight, so its first request is checked instead.
    if (readOnlyTask) void gateway?.firstRequestEnded.then(() => checkStart() && stop());
    return controller;
  }

  async function runTurn(
    sandbox: Sandbox,
    context: LaunchContext,
    limits: Limits,
    { logs, request, isLast, stop }: TurnStart,
  ): Promise<CollectOutput> {
    const { argv, env } = harness.buildCommand(spec, context);
    const changeFolder = readOnlyTask
      ? ['bash', '-c', 'cd "$0" && exec "$@"', readOnlyFilesPath]
      : [];
    // The meter keeps the real deadline. The sandbox's own time limit is only a last resort.
    const seconds = limits.agent_seconds + 2 * maxLostSeconds;
    const execLimits = toExecLimits(seconds, { output_mb: limits.agent_output_mb });
    const options = { ...execLimits, env, stdin: request, stop };
    const earlierAnswers = meter.tokens.requests;
    const running = logs.capture(sandbox, [...changeFolder, ...argv], options);
    const { exitCode, ended } = await running.finally(() => gateway?.close());
    const usage = await sandbox.usage();
    // An earlier turn's logs are read at once, and a program that was cut off must not work on.
    if (ended && !isLast) await sandbox.halt();

    return async () => {
      const exportCommand = harness.buildExportCommand?.(context);
      if (exportCommand) {
        const exportLimits = toExecLimits(120, { output_mb: 1 });
        await sandbox.exec(exportCommand, { ...exportLimits, env: { PATH: systemPath } });
      }
      const isCopied =
        !harness.logPath ||
        (await logs.copy(sandbox, context.configFolder, harness.logPath, limits));
      const ownLog = harness.readLog(logs, exitCode);
      const callLog = isLast ? meter.callLog : meter.callLog.takeTurn();
      // A judge's steps are not scored, and its answer must stay exactly as its CLI validated it.
      const log = readOnlyTask ? ownLog : checkAgainstGateway(ownLog, harness, callLog);
      const gaps = [...log.gaps];
      if (!isCopied) gaps.push("the harness's own logs were too large to keep");
      if (ended === 'flood') gaps.push('its output is cut at agent_output_mb');
      const stderr = logs.readStderrTail();
      const hasAnswers = meter.tokens.requests > earlierAnswers;
      return {
        steps: log.steps.map(abridgeOutputs),
        reply: log.reply,
        isUnlogged: log.isUnlogged,
        ended,
        ...classifyFailure(harness, meter, { exitCode, ended, log, usage, stderr, hasAnswers }),
        mismatch: checkStart(),
        gaps,
        usage,
        logs: {},
      };
    };
  }

  return {
    mounts: { program, readOnlyFiles: readOnlyTask?.files, onConnection: gateway?.accept },
    meter: gateway?.meter,
    unwrapProcess: harness.unwrapProcess,
    async act(sandbox, limits, beforeLastRequest) {
      const context = await prepare(sandbox);
      const controller = watchLimits(limits);
      let logs = firstLogs;
      function playTurn(request: string, index: number) {
        if (index) logs = new RawLogs(join(turn.logs, toTurnFolder(index)), logs);
        const isLast = index === requests.length - 1;
        const start = { logs, request, isLast, stop: controller.signal };
        return runTurn(sandbox, { ...context, previousTurn: logs.previousTurn }, limits, start);
      }
      return playTurns(requests, playTurn, beforeLastRequest).finally(() => controller.abort());
    },
  };
}

interface TurnStart {
  request: string;
  isLast: boolean;
  logs: RawLogs;
  stop: AbortSignal;
}

/** Runs a turn in a sandbox of the base without any variant, and keeps none of its changes. */
export function runInBareSandbox(
  agent: Agent,
  base: Base,
  seconds: number,
  { limits, signal }: SandboxOptions,
): Promise<AgentOutput> {
  return withSandbox({ open: () => base.open(agent.mounts) }, signal, async (sandbox) => {
    const collectOutput = await agent.act(sandbox, { ...limits, agent_seconds: seconds });
    await sandbox.halt();
    return collectOutput();
  });
}

function abridgeOutputs(step: Step): Step {
  const calls = step.calls.map((call) => ({
    ...call,
    output: abridge(call.output, MiB),
    cut: call.cut || call.output.length > MiB || undefined,
  }));
  return { ...step, calls };
}

/** Corrects an agent's own log with the calls that the gateway saw. */
function checkAgainstGateway(log: EpisodeLog, harness: Harness, callLog: CallLog): EpisodeLog {
  const isCli = Boolean(harness.cli);
  const logged = flattenCalls(log.steps);
  const readCalls = harness.readGatewayCalls ?? readGatewayCalls;
  const nativeCalls = readCalls(callLog.listCalls({ sendsEveryResult: isCli }), logged);
  // A shell block in a reply may be mere advice, unless the log shows that the agent ran one.
  const writtenCalls = isCli ? [] : readWrittenCalls(callLog.listReplies());
  const runsWrittenCalls = writtenCalls.some((call) =>
    logged.some((each) => isFaithful(each, call)),
  );
  const { steps, gaps } = restoreCalls(log.steps, runsWrittenCalls ? writtenCalls : nativeCalls);
  const mayHideCalls = writtenCalls.length > 0 && !logged.length;
  if (mayHideCalls) gaps.push("its log has no call, though its model's answers held commands");
  const isUnlogged = mayHideCalls || log.isUnlogged;
  return { ...log, steps, gaps: [...log.gaps, ...gaps], isUnlogged };
}

interface TurnResult extends Pick<ExecResult, 'exitCode' | 'ended'> {
  log: EpisodeLog;
  usage: ResourceUsage;
  stderr: string;
  /** Whether the model answered any request of this turn. */
  hasAnswers: boolean;
}

/** Decides whether a turn that went wrong is an outage (missing data) or the agent's failure. */
function classifyFailure(
  { cli }: Harness,
  meter: UsageMeter,
  { exitCode, ended, log, usage, stderr, hasAnswers }: TurnResult,
): Pick<AgentOutput, 'outage' | 'problem' | 'failedToStart'> {
  if (log.outage) return { outage: log.outage };
  const hasFinished = !ended && exitCode === 0 && log.finished && !log.error;
  const hasStarted = hasAnswers || (log.steps.length > 0 && !log.isUnlogged);

  // A vendor's CLI reports when a fault stopped it. Other programs may hide it and exit with 0.
  const hasRecovered = hasFinished && cli && !meter.giveUpSignal.aborted;
  // An agent that kept working until its deadline was not stopped by a refused request.
  const outage = meter.fault ?? (ended && hasStarted ? undefined : meter.refusal);
  if (outage && !hasRecovered) return { outage };

  // An agent can go on after the gateway blocks a request, but only if other requests got answers.
  const hasContinued = hasAnswers && (hasFinished || Boolean(ended));
  if (meter.lastBlock && !hasContinued) return { outage: meter.lastBlock };
  // Some programs report success when their model's last answer was cut short or refused.
  if (hasFinished) return meter.lastStop ? { problem: { message: meter.lastStop } } : {};

  const details = clip(log.error ?? stderr, 500);
  const summary = ended ? 'it did nothing in its time' : `it exited with status ${exitCode ?? ''}`;
  const description = details ? `${summary}: ${details}` : summary;
  if (cli && !hasStarted) return { outage: `before it reached its model, ${description}` };
  const causes = meter.lastStop ? [meter.lastStop] : [];
  if (usage.kills) causes.push('it ran out of memory');
  if (usage.hitProcessLimit) causes.push('it reached the limit on processes');
  if (!ended) causes.push(description);
  if (!causes.length) return {};
  return { problem: { message: causes.join('; ') }, failedToStart: !hasStarted && !ended };
}

/** The folder on the host that receives a harness's output and log files. */
class RawLogs implements HarnessLogs {
  readonly stdout: string;
  readonly copies = new Map<string, string>();
  readonly stderr: string;

  constructor(
    private readonly folder: string,
    readonly previousTurn?: HarnessLogs,
  ) {
    mkdirSync(folder, { recursive: true });
    this.stdout = join(folder, 'stdout.log');
    this.stderr = join(folder, 'stderr.log');
  }

  /** Runs a command, and writes its output to disk as it arrives. */
  async capture(sandbox: Sandbox, argv: string[], options: ExecOptions): Promise<ExecResult> {
    const files = { stdout: openSync(this.stdout, 'w'), stderr: openSync(this.stderr, 'w') };
    // An error is thrown later, so that a full disk fails this episode and not the whole process.
    let writeError: Error | undefined;
    try {
      const result = await sandbox.exec(argv, {
        ...options,
        onOutput(stream, chunk) {
          try {
            writeFileSync(files[stream], chunk);
          } catch (error) {
            writeError = error as Error;
          }
        },
      });
      if (writeError) throw writeError;
      if (result.ended === 'flood') writeFileSync(files.stdout, '\n[… the rest is cut …]\n');
      return result;
    } finally {
      Object.values(files).forEach(closeSync);
    }
  }

  /** Reads the start of stdout and of stderr, where a program warns about its settings. */
  readStart(): string {
    const read = (file: string) => readFileSync(file).toString('utf8', 0, MiB);
    return [this.stdout, this.stderr].map(read).join('\n');
  }

  readStderrTail(): string {
    return tail(stripVTControlCharacters(readFileSync(this.stderr, 'utf8').slice(-2000)), 5);
  }

  /** Copies the regular files at `path` in the sandbox's `folder`. Returns false if too large. */
  async copy(sandbox: Sandbox, folder: string, path: string, limits: Limits): Promise<boolean> {
    const chunks: Buffer[] = [];
    // The host sandbox may have BSD's tar, which lacks this flag.
    const linkFlag = '$(tar --version | grep -q GNU && echo --hard-dereference)';
    const script = `cd "$0" && find "$1" -type f -print0 | tar -cf - --null ${linkFlag} -T -`;
    const { ended } = await sandbox.exec(['bash', '-c', script, folder, path], {
      ...toExecLimits(120, { output_mb: limits.agent_output_mb }),
      env: { PATH: systemPath },
      onOutput: (stream, chunk) => stream === 'stdout' && chunks.push(chunk),
    });
    if (ended) return false;
    for (const entry of await fromTar(Buffer.concat(chunks))) {
      if (entry.type !== 'file' || leavesFolder(entry.path)) continue;
      const file = join(this.folder, 'harness', entry.path);
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(file, entry.content);
      this.copies.set(entry.path, file);
    }
    return true;
  }
}
