import { spawn } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import type { Readable, Writable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { inside } from '../environment.js';
import { findProgram } from '../program.js';
import { noLimits, type ExecOptions, type Execution, type Sandbox } from '../sandbox.js';
import { scanInside } from '../scan.js';
import { removeTree } from '../scratch.js';
import { joinNul, quote } from '../scripts.js';
import { Supervisor } from '../supervisor.js';
import { bwrapArguments, pipesInside, type Mounts } from './bwrap-arguments.js';
import { localFiles } from './files.js';
import { Pipes } from './pipes.js';

/** Starts a sandbox that owns `scratch`, and removes it when closed. */
export async function openBwrap(scratch: string, mounts: Mounts): Promise<Sandbox> {
  mkdirSync(`${scratch}/pipes`);
  const args = ['--args', '3', '--info-fd', '4', 'bash', '--norc'];
  const child = spawn(findProgram('bwrap') ?? 'bwrap', args, {
    env: {},
    cwd: '/',
    stdio: ['pipe', 'pipe', 'pipe', 'pipe', 'pipe'],
    detached: true,
  });
  const supervisor = new Supervisor(child.stdin);
  child.stdout.on('data', supervisor.onStdout.bind(supervisor));
  child.stderr.on('data', supervisor.onStderr.bind(supervisor));
  const exited = new Promise((resolve) => child.on('close', resolve).on('error', resolve));
  void exited.then(supervisor.onEnd.bind(supervisor));
  const argumentPipe = child.stdio[3] as Writable;
  argumentPipe.on('error', () => undefined).end(joinNul(bwrapArguments(scratch, mounts)));
  const info = text(child.stdio[4] as Readable).catch(() => '');

  const pipes = new Pipes(`${scratch}/pipes`);
  async function close(): Promise<void> {
    child.kill('SIGKILL');
    await exited;
    pipes.close();
    await removeTree(scratch);
  }

  // Without job control, bash would start commands with Ctrl-C's signal ignored.
  await supervisor.run('set -m; trap : USR1').catch(async (error: unknown) => {
    await close();
    throw error;
  });
  const pid = (JSON.parse(await info) as { 'child-pid': number })['child-pid'];

  async function exec(argv: string[], options: ExecOptions): Promise<Execution> {
    const env = Object.entries(options.env ?? {}).map(([name, value]) => `${name}=${value}`);
    const wait = { over: false };
    const result = await pipes.run(options, async (name) => {
      const io = `${pipesInside}/${name}`;
      const command = ['/usr/bin/env', ...env, ...argv].map(quote).join(' ');
      const script = `(cd ${inside.workspace} && exec ${command}) <${io}.stdin >${io}.stdout 2>${io}.stderr & wait $!`;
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
    paths: inside,
    limits: noLimits,
    ...localFiles({ workspace: root + inside.workspace, staging: root + inside.staging }),
    scan: () => scanInside(supervisor, inside.workspace),
    exec,
    processes: () => supervisor.processes(),
    halt: () => supervisor.halt(),
    close,
  };
}
