// An agent's container has no network, so a relay carries its connections to the model gateway over
// the engine's own API. The relay runs in a second container that shares only the loopback. So the
// agent cannot see, kill or starve it, and the repository's image needs no runtime for it.
import { once } from 'node:events';
import { createServer, type ServerHttp2Session } from 'node:http2';
import { Duplex, PassThrough } from 'node:stream';
import type Docker from 'dockerode';
import { errorMessage } from '../../platform/errors.js';
import { tail } from '../../platform/text.js';
import { mountPoints } from '../environment.js';
import { SandboxError } from '../sandbox.js';
import {
  attachToContainer,
  createSelfRemovingContainer,
  removeContainer,
  splitOutput,
  unprivileged,
  waitForEnd,
} from './engine.js';

export interface RelaySpec {
  image: string;
  onConnection: (socket: Duplex) => void;
}

export interface Relay {
  /** Throws if the relay has ended, so that the agent is not blamed for the failed requests. */
  check(): void;
  close(): Promise<void>;
}

/** Each connection becomes a stream of one HTTP/2 session on the relay's stdin and stdout. */
const relayScript = `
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

export async function openRelay(
  docker: Docker,
  agentContainer: Docker.Container,
  { image, onConnection }: RelaySpec,
): Promise<Relay> {
  const container = await createSelfRemovingContainer(docker, {
    Image: image,
    Entrypoint: ['node', '-e', relayScript],
    User: '65534:65534',
    HostConfig: { ...unprivileged, NetworkMode: `container:${agentContainer.id}` },
  });
  let control: Duplex | undefined;
  let session: ServerHttp2Session | undefined;
  let stderrTail = '';
  let hasEnded = false;

  async function close(): Promise<void> {
    session?.destroy();
    await removeContainer(container);
    control?.destroy();
  }

  function check(): void {
    if (hasEnded) throw new SandboxError(`the relay to the model ended ${tail(stderrTail, 3)}`);
  }

  const server = createServer();
  server.on('session', (opened) => (session = opened));
  server.on('sessionError', () => (hasEnded = true));
  server.on('stream', (stream) => {
    stream.on('error', () => undefined).respond({ ':status': 200 });
    onConnection(stream);
  });

  try {
    control = await attachToContainer(docker, container);
    const readable = new PassThrough();
    splitOutput(docker, control, (name, chunk) => {
      if (name === 'stdout') readable.write(chunk);
      else stderrTail = (stderrTail + chunk.toString()).slice(-1000);
    });
    const ended = waitForEnd(control).then(() => (hasEnded = true));
    await container.start();
    const writable = new PassThrough().on('data', (chunk: Buffer) => control?.write(chunk));
    server.emit('connection', Duplex.from({ readable, writable }));
    // The relay sends its HTTP/2 settings once it is listening.
    await Promise.race([ended, once(session as ServerHttp2Session, 'remoteSettings')]);
    check();
  } catch (error) {
    await close();
    const hint = 'PARANOIA_RELAY_IMAGE can name another image that has node';
    throw new SandboxError(`its relay failed: ${errorMessage(error)} (${hint})`);
  }
  return { check, close };
}
