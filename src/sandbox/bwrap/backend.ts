// The bubblewrap backend. It needs Linux but no daemon, and uses this machine's own programs. A base
// is a folder in the cache, and a sandbox is a set of namespaces with an overlay on that folder.
import { spawn, type ChildProcess, type ChildProcessWithoutNullStreams } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import type { Server } from 'node:net';
import type { Readable, Writable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { createReach, type Reach } from '../../dataset/consent.js';
import type { Repo } from '../../dataset/repo.js';
import { EnvironmentError, errorMessage } from '../../platform/errors.js';
import { fileEntry, folderEntry, removeTree } from '../../platform/file-tree.js';
import { findProgram } from '../../platform/programs.js';
import { joinNul, shellQuote } from '../commands.js';
import { buildEnvironment, mountPoints, sandboxPaths, toAssignments } from '../environment.js';
import { moveUnder } from '../files.js';
import {
  copyBase,
  createBaseFolders,
  findToolchain,
  locateProgram,
  prepareLocalBase,
  type Toolchain,
} from '../local/base.js';
import { createFileMethods, writeEntries } from '../local/files.js';
import { Pipes } from '../local/pipes.js';
import {
  noLimits,
  unmeasuredUsage,
  withSandbox,
  type BaseBuilder,
  type ExecOptions,
  type ExecResult,
  type Sandbox,
  type SandboxBackend,
  type SandboxOptions,
} from '../sandbox.js';
import { openInScratch } from '../scratch.js';
import { Supervisor } from '../supervisor.js';
import { buildBwrapArguments, pipesPath, type BwrapSpec } from './arguments.js';
import { findInstallation, isFamiliarProgram } from './installations.js';
import { planKernelLimits, Watchdog } from './limits.js';

export const bwrapBackend: SandboxBackend = {
  name: 'bwrap',
  isolates: true,
  listReaches: listProgramReaches,
  create: createBuilder,
};

/** An unfamiliar program may keep credentials among its libraries, so the user is asked first. */
function listProgramReaches({ root, file, spec }: Repo): Reach[] {
  const reaches: Reach[] = [];
  for (const name of spec.requires ?? []) {
    const program = isFamiliarProgram(name) ? undefined : locateProgram(name);
    const folders = program ? findInstallation(program).folders : [];
    const what = `requires shows agents ${folders.join(', ')}, for ${name}`;
    if (folders.length) reaches.push(createReach({ name, folders }, { root, file, what }));
  }
  return reaches;
}

function createBuilder(options: SandboxOptions): BaseBuilder {
  let hasOverlays: Promise<boolean> | undefined;

  function buildSpec(folder: string, { path, programs }: Toolchain, repo?: Repo): BwrapSpec {
    const { workspace, home } = sandboxPaths;
    const env = buildEnvironment(repo?.spec ?? {}, {
      WORKSPACE: workspace,
      HOME: home,
      PATH: path,
    });
    return { folder, env, installations: programs.map(findInstallation), hidden: options.hidden };
  }

  /** Some systems forbid user namespaces, and old builds lack overlays. Only a trial can tell. */
  async function tryOpening(changes: Partial<BwrapSpec> = {}): Promise<void> {
    const toolchain = findToolchain([], 'the bwrap sandbox');
    const open = () =>
      openInScratch((scratch) => {
        createBaseFolders(scratch);
        return openBwrap(scratch, { ...buildSpec(scratch, toolchain), ...changes });
      });
    await withSandbox({ open }, undefined, async (sandbox) => {
      await sandbox.write('workspace', [fileEntry('probe', '')]);
      if (!(await sandbox.scan()).size) throw new Error('it needs GNU find');
    });
  }

  return {
    async probe() {
      if (process.platform !== 'linux') throw new EnvironmentError('bwrap runs only on Linux');
      if (!findProgram('bwrap')) {
        throw new EnvironmentError('bwrap is not installed', 'Install the bubblewrap package.');
      }
      await tryOpening().catch((error: unknown) => {
        const hint = 'It needs unprivileged user namespaces, which this system may forbid.';
        throw new EnvironmentError(`bwrap cannot start a sandbox: ${errorMessage(error)}`, hint);
      });
      return 'bubblewrap starts a sandbox';
    },
    prepare(repo) {
      let spec: BwrapSpec | undefined;
      return prepareLocalBase(repo, options, {
        name: 'bwrap',
        openForSetup: (scratch, { folder, toolchain }) =>
          openBwrap(scratch, { ...buildSpec(folder, toolchain, repo), network: true }),
        async open(scratch, base, mounts) {
          spec ??= { ...buildSpec(base.folder, base.toolchain, repo), limits: options.limits };
          const onBase = { folder: base.folder, overlay: true };
          hasOverlays ??= tryOpening(onBase).then(
            () => true,
            () => false,
          );
          if (!mounts?.hidesCache && (await hasOverlays))
            return openBwrap(scratch, { ...spec, ...mounts, ...onBase });
          await copyBase(base, scratch);
          return openBwrap(scratch, { ...spec, ...mounts, folder: scratch });
        },
      });
    },
  };
}

/** Starts a sandbox that owns the folder `scratch`, and removes it when it closes. */
async function openBwrap(scratch: string, spec: BwrapSpec): Promise<Sandbox> {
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
  child.stdout.on('data', (chunk: Buffer) => supervisor.onOutput('stdout', chunk));
  child.stderr.on('data', (chunk: Buffer) => supervisor.onOutput('stderr', chunk));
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
    listener =
      onConnection && (await listenInSandbox(child, supervisor)).on('connection', onConnection);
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
