import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { Writable, type Duplex } from 'node:stream';
import type Docker from 'dockerode';
import { EnvironmentError, errorMessage } from '../../platform/errors.js';
import { thisProcess } from '../../platform/process-identity.js';
import { runProgramSync } from '../../platform/programs.js';

export interface Engine {
  docker: Docker;
  version: string;
  cpus: number;
  /** Which limits the kernel behind it can enforce. */
  enforces: { cpus: boolean; memory: boolean; processes: boolean };
}

/** On containers. The value names the runner that owns one. */
export const ownerLabel = 'paranoia.owner';
export const namespaceLabel = 'paranoia.pid-namespace';
export const imageLabel = 'paranoia.image';

export const ownerLabels = {
  [ownerLabel]: `${thisProcess.host}:${thisProcess.pid}`,
  [namespaceLabel]: `${thisProcess.namespace}`,
};

export const statusOf = (error: unknown): number | undefined =>
  (error as { statusCode?: number }).statusCode;

interface Info {
  ServerVersion: string;
  NCPU: number;
  CpuCfsQuota: boolean;
  MemoryLimit: boolean;
  PidsLimit: boolean;
}

export async function connectToEngine(): Promise<Engine> {
  const { host, socketPath } = findEngineAddress();
  const unreachable = (why: string) =>
    new EnvironmentError(
      `no Docker engine answers at ${host}: ${why}`,
      'Start Docker, or name an engine in DOCKER_HOST.',
    );
  // Loading dockerode takes longer than most commands do.
  if (socketPath && !existsSync(socketPath)) throw unreachable('there is no socket');

  const { default: Dockerode } = await import('dockerode');
  try {
    const docker = new Dockerode(socketPath ? { socketPath } : {});
    const ask = docker.info.bind(docker) as (options: object) => Promise<Info>;
    const info = await ask({ abortSignal: AbortSignal.timeout(10_000) });
    const enforces = {
      cpus: info.CpuCfsQuota,
      memory: info.MemoryLimit,
      processes: info.PidsLimit,
    };
    return { docker, version: info.ServerVersion, cpus: info.NCPU, enforces };
  } catch (error) {
    throw unreachable(errorMessage(error));
  }
}

/** The network for builds and `setup`. An engine with no bridge has only its host's. */
export async function buildNetwork({ docker }: Engine): Promise<string> {
  const networks = await docker.listNetworks();
  const hasBridge = networks.some(({ Name }) => Name === 'bridge');
  return process.env.PARANOIA_BUILD_NETWORK || (hasBridge ? 'bridge' : 'host');
}

const socketOf = (host: string): string | undefined => /^unix:\/\/(.+)/.exec(host)?.[1];

/** Colima, OrbStack, a rootless engine and Docker Desktop for Linux are known by a context alone. */
function contextHost(): string {
  const args = ['context', 'inspect', '--format', '{{.Endpoints.docker.Host}}'];
  try {
    const options = { env: process.env, timeoutMs: 10_000 };
    return runProgramSync(['docker', ...args], options)
      .toString()
      .trim();
  } catch {
    // The `docker` command is optional.
    return '';
  }
}

/**
 * Where the engine is: at DOCKER_HOST, or else at the first socket there is of the `docker` command's
 * context and the usual ones. With no `socketPath`, dockerode reads DOCKER_HOST and its TLS variables.
 */
export function findEngineAddress(): { host: string; socketPath?: string } {
  const { DOCKER_HOST: host } = process.env;
  if (host) return { host, socketPath: socketOf(host) };
  const usual = '/var/run/docker.sock';
  const socketPath =
    [socketOf(contextHost()), join(homedir(), '.docker/run/docker.sock')].find(
      (path) => path && existsSync(path),
    ) ?? usual;
  return { host: `unix://${socketPath}`, socketPath };
}

const sink = (take: (chunk: Buffer) => void) =>
  new Writable({
    write(chunk: Buffer, _, done) {
      take(chunk);
      done();
    },
  });

export const ended = (stream: Duplex) =>
  new Promise((resolve) => stream.on('end', resolve).on('close', resolve).on('error', resolve));

type Take = (chunk: Buffer) => void;

/** The engine sends a process's two streams as one. */
export function split({ modem }: Docker, stream: Duplex, stdout: Take, stderr: Take): void {
  modem.demuxStream(stream, sink(stdout), sink(stderr));
}

/** dockerode's own `attach` sends its options as a body too, which arrives on the shell's stdin. */
export function attach({ id }: Docker.Container, { modem }: Docker): Promise<Duplex> {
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

/** A container that removes itself when its stdin closes, and so when its runner is killed. */
export const createTethered = (docker: Docker, options: Docker.ContainerCreateOptions) =>
  docker.createContainer({
    ...options,
    Cmd: [],
    WorkingDir: '/',
    Labels: ownerLabels,
    Healthcheck: { Test: ['NONE'] },
    // A first process ignores SIGTERM, and would hold up an engine that is stopping.
    StopSignal: 'SIGKILL',
    OpenStdin: true,
    StdinOnce: true,
    AttachStdin: true,
    HostConfig: {
      AutoRemove: true,
      // An engine may add an init by default, and the supervisor must be process 1.
      Init: false,
      LogConfig: { Type: 'none', Config: {} },
      ...options.HostConfig,
    },
  });

export async function remove(container: Docker.Container): Promise<void> {
  await container.remove({ force: true, v: true }).catch((error: unknown) => {
    // It removes itself too, so it may be gone or going; and an engine that is down has lost it.
    if (![404, 409, undefined].includes(statusOf(error))) throw error;
  });
}

export const unprivileged: Docker.HostConfig = {
  CapDrop: ['ALL'],
  SecurityOpt: ['no-new-privileges'],
};
