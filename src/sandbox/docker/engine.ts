import { existsSync } from 'node:fs';
import type Docker from 'dockerode';
import { EnvironmentError, errorMessage } from '../../platform/errors.js';
import { thisProcess } from '../../platform/lock.js';
import { engineAddress } from './address.js';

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

export async function connect(): Promise<Engine> {
  const { host, socketPath } = engineAddress();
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
