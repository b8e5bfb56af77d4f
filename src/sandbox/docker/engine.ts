// Finds and connects to a Docker engine, and wraps the calls that every container here needs.
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { Writable, type Duplex } from 'node:stream';
import type Docker from 'dockerode';
import { EnvironmentError, errorMessage } from '../../platform/errors.js';
import { thisProcess } from '../../platform/process-identity.js';
import { runProgramSync } from '../../platform/programs.js';
import type { OutputStream } from '../sandbox.js';

export interface Engine {
  /** The engine's address, as DOCKER_HOST takes it. */
  host: string;
  docker: Docker;
  info: EngineInfo;
}

/** The last three fields say which limits the engine's kernel can enforce. */
interface EngineInfo {
  ServerVersion: string;
  NCPU: number;
  CpuCfsQuota: boolean;
  MemoryLimit: boolean;
  PidsLimit: boolean;
}

/** These two labels name the process that owns a container, so that `clean` can tell if it lives. */
export const ownerLabel = 'paranoia.owner';
export const namespaceLabel = 'paranoia.pid-namespace';

/** This label marks Paranoia's images and volumes. */
export const imageLabel = 'paranoia.image';

export async function connectToEngine(): Promise<Engine> {
  const { host, socketPath } = findEngineAddress();
  const createError = (reason: string) =>
    new EnvironmentError(
      `no Docker engine answers at ${host}: ${reason}`,
      'Start Docker, or name an engine in DOCKER_HOST.',
    );
  if (socketPath && !existsSync(socketPath)) throw createError('there is no socket');

  // Loading dockerode takes longer than most commands do, so it is loaded only here.
  const { default: Dockerode } = await import('dockerode');
  try {
    const docker = new Dockerode(socketPath ? { socketPath } : {});
    // The library's types lack the options of this call.
    const readInfo = docker.info.bind(docker) as (options: object) => Promise<EngineInfo>;
    return { host, docker, info: await readInfo({ abortSignal: AbortSignal.timeout(10_000) }) };
  } catch (error) {
    throw createError(errorMessage(error));
  }
}

/**
 * Takes DOCKER_HOST, or else the socket of the `docker` command's context, or else a usual socket.
 * Without a `socketPath`, dockerode reads DOCKER_HOST and its TLS variables itself.
 */
export function findEngineAddress(): { host: string; socketPath?: string } {
  const { DOCKER_HOST: host } = process.env;
  if (host) return { host, socketPath: toSocketPath(host) };
  const candidates = [toSocketPath(readContextHost()), join(homedir(), '.docker/run/docker.sock')];
  const socketPath = candidates.find((path) => path && existsSync(path)) ?? '/var/run/docker.sock';
  return { host: `unix://${socketPath}`, socketPath };
}

const toSocketPath = (host: string): string | undefined => /^unix:\/\/(.+)/.exec(host)?.[1];

/** Colima, OrbStack, a rootless engine and Docker Desktop for Linux are known only by a context. */
function readContextHost(): string {
  const argv = ['docker', 'context', 'inspect', '--format', '{{.Endpoints.docker.Host}}'];
  try {
    const output = runProgramSync(argv, { env: process.env, timeoutMs: 10_000 });
    return output.toString().trim();
  } catch {
    // The `docker` command is optional.
    return '';
  }
}

/** Chooses the network for builds and `setup`. An engine without a bridge has only its host's. */
export async function chooseBuildNetwork({ docker }: Engine): Promise<string> {
  const networks = await docker.listNetworks();
  const hasBridge = networks.some(({ Name }) => Name === 'bridge');
  return process.env.PARANOIA_BUILD_NETWORK || (hasBridge ? 'bridge' : 'host');
}

/** Resolves to undefined if the call fails with one of these HTTP statuses. */
export const ignoreStatuses = <T>(statuses: (number | undefined)[], call: Promise<T>) =>
  call.catch((error: unknown) => {
    if (!statuses.includes((error as { statusCode?: number }).statusCode)) throw error;
    return undefined;
  });

export const unprivileged: Docker.HostConfig = {
  CapDrop: ['ALL'],
  SecurityOpt: ['no-new-privileges'],
};

/** The container removes itself when its stdin closes, which also happens if Paranoia is killed. */
export function createSelfRemovingContainer(
  docker: Docker,
  options: Docker.ContainerCreateOptions,
): Promise<Docker.Container> {
  return docker.createContainer({
    ...options,
    Cmd: [],
    WorkingDir: '/',
    Labels: {
      [ownerLabel]: `${thisProcess.host}:${thisProcess.pid}`,
      [namespaceLabel]: `${thisProcess.namespace}`,
    },
    Healthcheck: { Test: ['NONE'] },
    // Process 1 ignores SIGTERM, and would hold up an engine that is stopping.
    StopSignal: 'SIGKILL',
    OpenStdin: true,
    StdinOnce: true,
    AttachStdin: true,
    HostConfig: {
      AutoRemove: true,
      // An engine may add an init process by default, but the supervisor must be process 1.
      Init: false,
      LogConfig: { Type: 'none', Config: {} },
      ...options.HostConfig,
    },
  });
}

/** The container may be gone (404) or removing itself (409), or the engine may be down (no status). */
export const removeContainer = (container: Docker.Container): Promise<unknown> =>
  ignoreStatuses([404, 409, undefined], container.remove({ force: true, v: true }));

/** Dockerode's own `attach` also sends its options as a body, which would reach the shell's stdin. */
export function attachToContainer({ modem }: Docker, { id }: Docker.Container): Promise<Duplex> {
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
    modem.dial(request, (error, stream) => (error ? reject(error) : resolve(stream as Duplex)));
  });
}

/** The engine sends a process's stdout and stderr in one stream. */
export function splitOutput(
  { modem }: Docker,
  stream: Duplex,
  onOutput: (name: OutputStream, chunk: Buffer) => void,
): void {
  const toWritable = (name: OutputStream) =>
    new Writable({
      write(chunk: Buffer, _, done) {
        onOutput(name, chunk);
        done();
      },
    });
  modem.demuxStream(stream, toWritable('stdout'), toWritable('stderr'));
}

export const waitForEnd = (stream: Duplex): Promise<unknown> =>
  new Promise((resolve) => stream.on('end', resolve).on('close', resolve).on('error', resolve));
