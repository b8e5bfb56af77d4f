import { posix } from 'node:path';
import type { Duplex } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import type Docker from 'dockerode';
import type { Limits } from '../../dataset/schemas/config.js';
import type { AppliedLimits } from '../../dataset/schemas/record.js';
import { errorMessage } from '../../platform/errors.js';
import { folderEntry, type Entry } from '../../platform/file-tree.js';
import { fromTar, toTar } from '../../platform/tar.js';
import { MiB } from '../../platform/text-file.js';
import { Output, shellQuote } from '../commands.js';
import { diskFullTest, engineDiskFull } from '../disk.js';
import {
  agentUid,
  mountPoints,
  readOnlyFilesPath,
  sandboxPaths,
  systemPath,
} from '../environment.js';
import { listRemovals, moveUnder } from '../files.js';
import {
  noLimits,
  SandboxError,
  type ExecOptions,
  type ExecResult,
  type ResourceUsage,
  type Sandbox,
} from '../sandbox.js';
import { scanInside, Supervisor } from '../supervisor.js';
import {
  attach,
  createTethered,
  ended,
  remove,
  split,
  unprivileged,
  type Engine,
} from './engine.js';
import { openRelay, type Relay, type RelaySpec } from './relay.js';

export interface ContainerSpec {
  image: string;
  workspace: string;
  env: Record<string, string>;
  /** An episode's container is confined. One that makes a base is root, with a network. */
  purpose: { limits: Limits } | { network: string };
  /** Holds the program. Only a container that is root may write to it. */
  volume?: string;
  relay?: RelaySpec;
  readOnlyFiles?: Entry[];
}

export interface ContainerSandbox extends Sandbox {
  container: Docker.Container;
  supervisor: Supervisor;
}

const assignments = (env: Record<string, string> = {}) =>
  Object.entries(env).map(([name, value]) => `${name}=${value}`);

/** An engine refuses more CPUs than it has, and silently drops a limit that it cannot enforce. */
const applicable = ({ cpus, enforces }: Engine, limits: Limits): AppliedLimits => ({
  cpus: enforces.cpus ? Math.min(limits.cpus, cpus) : null,
  memory_mb: enforces.memory ? Math.round(limits.memory_mb) : null,
  processes: enforces.processes ? Math.round(limits.processes) : null,
});

const confined = (
  { cpus, memory_mb, processes }: AppliedLimits,
  fileBytes: number,
): Docker.HostConfig => ({
  ...unprivileged,
  NetworkMode: 'none',
  Ulimits: [{ Name: 'fsize', Soft: fileBytes, Hard: fileBytes }],
  NanoCpus: Math.round((cpus ?? 0) * 1e9),
  Memory: (memory_mb ?? 0) * MiB,
  MemorySwap: (memory_mb ?? 0) * MiB,
  PidsLimit: processes ?? 0,
});

export async function openContainer(
  engine: Engine,
  spec: ContainerSpec,
): Promise<ContainerSandbox> {
  const { docker } = engine;
  const { purpose } = spec;
  const uid = 'limits' in purpose ? agentUid : 0;
  const limits = 'limits' in purpose ? applicable(engine, purpose.limits) : noLimits;

  const mount = `${posix.dirname(mountPoints.program)}:${uid ? 'ro' : 'rw'},nocopy`;

  const container = await createTethered(docker, {
    Image: spec.image,
    Entrypoint: ['bash', '--norc'],
    User: `${uid}:${uid}`,
    Env: assignments(spec.env),
    Hostname: 'limits' in purpose ? 'sandbox' : undefined,
    HostConfig: {
      Binds: spec.volume ? [`${spec.volume}:${mount}`] : [],
      ...('limits' in purpose
        ? confined(limits, Math.round(purpose.limits.file_mb * MiB))
        : { NetworkMode: purpose.network }),
    },
  });

  const streams: Duplex[] = [];
  let relay: Relay | undefined;
  async function close(): Promise<void> {
    await Promise.all([remove(container), relay?.close()]);
    for (const stream of streams) stream.destroy();
  }

  async function exec(argv: string[], options: ExecOptions): Promise<ExecResult> {
    const execution = await container.exec({
      Cmd: ['/usr/bin/env', ...argv],
      Env: assignments(options.env),
      WorkingDir: spec.workspace,
      AttachStdin: options.stdin !== undefined,
      AttachStdout: true,
      AttachStderr: true,
    });
    const stream = await execution.start({ hijack: true, stdin: true });
    streams.push(stream);
    const output = new Output(options);
    split(docker, stream, output.add.bind(output, 'stdout'), output.add.bind(output, 'stderr'));
    if (options.stdin !== undefined) stream.end(options.stdin);

    async function exit(): Promise<number> {
      await ended(stream);
      for (;;) {
        const { Running, ExitCode } = await execution.inspect();
        if (!Running && ExitCode !== null) return ExitCode;
        await sleep(10);
      }
    }
    const result = await output.until(exit());
    // A container that was killed from outside also gives its command a status.
    await supervisor.run(':');
    relay?.check();
    return result;
  }

  let supervisor: Supervisor;
  try {
    const control = await attach(container, docker);
    streams.push(control);
    supervisor = new Supervisor(control);
    split(
      docker,
      control,
      supervisor.onStdout.bind(supervisor),
      supervisor.onStderr.bind(supervisor),
    );
    void ended(control).then(supervisor.onEnd.bind(supervisor));
    if (spec.readOnlyFiles) {
      // The engine unpacks them as root's, so the container's user cannot change them.
      const top = readOnlyFilesPath.slice(1);
      await container.putArchive(toTar([folderEntry(top), ...moveUnder(top, spec.readOnlyFiles)]), {
        path: '/',
      });
    }
    await container.start();
    // The repository's PATH may lead through folders that the agent can write.
    await supervisor.run(`PATH=${systemPath}`);
    relay = spec.relay && (await openRelay(docker, container, spec.relay));
  } catch (error) {
    await close();
    throw new SandboxError(`a container of ${spec.image} did not start: ${errorMessage(error)}`);
  }

  const paths = { workspace: spec.workspace, staging: sandboxPaths.staging };
  return {
    container,
    supervisor,
    paths,
    limits,
    ...mountPoints,
    ...containerFiles(supervisor, paths),
    exec,
    processes: () => supervisor.processes(),
    usage: () => cgroupUsage(supervisor),
    async halt() {
      await supervisor.halt();
      // Whatever ran until now may have failed for want of room.
      if (!(await supervisor.ask(diskFullTest)).status) throw engineDiskFull();
    },
    close,
  };
}

const feed = (paths: string[]): string =>
  `printf '%s\\0' ${paths.map((path) => shellQuote(`./${path}`)).join(' ')}`;

/**
 * The file operations of a container. They mount nothing, so they work on a remote engine, and
 * they go through its first process, which is ten times as quick as the engine's archive calls.
 */
export function containerFiles(
  supervisor: Supervisor,
  paths: Sandbox['paths'],
): Pick<Sandbox, 'write' | 'scan' | 'read'> {
  const within = (folder: string, script: string) =>
    supervisor.run(`(cd ${shellQuote(folder)} && ${script})`);

  return {
    async write(area, entries) {
      const gone = listRemovals(entries);
      if (gone.length) await within(paths[area], `${feed(gone)} | xargs -0 rm -rf`);
      const present = entries.filter(({ type }) => type !== 'absent');
      if (!present.length) return;
      const flags = '--preserve-permissions --no-same-owner --delay-directory-restore';
      const unpack = `tar -xf - -C ${shellQuote(paths[area])} ${flags}`;
      const script = `${unpack}; status=$?; cat >/dev/null; exit $status`;
      await supervisor.run(script, await buffer(toTar(present)));
    },

    scan: () => scanInside(supervisor, paths.workspace),

    async read(wanted) {
      if (!wanted.length) return [];
      const flags = '--null --no-recursion --no-unquote --hard-dereference --ignore-failed-read';
      // Status 1 says that a file changed while it was read, as a running service's log does.
      const script = `${feed(wanted)} | { tar -cf - ${flags} -T - || [ $? = 1 ]; }`;
      return fromTar(await within(paths.workspace, script));
    },
  };
}

/** Control groups version 2, then version 1. Builtins alone, since no process may be free. */
const script = `
for f in memory.peak memory.events pids.events memory/memory.{max_usage_in_bytes,oom_control} pids/pids.events; do
  while read -r line; do echo "$f $line"; done </sys/fs/cgroup/$f
done 2>/dev/null`;

/** What the kernel has counted. Its peak includes the page cache. */
export async function cgroupUsage(supervisor: Supervisor): Promise<ResourceUsage> {
  const text = (await supervisor.ask(script)).stdout.toString();
  const count = (pattern: RegExp) => Number(pattern.exec(text)?.[1] ?? 0);
  return {
    peakMb: Math.round(count(/(?:peak|max_usage_in_bytes) (\d+)/) / MiB) || null,
    kills: count(/ oom_kill (\d+)/),
    hitProcessLimit: count(/pids\.events max (\d+)/) > 0,
  };
}
