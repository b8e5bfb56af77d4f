import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync } from 'node:fs';
import { createServer } from 'node:net';
import { Queue } from 'bullmq';
import { Redis } from 'ioredis';
import { expect, onTestFinished, vi } from 'vitest';
import { LeaseStore } from '../../src/queue/channel.js';
import { toQueueName } from '../../src/queue/protocol.js';
import { readQueueSecret } from '../../src/queue/secret.js';
import { start } from './cli.js';
import { scratch } from './datasets.js';

export const until = (condition) => vi.waitUntil(condition, { timeout: 60_000, interval: 20 });

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  server.close();
  return port;
}

export async function kill(child, signal = 'SIGKILL') {
  if (child.exitCode !== null || child.signalCode) return;
  child.kill(signal);
  await once(child, 'exit');
}

/** A Redis server that ends with the test, which looks into it through a socket file. */
export async function redisServer({ flags = () => [], password = undefined, through = [] } = {}) {
  const [folder, port] = [scratch(), await freePort()];
  const path = `${folder}/redis.sock`;
  const [program, ...args] = [
    ...[...through, 'redis-server', '--port', `${port}`, '--bind', '127.0.0.1'],
    ...['--unixsocket', path, '--dir', folder, '--save', '', ...flags(port)],
    ...(password ? ['--requirepass', password] : []),
  ];
  let child = spawn(program, args, { stdio: 'ignore' });
  const client = new Redis({ path, password, maxRetriesPerRequest: null, retryStrategy: () => 20 });
  const secret = readQueueSecret();
  const queue = new Queue(toQueueName(secret), { connection: client });
  for (const each of [client, queue]) each.on('error', () => undefined);
  onTestFinished(async () => {
    await queue.close();
    client.disconnect();
    await kill(child);
  });
  await client.ping();
  return {
    port,
    url: `redis://127.0.0.1:${port}`,
    client,
    queue,
    connection: { redis: client, secret },
    async restart() {
      await kill(child);
      child = spawn(program, args, { stdio: 'ignore' });
    },
  };
}

/** The workers that have begun a job, as the coordinator of the run "r" has noted them. */
export function workersAtWork(root) {
  const folder = `${root}/runs/r`;
  // Until the manifest is written, the jobs lay out repositories.
  const files = existsSync(`${folder}/run.json`) ? readdirSync(folder) : [];
  return files
    .filter((name) => /^\.queue-\w+$/.test(name))
    .flatMap((name) => [...new LeaseStore(`${folder}/${name}`, readQueueSecret()).values()])
    .map((claim) => claim.worker);
}

// The coordinator may remove its file while it is read, and `waitFor` then tries again.
export const playing = (root, name) =>
  vi.waitFor(() => expect(workersAtWork(root)).toContain(name), { timeout: 60_000, interval: 20 });

export const said = ({ output }, text) => until(() => output.stderr.includes(text));

/** A command that ends with the test at the latest. */
export function background(args, options) {
  const started = start(args, options);
  onTestFinished(() => kill(started.child));
  return started;
}

/** A worker with a cache of its own, once it takes jobs. */
export async function worker(url, name, { args = ['--sandbox', 'host'], env = {}, ...rest } = {}) {
  const started = background(['worker', '--queue', url, '--name', name, '-j', '1', ...args], {
    env: { PARANOIA_CACHE: scratch(), ...env },
    ...rest,
  });
  await until(
    () => started.output.stderr.includes(' at a time') || started.child.exitCode !== null,
  );
  expect(started.child.exitCode, started.output.stderr).toBe(null);
  return started;
}
