// Implements `Sandbox` for one bwrap process.
import { spawn, type ChildProcess, type ChildProcessWithoutNullStreams } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import type { Server } from 'node:net';
import type { Readable, Writable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { folderEntry, removeTree } from '../../platform/file-tree.js';
import { findProgram } from '../../platform/programs.js';
import { joinNul, shellQuote } from '../commands.js';
import { mountPoints, sandboxPaths, toAssignments } from '../environment.js';
import { moveUnder } from '../files.js';
import { createFileMethods, writeEntries } from '../local/files.js';
import { Pipes } from '../local/pipes.js';
import {
  noLimits,
  unmeasuredUsage,
  type ExecOptions,
  type ExecResult,
  type Sandbox,
} from '../sandbox.js';
import { Supervisor } from '../supervisor.js';
import { buildBwrapArguments, pipesPath, type BwrapSpec } from './arguments.js';
import { planKernelLimits, Watchdog } from './limits.js';

/** Starts a sandbox that owns the folder `scratch`, and removes it when it closes. */
export async function openBwrap(scratch: string, spec: BwrapSpec): Promise<Sandbox> {
  const { limits, readOnlyFiles, onConnection } = spec;
  mkdirSync(`${scratch}/pipes`);
  if (readOnlyFiles) {
    writeEntries(scratch, [folderEntry('read-only'), ...moveUnder('read-only', readOnlyFiles)]);
  }
  // This can throw, so it comes before bwrap starts, which would wait for its arguments for ever.
  const bwrapArguments = buildBwrapArguments(scratch, spec);
  const kernelLimits = limits && planKernelLimits(limits);
  const child = spawnBwrap(kernelLimits?.wrapper ?? [], bwrapArguments, Boolean(onConnection));
  const info = text(child.stdio[4] as Readable).catch(() => '');
  const exited = new Promise((resolve) => child.on('close', resolve).on('error', resolve));
  const supervisor = new Supervisor(child.stdin);
  child.stdout.on('data', (chunk: Buffer) => supervisor.onStdout(chunk));
  child.stderr.on('data', (chunk: Buffer) => supervisor.onStderr(chunk));
  void exited.then(() => supervisor.onEnd());

  const pipes = new Pipes(`${scratch}/pipes`);
  let pid: number;
  let listener: Server | undefined;
  let watchdog: Watchdog | undefined;

  async function close(): Promise<void> {
    watchdog?.stop();
    listener?.close();
    child.kill('SIGKILL');
    await exited;
    await pipes.close();
    await removeTree(scratch);
  }

  try {
    // Without job control, bash would start commands with SIGINT ignored. `exec` uses the trap.
    await supervisor.run('set -m; trap : USR1');
    pid = (JSON.parse(await info) as { 'child-pid': number })['child-pid'];
    if (onConnection) {
      listener = await listenInSandbox(child, supervisor);
      listener.on('connection', onConnection);
    }
    if (kernelLimits) await supervisor.run(kernelLimits.script);
    watchdog = limits && new Watchdog(pid, limits);
  } catch (error) {
    await close();
    throw error;
  }

  async function exec(argv: string[], options: ExecOptions): Promise<ExecResult> {
    const command = ['/usr/bin/env', ...toAssignments(options.env), ...argv]
      .map(shellQuote)
      .join(' ');
    const shell = { isWaiting: true };
    const result = await pipes.run(options, async (name) => {
      const pipe = `${pipesPath}/${name}`;
      const script = `(cd ${sandboxPaths.workspace} && exec ${command}) <${pipe}.stdin >${pipe}.stdout 2>${pipe}.stderr & wait $!`;
      const { status } = await supervisor.tryRun(script).finally(() => (shell.isWaiting = false));
      return status;
    });
    // After a time-out, this signal ends the supervisor's `wait` and leaves the command running.
    while (shell.isWaiting) {
      process.kill(pid, 'SIGUSR1');
      await sleep(10);
    }
    return result;
  }

  const root = `/proc/${pid}/root`;
  const { workspace, staging } = sandboxPaths;
  return {
    paths: sandboxPaths,
    limits: kernelLimits?.applied ?? noLimits,
    ...mountPoints,
    ...createFileMethods({ workspace: root + workspace, staging: root + staging }),
    scan: () => supervisor.scan(workspace),
    exec,
    processes: () => supervisor.listProcesses(),
    usage: () => Promise.resolve(watchdog?.readUsage() ?? unmeasuredUsage),
    async halt() {
      await supervisor.halt();
      // If the agent's files fill the memory, the watchdog would kill the steps that read them.
      watchdog?.stop();
    },
    close,
  };
}

/** Descriptor 3 carries bwrap's arguments, 4 the sandbox's process id, and 5 Node's IPC channel. */
function spawnBwrap(wrapper: string[], bwrapArguments: string[], hasIpc: boolean) {
  const bwrap = [findProgram('bwrap') ?? 'bwrap', '--args', '3', '--info-fd', '4'];
  const [program, ...args] = [...wrapper, ...bwrap, 'bash', '--norc'];
  const child = spawn(program, args, {
    env: {},
    cwd: '/',
    stdio: ['pipe', 'pipe', 'pipe', 'pipe', 'pipe', hasIpc ? 'ipc' : 'ignore'],
    detached: true,
  }) as ChildProcessWithoutNullStreams;
  (child.stdio[3] as Writable).on('error', () => undefined).end(joinNul(bwrapArguments));
  return child;
}

const listenScript = `
const server = require('net').createServer();
server.listen(${mountPoints.port}, '127.0.0.1', () => process.send('', server));
process.on('message', () => process.exit());`;

/**
 * Returns a socket that listens in the sandbox's network namespace but belongs to this process. A
 * Node inside opens the socket, hands it over and exits, so no relay is left for an agent to kill.
 */
async function listenInSandbox(bwrap: ChildProcess, supervisor: Supervisor): Promise<Server> {
  const received = once(bwrap, 'message').then(([, server]) => {
    bwrap.send('');
    return server as Server;
  });
  const node = `env -i NODE_CHANNEL_FD=5 ${shellQuote(process.execPath)} -e ${shellQuote(listenScript)}`;
  const [server] = await Promise.all([received, supervisor.run(node)]);
  await supervisor.run('exec 5>&-; unset NODE_CHANNEL_FD NODE_CHANNEL_SERIALIZATION_MODE');
  bwrap.removeAllListeners('message');
  return server;
}
