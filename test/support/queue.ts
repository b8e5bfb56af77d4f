import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync } from 'node:fs';
import { createServer } from 'node:net';
import { Queue } from 'bullmq';
import { Redis } from 'ioredis';
import { expect, onTestFinished, vi } from 'vitest';
import { LeaseStore } from '../../src/queue/lease-store.js';
import { toQueueName } from '../../src/queue/protocol.js';
import { readQueueSecret } from '../../src/queue/secret.js';
import { start } from './cli.js';
import { scratch } from './datasets.js';

export const until = (condition) => vi.waitUntil(condition, { timeout: 60_000, interval: 20 });

async function findFreePort() {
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

/** Starts a Redis server that ends with the test. The test's own client uses a socket file. */
export async function startRedis({ flags = () => [], password = undefined, through = [] } = {}) {
  const [folder, port] = [scratch(), await findFreePort()];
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

/** Lists the workers that have begun a job, from the lease file of the run "r". */
export function listBusyWorkers(root) {
  const folder = `${root}/runs/r`;
  // Until the manifest is written, the jobs lay out repositories.
  const files = existsSync(`${folder}/run.json`) ? readdirSync(folder) : [];
  return files
    .filter((name) => /^\.queue-\w+$/.test(name))
    .flatMap((name) => [...new LeaseStore(`${folder}/${name}`, readQueueSecret()).values()])
    .map((lease) => lease.worker);
}

// The coordinator may remove its file while it is read, and `waitFor` then tries again.
export const waitUntilBusy = (root, name) =>
  vi.waitFor(() => expect(listBusyWorkers(root)).toContain(name), {
    timeout: 60_000,
    interval: 20,
  });

export const waitForStderr = ({ output }, text) => until(() => output.stderr.includes(text));

/** Starts a command that ends with the test at the latest. */
export function startCommand(args, options) {
  const started = start(args, options);
  onTestFinished(() => kill(started.child));
  return started;
}

/** Starts a worker with a cache of its own, and waits until it takes jobs. */
export async function worker(url, name, { args = ['--sandbox', 'host'], env = {}, ...rest } = {}) {
  const started = startCommand(['worker', '--queue', url, '--name', name, '-j', '1', ...args], {
    env: { PARANOIA_CACHE: scratch(), ...env },
    ...rest,
  });
  await until(
    () => started.output.stderr.includes(' at a time') || started.child.exitCode !== null,
  );
  expect(started.child.exitCode, started.output.stderr).toBe(null);
  return started;
}
