import { posix } from 'node:path';
import type { Duplex } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import type Docker from 'dockerode';
import type { Limits } from '../../dataset/schemas/config.js';
import type { AppliedLimits } from '../../dataset/schemas/record.js';
import { errorMessage } from '../../platform/errors.js';
import { folderEntry, type Entry } from '../../platform/file-tree.js';
import { toTar } from '../../platform/tar.js';
import { MiB } from '../../platform/text-file.js';
import { under } from '../delta.js';
import { diskFullTest, engineDiskFull } from '../disk.js';
import { agentUid, exhibitsPath, inside, provided, systemPath } from '../environment.js';
import { Output } from '../output.js';
import {
  noLimits,
  SandboxError,
  type ExecOptions,
  type Execution,
  type Sandbox,
} from '../sandbox.js';
import { Supervisor } from '../supervisor.js';
import { attach, createTethered, ended, remove, split, unprivileged } from './attached.js';
import type { Engine } from './engine.js';
import { containerFiles } from './files.js';
import { openRelay, type Relay, type RelaySpec } from './relay.js';
import { cgroupUsage } from './usage.js';

export interface ContainerSpec {
  image: string;
  workspace: string;
  env: Record<string, string>;
  /** An episode's container is confined. One that makes a base is root, with a network. */
  purpose: { limits: Limits } | { network: string };
  /** Holds the program. Only a container that is root may write to it. */
  volume?: string;
  relay?: RelaySpec;
  exhibits?: Entry[];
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

  const mount = `${posix.dirname(provided.program)}:${uid ? 'ro' : 'rw'},nocopy`;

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

  async function exec(argv: string[], options: ExecOptions): Promise<Execution> {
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
    if (spec.exhibits) {
      // The engine unpacks them as root's, so the container's user cannot change them.
      const top = exhibitsPath.slice(1);
      await container.putArchive(toTar([folderEntry(top), ...under(top, spec.exhibits)]), {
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

  const paths = { workspace: spec.workspace, staging: inside.staging };
  return {
    container,
    supervisor,
    paths,
    limits,
    ...provided,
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
