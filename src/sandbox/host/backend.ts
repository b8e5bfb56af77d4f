// The host backend. A sandbox is a copy of the base in a temporary folder, with a clean environment.
// It isolates nothing, so it is used only when the user names it.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, existsSync, mkdirSync, openSync, readFileSync, readlinkSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import { constants } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { EnvironmentError, ignoreErrorCodes } from '../../platform/errors.js';
import { removeTree } from '../../platform/file-tree.js';
import { runProgram } from '../../platform/programs.js';
import { MiB } from '../../platform/text-file.js';
import { buildEnvironment } from '../environment.js';
import {
  baseInfoFile,
  copyBase,
  findToolchain,
  prepareLocalBase,
  type LocalBase,
} from '../local/base.js';
import { createFileMethods, readEntries, scanFolder, writeEntries } from '../local/files.js';
import { Pipes } from '../local/pipes.js';
import { parseProcess, readProcesses } from '../processes.js';
import {
  noLimits,
  SandboxError,
  unmeasuredUsage,
  type ExecOptions,
  type Mounts,
  type ProcessInfo,
  type Sandbox,
  type SandboxBackend,
} from '../sandbox.js';

export const hostBackend: SandboxBackend = {
  name: 'host',
  isolates: false,
  create: (options) => ({
    async probe() {
      if (process.platform === 'win32') {
        throw new EnvironmentError('the host sandbox needs a Unix system', 'Use WSL, or Docker.');
      }
      findToolchain([], 'the host sandbox');
      return Promise.resolve('a temporary folder, with no isolation');
    },
    prepare(repo) {
      let filesToRelocate: string[] | undefined;
      return prepareLocalBase(repo, options, {
        name: 'host',
        openForSetup: openHostSandbox,
        async open(scratch, base, mounts) {
          await copyBase(base, scratch);
          if (repo.spec.setup) {
            filesToRelocate ??= listFilesWithOrigin(base);
            relocateFiles(scratch, base.origin, filesToRelocate);
          }
          return openHostSandbox(scratch, { ...base, folder: scratch }, mounts);
        },
      });
    },
  }),
};

/** Lists the text files and links into which the setup wrote the path that it ran in. */
function listFilesWithOrigin({ folder, origin }: LocalBase): string[] {
  const matches = [...scanFolder(folder)].filter(([path, { type, size }]) => {
    if (type === 'symlink') return readlinkSync(`${folder}/${path}`).includes(origin);
    if (type === 'folder' || size > MiB || path === baseInfoFile) return false;
    const content = readFileSync(`${folder}/${path}`);
    return content.includes(origin) && !content.includes(0);
  });
  return matches.map(([path]) => path);
}

/**
 * Replaces the base's path with the copy's in these files. Otherwise an editable install or a
 * virtual environment would go on running the base's code, whatever the agent changed.
 */
function relocateFiles(copy: string, origin: string, paths: string[]): void {
  // The folders are written back too, so that they keep their times.
  const parents = paths.map((path) => path.slice(0, path.lastIndexOf('/')));
  const entries = readEntries(copy, [...new Set([...parents, ...paths])].sort());
  // Latin-1 maps each byte to one character, so the other bytes stay as they are.
  const toBytes = (path: string) => Buffer.from(path).toString('latin1');
  for (const entry of entries) {
    const bytes = entry.content.toString('latin1').split(toBytes(origin)).join(toBytes(copy));
    entry.content = Buffer.from(bytes, 'latin1');
  }
  writeEntries(copy, entries);
}

async function openHostSandbox(
  scratch: string,
  { folder, repo, toolchain }: LocalBase,
  { program, onConnection }: Mounts = {},
): Promise<Sandbox> {
  for (const name of ['staging', 'tmp', 'pipes']) mkdirSync(`${scratch}/${name}`);
  const paths = { workspace: `${folder}/workspace`, staging: `${scratch}/staging` };
  const env = {
    ...buildEnvironment(repo.spec, {
      WORKSPACE: paths.workspace,
      HOME: `${folder}/home`,
      PATH: toolchain.path,
    }),
    TMPDIR: `${scratch}/tmp`,
    GIT_CONFIG_NOSYSTEM: '1',
    // Git must not find a repository of the user's above a workspace whose own .git is gone.
    GIT_CEILING_DIRECTORIES: folder,
  };
  const pipes = new Pipes(`${scratch}/pipes`);
  /** Each command leads a session of its own, which has the command's process id. */
  const sessions = new Set<number>();
  let isClosed = false;
  const listener = onConnection && createServer(onConnection).listen(0, '127.0.0.1');
  if (listener) await once(listener, 'listening');

  function startCommand(argv: string[], options: ExecOptions, pipeName: string): Promise<number> {
    if (isClosed) throw new SandboxError('the sandbox is closed');
    const pipe = `${scratch}/pipes/${pipeName}`;
    const stdio = [
      openSync(`${pipe}.stdin`, 'r'),
      openSync(`${pipe}.stdout`, 'w'),
      openSync(`${pipe}.stderr`, 'w'),
    ];
    const child = spawn('/usr/bin/env', argv, {
      cwd: paths.workspace,
      env: { ...env, ...options.env },
      stdio,
      detached: true,
    });
    for (const descriptor of stdio) closeSync(descriptor);
    if (child.pid) sessions.add(child.pid);
    // These are the statuses that a shell gives for a missing command and for a signal.
    return new Promise((resolve) => {
      child.on('error', () => resolve(127));
      child.on('exit', (code, signal) =>
        resolve(code ?? 128 + constants.signals[signal ?? 'SIGKILL']),
      );
    });
  }

  async function processes(): Promise<ProcessInfo[]> {
    if (!sessions.size) return [];
    if (!existsSync('/proc/self/stat')) return listProcessesWithPs(sessions);
    return readProcesses('/proc', (read) => {
      const found = parseProcess(read('stat'), read('cmdline').replaceAll('\0', ' ').trim());
      // A daemon that left its session is still recognized by its environment.
      const hasOurEnv = () => read('environ').includes(`TMPDIR=${env.TMPDIR}\0`);
      return found && (sessions.has(found.session) || hasOurEnv()) ? found.process : undefined;
    });
  }

  async function halt(): Promise<void> {
    for (let running = await processes(); running.length; running = await processes()) {
      // A process may have just exited, or have become another user's.
      for (const { pid } of running)
        ignoreErrorCodes(['ESRCH', 'EPERM'], () => process.kill(pid, 'SIGKILL'));
      await sleep(2);
    }
    sessions.clear();
  }

  return {
    paths,
    limits: noLimits,
    program: program?.folder ?? '',
    port: (listener?.address() as AddressInfo | undefined)?.port ?? 0,
    ...createFileMethods(paths),
    exec: (argv, options) => pipes.run(options, (name) => startCommand(argv, options, name)),
    processes,
    usage: () => Promise.resolve(unmeasuredUsage),
    halt,
    async close() {
      isClosed = true;
      listener?.close();
      await halt();
      await pipes.close();
      await removeTree(scratch);
    },
  };
}

/** Without /proc, as on macOS, only the members of the commands' process groups are found. */
async function listProcessesWithPs(groups: Set<number>): Promise<ProcessInfo[]> {
  const table = await runProgram(['ps', '-axww', '-o', 'pid=,ppid=,pgid=,stat=,command=']);
  return [...table.toString().matchAll(/^ *(\d+) +(\d+) +(\d+) +[^Z ]\S* +(.*)$/gm)]
    .filter(([, , , group]) => groups.has(Number(group)))
    .map(([, pid, parent, , command = '']) => ({
      pid: Number(pid),
      parent: Number(parent),
      command,
    }));
}
