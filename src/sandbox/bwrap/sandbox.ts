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
import { mountPoints, sandboxPaths } from '../environment.js';
import { moveUnder } from '../files.js';
import { localFiles, writeEntries } from '../local/files.js';
import { Pipes } from '../local/pipes.js';
import {
  noLimits,
  unmeasuredUsage,
  type ExecOptions,
  type ExecResult,
  type Sandbox,
} from '../sandbox.js';
import { scanInside, Supervisor } from '../supervisor.js';
import { bwrapArguments, pipesInside, type BwrapSpec } from './arguments.js';
import { confinement, Watchdog } from './limits.js';

/** Starts a sandbox that owns `scratch`, and removes it when closed. */
export async function openBwrap(scratch: string, mounts: BwrapSpec): Promise<Sandbox> {
  mkdirSync(`${scratch}/pipes`);
  const { limits, readOnlyFiles, onConnection } = mounts;
  if (readOnlyFiles)
    writeEntries(scratch, [
      folderEntry('readOnlyFiles'),
      ...moveUnder('readOnlyFiles', readOnlyFiles),
    ]);
  // Before the start, since it writes files: bwrap would wait for its arguments for ever.
  const settings = joinNul(bwrapArguments(scratch, mounts));
  const confined = limits && confinement(limits);
  const bwrap = [
    findProgram('bwrap') ?? 'bwrap',
    '--args',
    '3',
    '--info-fd',
    '4',
    'bash',
    '--norc',
  ];
  const [program = '', ...args] = [...(confined?.wrapper ?? []), ...bwrap];
  const child = spawn(program, args, {
    env: {},
    cwd: '/',
    stdio: ['pipe', 'pipe', 'pipe', 'pipe', 'pipe', onConnection ? 'ipc' : 'ignore'],
    detached: true,
  }) as ChildProcessWithoutNullStreams;
  const supervisor = new Supervisor(child.stdin);
  child.stdout.on('data', supervisor.onStdout.bind(supervisor));
  child.stderr.on('data', supervisor.onStderr.bind(supervisor));
  const exited = new Promise((resolve) => child.on('close', resolve).on('error', resolve));
  void exited.then(supervisor.onEnd.bind(supervisor));
  const argumentPipe = child.stdio[3] as Writable;
  argumentPipe.on('error', () => undefined).end(settings);
  const info = text(child.stdio[4] as Readable).catch(() => '');

  const pipes = new Pipes(`${scratch}/pipes`);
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

  let pid: number;
  try {
    // Without job control, bash would start commands with Ctrl-C's signal ignored.
    await supervisor.run('set -m; trap : USR1');
    pid = (JSON.parse(await info) as { 'child-pid': number })['child-pid'];
    if (onConnection)
      listener = (await listenInside(child, supervisor)).on('connection', onConnection);
    if (confined) await supervisor.run(confined.script);
    watchdog = limits && new Watchdog(pid, limits);
  } catch (error) {
    await close();
    throw error;
  }

  async function exec(argv: string[], options: ExecOptions): Promise<ExecResult> {
    const env = Object.entries(options.env ?? {}).map(([name, value]) => `${name}=${value}`);
    const wait = { over: false };
    const result = await pipes.run(options, async (name) => {
      const io = `${pipesInside}/${name}`;
      const command = ['/usr/bin/env', ...env, ...argv].map(shellQuote).join(' ');
      const script = `(cd ${sandboxPaths.workspace} && exec ${command}) <${io}.stdin >${io}.stdout 2>${io}.stderr & wait $!`;
      return (await supervisor.ask(script).finally(() => (wait.over = true))).status;
    });
    // The trapped signal ends the supervisor's wait and leaves the command running.
    while (!wait.over) {
      process.kill(pid, 'SIGUSR1');
      await sleep(10);
    }
    return result;
  }

  const root = `/proc/${pid}/root`;
  return {
    paths: sandboxPaths,
    limits: confined?.applied ?? noLimits,
    ...mountPoints,
    ...localFiles({
      workspace: root + sandboxPaths.workspace,
      staging: root + sandboxPaths.staging,
    }),
    scan: () => scanInside(supervisor, sandboxPaths.workspace),
    exec,
    processes: () => supervisor.processes(),
    usage: () => Promise.resolve(watchdog?.usage() ?? unmeasuredUsage),
    async halt() {
      await supervisor.halt();
      // Files that filled the memory must not cost the steps that read them.
      watchdog?.stop();
    },
    close,
  };
}

const script = `
const server = require('net').createServer();
server.listen(${mountPoints.port}, '127.0.0.1', () => process.send('', server));
process.on('message', () => process.exit());`;

/**
 * A socket that listens in the sandbox's network namespace and is held by this process. A Node
 * inside opens it, hands it over and exits, so no relay is left there for an agent to kill.
 */
export async function listenInside(bwrap: ChildProcess, supervisor: Supervisor): Promise<Server> {
  const received = once(bwrap, 'message').then(([, server]) => {
    bwrap.send('');
    return server as Server;
  });
  const channel = 'NODE_CHANNEL_FD NODE_CHANNEL_SERIALIZATION_MODE';
  const node = `env -i NODE_CHANNEL_FD=5 ${shellQuote(process.execPath)} -e ${shellQuote(script)}`;
  const [server] = await Promise.all([received, supervisor.run(node)]);
  await supervisor.run(`exec 5>&-; unset ${channel}`);
  bwrap.removeAllListeners('message');
  return server;
}
