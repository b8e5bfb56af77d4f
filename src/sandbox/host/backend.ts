import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, mkdirSync, openSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import { constants } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Repo } from '../../dataset/repo.js';
import { EnvironmentError } from '../../platform/errors.js';
import { removeTree } from '../../platform/file-tree.js';
import { openWithCachedFolders } from '../cached-folder.js';
import { buildEnvironment } from '../environment.js';
import { copyBase, pathBearers, prepareFolder, relocate } from '../local/base-folder.js';
import { localFiles } from '../local/files.js';
import { Pipes } from '../local/pipes.js';
import {
  findRepoToolchain,
  findToolchain,
  localPlatform,
  type Toolchain,
} from '../local/toolchain.js';
import {
  noLimits,
  SandboxError,
  unmeasuredUsage,
  type Backend,
  type Mounts,
  type Sandbox,
  type SandboxOptions,
} from '../sandbox.js';
import { openInScratch } from '../scratch.js';
import { hostProcesses } from './sandbox.js';

/** A sandbox whose workspace and home are in `folder`, with all else in `scratch`. */
async function openHost(
  { folder, scratch }: { folder: string; scratch: string },
  repo: Repo,
  toolchain: Toolchain,
  { program, onConnection }: Mounts = {},
): Promise<Sandbox> {
  for (const name of ['staging', 'tmp', 'pipes']) mkdirSync(`${scratch}/${name}`);
  const paths = { workspace: `${folder}/workspace`, staging: `${scratch}/staging` };
  const known = { WORKSPACE: paths.workspace, HOME: `${folder}/home`, PATH: toolchain.path };
  const env = {
    ...buildEnvironment(repo.spec, known),
    TMPDIR: `${scratch}/tmp`,
    GIT_CONFIG_NOSYSTEM: '1',
    // Git must not find a repository of the user's above a workspace whose own is gone.
    GIT_CEILING_DIRECTORIES: folder,
  };
  const pipes = new Pipes(`${scratch}/pipes`);
  const leaders = new Set<number>();
  let closed = false;
  const listener = onConnection && createServer(onConnection).listen(0, '127.0.0.1');
  if (listener) await once(listener, 'listening');

  const processes = async () =>
    leaders.size ? hostProcesses(leaders, `TMPDIR=${env.TMPDIR}\0`) : [];

  async function halt(): Promise<void> {
    for (let left = await processes(); left.length; left = await processes()) {
      for (const { pid } of left) {
        try {
          process.kill(pid, 'SIGKILL');
        } catch {
          // It has just exited.
        }
      }
      await sleep(2);
    }
    leaders.clear();
  }

  function start(argv: string[], extra: Record<string, string> | undefined, name: string) {
    if (closed) throw new SandboxError('the sandbox is closed');
    const stdio = ['stdin', 'stdout', 'stderr'].map((stream, at) =>
      openSync(`${scratch}/pipes/${name}.${stream}`, at ? 'w' : 'r'),
    );
    const child = spawn('/usr/bin/env', argv, {
      cwd: paths.workspace,
      env: { ...env, ...extra },
      stdio,
      detached: true,
    });
    stdio.forEach(closeSync);
    if (child.pid) leaders.add(child.pid);
    return new Promise<number>((resolve) => {
      child.on('error', () => {
        resolve(127);
      });
      child.on('exit', (code, signal) => {
        resolve(code ?? 128 + constants.signals[signal ?? 'SIGKILL']);
      });
    });
  }

  return {
    paths,
    limits: noLimits,
    program: program?.folder ?? '',
    port: (listener?.address() as AddressInfo | undefined)?.port ?? 0,
    ...localFiles(paths),
    exec: (argv, options) => pipes.run(options, (name) => start(argv, options.env, name)),
    processes,
    usage: () => Promise.resolve(unmeasuredUsage),
    halt,
    async close() {
      closed = true;
      listener?.close();
      await halt();
      await pipes.close();
      await removeTree(scratch);
    },
  };
}

/** A temporary folder and a clean environment. It isolates nothing. */
export const hostBackend = (options: SandboxOptions): Backend => ({
  kind: 'host',
  async probe() {
    if (process.platform === 'win32') {
      throw new EnvironmentError('the host sandbox needs a Unix system', 'Use WSL, or Docker.');
    }
    findToolchain([], 'the host sandbox');
    return Promise.resolve('a temporary folder, with no isolation');
  },
  async prepare(repo) {
    const toolchain = findRepoToolchain(repo);
    const openIn = (folder: string) =>
      openInScratch((scratch) => openHost({ folder, scratch }, repo, toolchain));
    const base = await prepareFolder(repo, { kind: 'host', toolchain, openIn }, options);
    let bearers: string[] | undefined;
    return {
      kind: 'host',
      key: base.key,
      origin: base.origin,
      stored: base.stored,
      cached: base.cached,
      tracked: base.tracked,
      platform: localPlatform,
      open: (provisions) =>
        openWithCachedFolders([base.stored, provisions?.program?.stored], () =>
          openInScratch(async (scratch) => {
            await copyBase(base.folder, scratch);
            if (repo.spec.setup)
              await relocate(scratch, base.origin, (bearers ??= pathBearers(base)));
            return openHost({ folder: scratch, scratch }, repo, toolchain, provisions);
          }),
        ),
    };
  },
});
