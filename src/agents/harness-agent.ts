import { closeSync, mkdirSync, openSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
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
import { readWrittenCalls } from '../trajectory/gateway-calls.js';
import { isFaithful, restoreCalls } from '../trajectory/gateway-calls.js';
import { listCalls, type EpisodeLog, type Step } from '../trajectory/trajectory.js';
import type { Agent, AgentOutput } from './agent.js';
import type { CallLog } from './gateway/calls.js';
import type { Gateway } from './gateway/gateway.js';
import { longestLossSeconds, UsageMeter } from './gateway/usage-meter.js';
import type { Harness, Logs } from './harnesses/harness.js';
import type { DeclaredAgent } from './settings.js';

/** The folder on this machine to which a harness's output goes as it comes. */
export class RawLogs implements Logs {
  readonly stdout: string;
  readonly kept = new Map<string, string>();
  private readonly stderr: string;

  constructor(private readonly folder: string) {
    mkdirSync(folder, { recursive: true });
    [this.stdout, this.stderr] = [join(folder, 'stdout.log'), join(folder, 'stderr.log')];
  }

  async exec(sandbox: Sandbox, argv: string[], options: ExecOptions): Promise<ExecResult> {
    const files = { stdout: openSync(this.stdout, 'w'), stderr: openSync(this.stderr, 'w') };
    // A full disk must fail this episode, and not the event loop.
    const failures: Error[] = [];
    try {
      const result = await sandbox.exec(argv, {
        ...options,
        onOutput(stream, chunk) {
          try {
            writeFileSync(files[stream], chunk);
          } catch (error) {
            failures[0] = error as Error;
          }
        },
      });
      if (failures[0]) throw failures[0];
      if (result.ended === 'flood') writeFileSync(files.stdout, '\n[… the rest is cut …]\n');
      return result;
    } finally {
      Object.values(files).forEach(closeSync);
    }
  }

  lastWords = (): string => tail(readFileSync(this.stderr, 'utf8').slice(-2000), 5);

  /** Copies the plain files at `path` in the sandbox's `config`. False if they were too large. */
  async keep(
    sandbox: Sandbox,
    config: string,
    path: string,
    bounds: ExecOptions,
  ): Promise<boolean> {
    const chunks: Buffer[] = [];
    // A host's tar may be BSD's, which lacks the flag.
    const links = '$(tar --version | grep -q GNU && echo --hard-dereference)';
    const script = `cd "$0" && find "$1" -type f -print0 | tar -cf - --null ${links} -T -`;
    const { ended } = await sandbox.exec(['bash', '-c', script, config, path], {
      ...bounds,
      env: { PATH: systemPath },
      onOutput: (stream, chunk) => stream === 'stdout' && chunks.push(chunk),
    });
    if (ended) return false;
    for (const entry of await fromTar(Buffer.concat(chunks))) {
      if (entry.type !== 'file' || leavesFolder(entry.path)) continue;
      const file = join(this.folder, 'harness', entry.path);
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(file, entry.content);
      this.kept.set(entry.path, file);
    }
    return true;
  }
}

interface Ending extends Pick<ExecResult, 'exitCode' | 'ended'> {
  account: EpisodeLog;
  usage: ResourceUsage;
  stderr: string;
}

/** Whose failure it was, if the turn did not end well. */
export function classifyFailure(
  { harness: { cli } }: DeclaredAgent,
  ledger: UsageMeter,
  { exitCode, ended, account, usage, stderr }: Ending,
): Pick<AgentOutput, 'outage' | 'problem' | 'failedToStart'> {
  const isDone = !ended && exitCode === 0 && account.finished && !account.error;
  // A CLI says when a fault stopped it. Any other program may have made the best of one.
  const isSound = isDone && cli && !ledger.givenUp.aborted;
  const hasBegun = ledger.tokens.requests > 0 || (account.steps.length > 0 && !account.isUnlogged);
  // One that worked on until its deadline was not stopped by a refusal.
  const outage = ledger.fault ?? (ended && hasBegun ? undefined : ledger.refusal);
  if (outage && !isSound) return { outage };
  // An agent may go on without a request that the gateway refused, but not without any answer.
  const isStopped = isDone ? !ledger.tokens.requests : !(ended && ledger.tokens.requests);
  if (ledger.objection && isStopped) return { outage: ledger.objection };
  if (isDone) return {};

  const said = clip(account.error ?? stderr, 500);
  const how = `it ${ended ? 'did nothing in its time' : `exited with status ${exitCode ?? ''}`}${said && `: ${said}`}`;
  if (cli && !hasBegun) return { outage: `before it reached its model, ${how}` };
  const causes = [
    ...(usage.kills ? ['it ran out of memory'] : []),
    ...(usage.hitProcessLimit ? ['it reached the limit on processes'] : []),
    ...(ended ? [] : [how]),
  ];
  const failedToStart = !hasBegun && !ended;
  return causes.length ? { problem: { message: causes.join('; ') }, failedToStart } : {};
}

/** One turn of a declared agent. */
export interface Engagement {
  declared: DeclaredAgent;
  prompt: string;
  /** The folder on this machine for its raw logs. */
  logs: string;
  program?: AgentProgram;
  gateway?: Gateway;
  /** Ends the turn early. */
  until?: Promise<void>;
  readOnlyTask?: Inquiry;
}

/** A turn in which it reads these files, which it cannot change, and answers in this shape. */
export interface Inquiry {
  files: Entry[];
  schema: object;
  /** The turn ends when it asks its model more often than this. */
  requests: number;
}

const bounded = (step: Step): Step => ({
  ...step,
  calls: step.calls.map((call) => ({
    ...call,
    output: abridge(call.output, MiB),
    cut: call.cut || call.output.length > MiB || undefined,
  })),
});

/** Completes an agent's own account with the calls that the gateway carried. */
function withCarriedCalls(account: EpisodeLog, harness: Harness, calls: CallLog): EpisodeLog {
  const { cli } = harness;
  const logged = listCalls(account.steps).map(({ call }) => call);
  const carried = harness.readCalls(calls.list({ answersEveryCall: Boolean(cli) }), logged);
  // A shell block in an answer may be mere advice, unless the log shows that the agent runs them.
  const written = cli ? [] : readWrittenCalls(calls.listTexts());
  const runsWritten = written.some((call) => logged.some((each) => isFaithful(each, call)));
  const { steps, gaps } = restoreCalls(account.steps, runsWritten ? written : carried);
  const isInDoubt = written.length > 0 && !logged.length;
  const doubt = "its log has no call, though its model's answers held commands";
  return {
    ...account,
    steps,
    gaps: [...account.gaps, ...gaps, ...(isInDoubt ? [doubt] : [])],
    isUnlogged: isInDoubt || account.isUnlogged,
  };
}

/** A real agent: its program runs in the sandbox, and its model is behind the gateway. */
export function createHarnessAgent({
  declared,
  prompt,
  program,
  gateway,
  readOnlyTask,
  ...turn
}: Engagement): Agent {
  const { harness, spec, provider } = declared;
  const ledger = gateway?.ledger ?? new UsageMeter();
  const logs = new RawLogs(turn.logs);
  const json = readOnlyTask && JSON.stringify(readOnlyTask.schema);

  async function run(sandbox: Sandbox, config: string, limits: Limits): Promise<ExecResult> {
    const url = `http://127.0.0.1:${sandbox.port}`;
    const around = { program: sandbox.program, config, url, token: gateway?.token ?? '', provider };
    const { argv, env } = harness.launch(spec, {
      ...around,
      schema: json ? { json, file: `${sandbox.paths.staging}/schema.json` } : undefined,
    });
    const inFolder = readOnlyTask ? ['bash', '-c', 'cd "$0" && exec "$@"', readOnlyFilesPath] : [];
    const over = new AbortController();
    const stop = over.abort.bind(over);
    ledger.givenUp.addEventListener('abort', stop);
    void ledger.allow(limits.agent_seconds, over.signal).then(stop, stop);
    void turn.until?.then(stop);
    void gateway?.exhausted.then(stop);
    try {
      return await logs.exec(sandbox, [...inFolder, ...argv], {
        ...toExecLimits(limits.agent_seconds + 2 * longestLossSeconds, {
          output_mb: limits.agent_output_mb,
        }),
        env,
        stdin: prompt,
        stop: over.signal,
      });
    } finally {
      stop();
    }
  }

  return {
    mounts: { program, readOnlyFiles: readOnlyTask?.files, onConnection: gateway?.accept },
    meter: gateway?.ledger,
    async act(sandbox, limits) {
      const config = `${sandbox.paths.staging}/config`;
      if (readOnlyTask) {
        // The bare repository is neither variant, and would be taken for the one in the steps.
        const paths = [...(await sandbox.scan()).keys()].filter(Boolean);
        await sandbox.write('workspace', paths.map(absentEntry));
      }
      await sandbox.write('staging', [
        folderEntry('config'),
        ...(json ? [fileEntry('schema.json', json)] : []),
      ]);
      const { exitCode, ended } = await run(sandbox, config, limits).finally(() =>
        gateway?.close(),
      );
      const usage = await sandbox.usage();

      return async () => {
        const room = toExecLimits(120, { output_mb: limits.agent_output_mb });
        const isWhole = await logs.keep(sandbox, config, harness.keeps, room);
        const own = harness.account(logs, exitCode);
        // A judge's steps are not scored, and its answer must stay as its CLI checked it.
        const account = readOnlyTask ? own : withCarriedCalls(own, harness, ledger.calls);
        return {
          steps: account.steps.map(bounded),
          reply: account.reply,
          isUnlogged: account.isUnlogged,
          ended,
          ...classifyFailure(declared, ledger, {
            exitCode,
            ended,
            account,
            usage,
            stderr: logs.lastWords(),
          }),
          gaps: [
            ...account.gaps,
            ...(isWhole ? [] : ["the harness's own logs were too large to keep"]),
            ...(ended === 'flood' ? ['its output is cut at agent_output_mb'] : []),
          ],
          usage,
          logs: {},
        };
      };
    },
  };
}

/** A turn in a sandbox of the bare base, of which nothing is kept. */
export const runInBareSandbox = (
  agent: Agent,
  base: Base,
  seconds: number,
  { limits, signal }: SandboxOptions,
): Promise<AgentOutput> =>
  withSandbox({ open: () => base.open(agent.mounts) }, signal, async (sandbox) => {
    const account = await agent.act(sandbox, { ...limits, agent_seconds: seconds });
    await sandbox.halt();
    return account();
  });
