import { Writable, type Duplex } from 'node:stream';
import type Docker from 'dockerode';
import { ownerLabels, statusOf } from './engine.js';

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
