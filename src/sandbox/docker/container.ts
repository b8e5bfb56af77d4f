// Implements `Sandbox` for one Docker container.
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
import { OutputCollector, shellQuote } from '../commands.js';
import { diskFullCommand, DiskFullError } from '../disk.js';
import {
  agentUid,
  mountPoints,
  readOnlyFilesPath,
  sandboxPaths,
  systemPath,
  toAssignments,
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
import { Supervisor } from '../supervisor.js';
import {
  attachToContainer,
  createSelfRemovingContainer,
  removeContainer,
  splitOutput,
  unprivileged,
  waitForEnd,
  type Engine,
} from './engine.js';
import { openRelay, type Relay, type RelaySpec } from './relay.js';

export const diskOwner = 'the Docker engine';

export interface ImageSpec {
  image: string;
  workspace: string;
  env: Record<string, string>;
}

interface ContainerSpec extends ImageSpec {
  /** With limits, the container runs as the agent's user. Without them, it runs as root. */
  limits?: Limits;
  /** The network of a container that is root. The default is none. */
  network?: string;
  /** The volume that holds the agent's program. Only a container that is root may write to it. */
  volume?: string;
  relay?: RelaySpec;
  readOnlyFiles?: Entry[];
}

export interface ContainerSandbox extends Sandbox {
  container: Docker.Container;
  supervisor: Supervisor;
}

export async function openContainer(
  engine: Engine,
  spec: ContainerSpec,
): Promise<ContainerSandbox> {
  const { docker } = engine;
  const limits = spec.limits ? toEnforcedLimits(engine, spec.limits) : noLimits;
  const container = await createSelfRemovingContainer(docker, toCreateOptions(spec, limits));
  const streams: Duplex[] = [];
  let supervisor: Supervisor;
  let relay: Relay | undefined;

  async function close(): Promise<void> {
    await Promise.all([removeContainer(container), relay?.close()]);
    for (const stream of streams) stream.destroy();
  }

  try {
    const control = await attachToContainer(docker, container);
    streams.push(control);
    supervisor = new Supervisor(control);
    splitOutput(docker, control, (name, chunk) => supervisor.onOutput(name, chunk));
    void waitForEnd(control).then(() => supervisor.onEnd());
    if (spec.readOnlyFiles) {
      // The engine unpacks the files as root's, so the container's user cannot change them.
      const folder = posix.basename(readOnlyFilesPath);
      const entries = [folderEntry(folder), ...moveUnder(folder, spec.readOnlyFiles)];
      await container.putArchive(toTar(entries), { path: '/' });
    }
    await container.start();
    // The repository's PATH may lead through folders that the agent can write.
    await supervisor.run(`PATH=${systemPath}`);
    relay = spec.relay && (await openRelay(docker, container, spec.relay));
  } catch (error) {
    await close();
    throw new SandboxError(`a container of ${spec.image} did not start: ${errorMessage(error)}`);
  }

  async function exec(argv: string[], options: ExecOptions): Promise<ExecResult> {
    const execution = await container.exec({
      Cmd: ['/usr/bin/env', ...argv],
      Env: toAssignments(options.env),
      WorkingDir: spec.workspace,
      AttachStdin: options.stdin !== undefined,
      AttachStdout: true,
      AttachStderr: true,
    });
    const stream = await execution.start({ hijack: true, stdin: true });
    streams.push(stream);
    const output = new OutputCollector(options);
    splitOutput(docker, stream, (name, chunk) => output.add(name, chunk));
    if (options.stdin !== undefined) stream.end(options.stdin);
    const result = await output.waitFor(waitForExitCode(execution, stream));
    // A command also gets an exit code when its container is killed, so check that it is alive.
    await supervisor.run(':');
    relay?.check();
    return result;
  }

  const paths = { workspace: spec.workspace, staging: sandboxPaths.staging };
  return {
    container,
    supervisor,
    paths,
    limits,
    ...mountPoints,
    exec,
    write: (area, entries) => writeFiles(supervisor, paths[area], entries),
    scan: () => supervisor.scan(paths.workspace),
    read: (wanted) => readFiles(supervisor, paths.workspace, wanted),
    processes: () => supervisor.listProcesses(),
    usage: () => readCgroupUsage(supervisor),
    async halt() {
      await supervisor.halt();
      // Whatever ran until now may have failed for lack of room.
      if (await supervisor.test(diskFullCommand)) throw new DiskFullError(diskOwner);
    },
    close,
  };
}

/** An engine refuses more CPUs than it has, and silently drops a limit that it cannot enforce. */
const toEnforcedLimits = ({ info }: Engine, limits: Limits): AppliedLimits => ({
  cpus: info.CpuCfsQuota ? Math.min(limits.cpus, info.NCPU) : null,
  memory_mb: info.MemoryLimit ? Math.round(limits.memory_mb) : null,
  processes: info.PidsLimit ? Math.round(limits.processes) : null,
});

function toCreateOptions(
  spec: ContainerSpec,
  limits: AppliedLimits,
): Docker.ContainerCreateOptions {
  const { network = 'none', volume } = spec;
  const common = {
    Image: spec.image,
    Entrypoint: ['bash', '--norc'],
    Env: toAssignments(spec.env),
  };
  const bindVolume = (mode: 'ro' | 'rw') =>
    volume ? [`${volume}:${posix.dirname(mountPoints.program)}:${mode},nocopy`] : [];
  if (!spec.limits) {
    const HostConfig = { Binds: bindVolume('rw'), NetworkMode: network };
    return { ...common, User: '0:0', HostConfig };
  }
  const fileBytes = Math.round(spec.limits.file_mb * MiB);
  const memoryBytes = (limits.memory_mb ?? 0) * MiB;
  return {
    ...common,
    User: `${agentUid}:${agentUid}`,
    Hostname: 'sandbox',
    HostConfig: {
      ...unprivileged,
      Binds: bindVolume('ro'),
      NetworkMode: 'none',
      Ulimits: [{ Name: 'fsize', Soft: fileBytes, Hard: fileBytes }],
      NanoCpus: Math.round((limits.cpus ?? 0) * 1e9),
      Memory: memoryBytes,
      MemorySwap: memoryBytes,
      PidsLimit: limits.processes ?? 0,
    },
  };
}

async function waitForExitCode(execution: Docker.Exec, stream: Duplex): Promise<number> {
  await waitForEnd(stream);
  for (;;) {
    const { Running, ExitCode } = await execution.inspect();
    if (!Running && ExitCode !== null) return ExitCode;
    await sleep(10);
  }
}

/** Files travel through the supervisor, which is ten times as quick as the engine's archive calls. */
async function writeFiles(supervisor: Supervisor, folder: string, entries: Entry[]): Promise<void> {
  const removals = listRemovals(entries);
  if (removals.length) await pipePaths(supervisor, folder, removals, 'xargs -0 rm -rf');
  const present = entries.filter(({ type }) => type !== 'absent');
  if (!present.length) return;
  const flags = '--preserve-permissions --no-same-owner --delay-directory-restore';
  // The input must be read to its end even if tar fails.
  const script = `tar -xf - -C ${shellQuote(folder)} ${flags}; status=$?; cat >/dev/null; exit $status`;
  await supervisor.run(script, await buffer(toTar(present)));
}

async function readFiles(supervisor: Supervisor, folder: string, paths: string[]) {
  if (!paths.length) return [];
  const flags = '--null --no-recursion --no-unquote --hard-dereference --ignore-failed-read';
  // Status 1 says that a file changed while it was read, as a running service's log does.
  const command = `{ tar -cf - ${flags} -T - || [ $? = 1 ]; }`;
  return fromTar(await pipePaths(supervisor, folder, paths, command));
}

/** Runs a command in `folder` with NUL-separated paths on its stdin, and returns its stdout. */
function pipePaths(supervisor: Supervisor, folder: string, paths: string[], command: string) {
  const words = paths.map((path) => shellQuote(`./${path}`)).join(' ');
  return supervisor.run(`(cd ${shellQuote(folder)} && printf '%s\\0' ${words} | ${command})`);
}

/** This reads control groups of version 2 or 1. It uses only builtins, since no process may be free. */
const cgroupScript = `
for f in memory.peak memory.events pids.events memory/memory.{max_usage_in_bytes,oom_control} pids/pids.events; do
  while read -r line; do echo "$f $line"; done </sys/fs/cgroup/$f
done 2>/dev/null`;

/** Reads what the kernel has counted. Its peak of memory includes the page cache. */
async function readCgroupUsage(supervisor: Supervisor): Promise<ResourceUsage> {
  const text = (await supervisor.tryRun(cgroupScript)).stdout.toString();
  const readNumber = (pattern: RegExp) => Number(pattern.exec(text)?.[1] ?? 0);
  return {
    peakMb: Math.round(readNumber(/(?:peak|max_usage_in_bytes) (\d+)/) / MiB) || null,
    kills: readNumber(/ oom_kill (\d+)/),
    hitProcessLimit: readNumber(/pids\.events max (\d+)/) > 0,
  };
}
