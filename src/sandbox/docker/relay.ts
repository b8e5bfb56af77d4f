import { once } from 'node:events';
import { createServer, type ServerHttp2Session } from 'node:http2';
import { Duplex, PassThrough } from 'node:stream';
import type Docker from 'dockerode';
import { errorMessage } from '../../platform/errors.js';
import { tail } from '../../platform/text.js';
import { mountPoints } from '../environment.js';
import { SandboxError, type Mounts } from '../sandbox.js';
import { attach, createTethered, ended, remove, split, unprivileged } from './engine.js';

export interface RelaySpec extends Required<Pick<Mounts, 'onConnection'>> {
  image: string;
}

export interface Relay {
  /** Throws if it has ended, which an agent would have taken for a failure of its own. */
  check(): void;
  close(): Promise<void>;
}

/** Each connection becomes a stream of one HTTP/2 session on stdin and stdout. */
const script = `
const { Duplex, pipeline } = require('stream');
let session;
require('net').createServer((socket) => {
  const stream = session.request({ ':method': 'POST' });
  pipeline(socket, stream, socket, () => { socket.destroy(); stream.destroy(); });
}).listen(${mountPoints.port}, '127.0.0.1', () => {
  const createConnection = () => Duplex.from({ readable: process.stdin, writable: process.stdout });
  session = require('http2').connect('http://relay', { createConnection });
  process.stdin.on('end', () => process.exit());
});`;

/**
 * Carries connections out of a container over the engine's own API, so nothing is mounted. It runs
 * in a second container that shares only the loopback: the agent cannot see, kill or starve it,
 * and the repository's image needs no runtime for it.
 */
export async function openRelay(
  docker: Docker,
  beside: Docker.Container,
  { image, onConnection }: RelaySpec,
): Promise<Relay> {
  const container = await createTethered(docker, {
    Image: image,
    Entrypoint: ['node', '-e', script],
    User: '65534:65534',
    HostConfig: { ...unprivileged, NetworkMode: `container:${beside.id}` },
  });
  const state: { control?: Duplex; session?: ServerHttp2Session; said: string; over: boolean } = {
    said: '',
    over: false,
  };
  async function close(): Promise<void> {
    state.session?.destroy();
    await remove(container);
    state.control?.destroy();
  }
  function check(): void {
    if (state.over) throw new SandboxError(`the relay to the model ended ${tail(state.said, 3)}`);
  }

  try {
    const control = (state.control = await attach(container, docker));
    const readable = new PassThrough();
    split(
      docker,
      control,
      (chunk) => readable.write(chunk),
      (chunk) => (state.said = (state.said + chunk.toString()).slice(-1000)),
    );
    const over = ended(control).then(() => (state.over = true));
    const server = createServer();
    server.on('session', (session) => (state.session = session));
    server.on('sessionError', () => (state.over = true));
    server.on('stream', (stream) => {
      stream.on('error', () => undefined).respond({ ':status': 200 });
      onConnection(stream);
    });
    await container.start();
    const writable = new PassThrough().on('data', (chunk: Buffer) => control.write(chunk));
    server.emit('connection', Duplex.from({ readable, writable }));
    await Promise.race([over, once(state.session as ServerHttp2Session, 'remoteSettings')]);
    check();
  } catch (error) {
    await close();
    const hint = 'PARANOIA_RELAY_IMAGE can name another image that has node';
    throw new SandboxError(`its relay failed: ${errorMessage(error)} (${hint})`);
  }
  return { check, close };
}
