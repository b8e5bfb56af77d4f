import { Writable, type Duplex } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import type Docker from 'dockerode';
import { messageOf } from '../../dataset/errors.js';
import type { Limits } from '../../dataset/schemas/config.js';
import type { AppliedLimits } from '../../dataset/schemas/record.js';
import { MiB } from '../../dataset/size-limits.js';
import { agentUid, inside, systemPath } from '../environment.js';
import { Output } from '../output.js';
import {
  noLimits,
  SandboxError,
  type ExecOptions,
  type Execution,
  type Sandbox,
} from '../sandbox.js';
import { Supervisor } from '../supervisor.js';
import { ownerLabel, statusOf, thisOwner, type Engine } from './engine.js';
import { containerFiles } from './files.js';

export interface ContainerSpec {
  image: string;
  workspace: string;
  env: Record<string, string>;
  /** An episode's container is confined. One that makes a base is root, with a network. */
  purpose: { limits: Limits } | { network: string };
}

export interface ContainerSandbox extends Sandbox {
  container: Docker.Container;
  supervisor: Supervisor;
}

const sink = (take: (chunk: Buffer) => void) =>
  new Writable({
    write(chunk: Buffer, _, done) {
      take(chunk);
      done();
    },
  });

const assignments = (env: Record<string, string> = {}) =>
  Object.entries(env).map(([name, value]) => `${name}=${value}`);

/** An engine refuses more CPUs than it has, and silently drops a limit that it cannot enforce. */
const applicable = ({ cpus, enforces }: Engine, limits: Limits): AppliedLimits => ({
  cpus: enforces.cpus ? Math.min(limits.cpus, cpus) : null,
  memory_mb: enforces.memory ? Math.round(limits.memory_mb) : null,
  processes: enforces.processes ? Math.round(limits.processes) : null,
});

const confined = ({ cpus, memory_mb, processes }: AppliedLimits): Docker.HostConfig => ({
  NetworkMode: 'none',
  CapDrop: ['ALL'],
  SecurityOpt: ['no-new-privileges'],
  NanoCpus: Math.round((cpus ?? 0) * 1e9),
  Memory: (memory_mb ?? 0) * MiB,
  MemorySwap: (memory_mb ?? 0) * MiB,
  PidsLimit: processes ?? 0,
});

const ended = (stream: Duplex) =>
  new Promise((resolve) => stream.on('end', resolve).on('close', resolve).on('error', resolve));

/** dockerode's own `attach` sends its options as a body too, which arrives on the shell's stdin. */
function attach({ id }: Docker.Container, { modem }: Docker): Promise<Duplex> {
  const request = {
    path: `/containers/${id}/attach?`,
    method: 'POST' as const,
    options: { stream: true, stdin: true, stdout: true, stderr: true },
    file: Buffer.alloc(0),
    hijack: true,
    isStream: true,
    statusCodes: { 200: true, 404: 'no such container', 500: 'server error' },
  };
  return new Promise((resolve, reject) => {
    modem.dial(request, (error, stream) => {
      if (error) reject(error);
      else resolve(stream as Duplex);
    });
  });
}

export async function openContainer(
  engine: Engine,
  spec: ContainerSpec,
): Promise<ContainerSandbox> {
  const { docker } = engine;
  const { purpose } = spec;
  const uid = 'limits' in purpose ? agentUid : 0;
  const limits = 'limits' in purpose ? applicable(engine, purpose.limits) : noLimits;

  const container = await docker.createContainer({
    Image: spec.image,
    Entrypoint: ['bash', '--norc'],
    Cmd: [],
    User: `${uid}:${uid}`,
    WorkingDir: '/',
    Env: assignments(spec.env),
    Hostname: 'limits' in purpose ? 'sandbox' : undefined,
    Labels: { [ownerLabel]: thisOwner() },
    Healthcheck: { Test: ['NONE'] },
    OpenStdin: true,
    StdinOnce: true,
    AttachStdin: true,
    HostConfig: {
      AutoRemove: true,
      LogConfig: { Type: 'none', Config: {} },
      ...('limits' in purpose ? confined(limits) : { NetworkMode: purpose.network }),
    },
  });

  const streams: Duplex[] = [];
  async function close(): Promise<void> {
    await container.remove({ force: true, v: true }).catch((error: unknown) => {
      // It removes itself too, so it may be gone or going; and an engine that is down has lost it.
      if (![404, 409, undefined].includes(statusOf(error))) throw error;
    });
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
    const [stdout, stderr] = [output.add.bind(output, 'stdout'), output.add.bind(output, 'stderr')];
    docker.modem.demuxStream(stream, sink(stdout), sink(stderr));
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
    return result;
  }

  let supervisor: Supervisor;
  try {
    const control = await attach(container, docker);
    streams.push(control);
    supervisor = new Supervisor(control);
    const [stdout, stderr] = [
      supervisor.onStdout.bind(supervisor),
      supervisor.onStderr.bind(supervisor),
    ];
    docker.modem.demuxStream(control, sink(stdout), sink(stderr));
    void ended(control).then(supervisor.onEnd.bind(supervisor));
    await container.start();
    // The repository's PATH may lead through folders that the agent can write.
    await supervisor.run(`PATH=${systemPath}`);
  } catch (error) {
    await close();
    throw new SandboxError(`a container of ${spec.image} did not start: ${messageOf(error)}`);
  }

  const paths = { workspace: spec.workspace, staging: inside.staging };
  return {
    container,
    supervisor,
    paths,
    limits,
    ...containerFiles(supervisor, paths),
    exec,
    processes: () => supervisor.processes(),
    halt: () => supervisor.halt(),
    close,
  };
}
