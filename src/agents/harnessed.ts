import type { Limits } from '../dataset/schemas/config.js';
import { absentEntry, fileEntry, folderEntry, type Entry } from '../platform/file-tree.js';
import { MiB } from '../platform/text-file.js';
import { abridge } from '../platform/text.js';
import { exhibitsPath } from '../sandbox/environment.js';
import {
  withSandbox,
  type Base,
  type Execution,
  type Program,
  type Sandbox,
  type SandboxOptions,
} from '../sandbox/sandbox.js';
import { bounds } from '../sandbox/scripts.js';
import { readWrittenCalls } from '../trajectory/readers/carried.js';
import { accountsFor, restoreCalls } from '../trajectory/restore.js';
import { callsOf, type Account, type Step } from '../trajectory/trajectory.js';
import type { Agent, Conduct } from './agent.js';
import { blame } from './blame.js';
import type { Declared } from './declared.js';
import type { CallLog } from './gateway/calls.js';
import type { Gateway } from './gateway/gateway.js';
import { Ledger, longestLossSeconds } from './gateway/ledger.js';
import type { Harness } from './harnesses/harness.js';
import { RawLogs } from './raw-logs.js';

/** One turn of a declared agent. */
export interface Engagement {
  declared: Declared;
  prompt: string;
  /** The folder on this machine for its raw logs. */
  logs: string;
  program?: Program;
  gateway?: Gateway;
  /** Ends the turn early. */
  until?: Promise<void>;
  inquiry?: Inquiry;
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
function withCarriedCalls(account: Account, harness: Harness, calls: CallLog): Account {
  const { cli } = harness;
  const logged = callsOf(account.steps).map(({ call }) => call);
  const carried = harness.readCalls(calls.list({ answersEveryCall: Boolean(cli) }), logged);
  // A shell block in an answer may be mere advice, unless the log shows that the agent runs them.
  const written = cli ? [] : readWrittenCalls(calls.listTexts());
  const runsWritten = written.some((call) => logged.some((each) => accountsFor(each, call)));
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
export function harnessedAgent({
  declared,
  prompt,
  program,
  gateway,
  inquiry,
  ...turn
}: Engagement): Agent {
  const { harness, spec, provider } = declared;
  const ledger = gateway?.ledger ?? new Ledger();
  const logs = new RawLogs(turn.logs);
  const json = inquiry && JSON.stringify(inquiry.schema);

  async function run(sandbox: Sandbox, config: string, limits: Limits): Promise<Execution> {
    const url = `http://127.0.0.1:${sandbox.port}`;
    const around = { program: sandbox.program, config, url, token: gateway?.token ?? '', provider };
    const { argv, env } = harness.launch(spec, {
      ...around,
      schema: json ? { json, file: `${sandbox.paths.staging}/schema.json` } : undefined,
    });
    const inFolder = inquiry ? ['bash', '-c', 'cd "$0" && exec "$@"', exhibitsPath] : [];
    const over = new AbortController();
    const stop = over.abort.bind(over);
    ledger.givenUp.addEventListener('abort', stop);
    void ledger.allow(limits.agent_seconds, over.signal).then(stop, stop);
    void turn.until?.then(stop);
    void gateway?.exhausted.then(stop);
    try {
      return await logs.exec(sandbox, [...inFolder, ...argv], {
        ...bounds(limits.agent_seconds + 2 * longestLossSeconds, {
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
    provisions: { program, exhibits: inquiry?.files, onConnection: gateway?.accept },
    ledger: gateway?.ledger,
    async act(sandbox, limits) {
      const config = `${sandbox.paths.staging}/config`;
      if (inquiry) {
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
        const room = bounds(120, { output_mb: limits.agent_output_mb });
        const isWhole = await logs.keep(sandbox, config, harness.keeps, room);
        const own = harness.account(logs, exitCode);
        // A judge's steps are not scored, and its answer must stay as its CLI checked it.
        const account = inquiry ? own : withCarriedCalls(own, harness, ledger.calls);
        return {
          steps: account.steps.map(bounded),
          reply: account.reply,
          isUnlogged: account.isUnlogged,
          ended,
          ...blame(declared, ledger, { exitCode, ended, account, usage, stderr: logs.lastWords() }),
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
export const takeAlone = (
  agent: Agent,
  base: Base,
  seconds: number,
  { limits, signal }: SandboxOptions,
): Promise<Conduct> =>
  withSandbox({ open: () => base.open(agent.provisions) }, signal, async (sandbox) => {
    const account = await agent.act(sandbox, { ...limits, agent_seconds: seconds });
    await sandbox.halt();
    return account();
  });
