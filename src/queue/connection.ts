import { isIP } from 'node:net';
import { unescape } from 'node:querystring';
import type { Redis, RedisOptions } from 'ioredis';
import { EnvironmentError, errorMessage, InputError } from '../platform/errors.js';
import type { ProgressOptions } from '../platform/progress.js';
import { readQueueSecret, type QueueSecret } from './secret.js';

export interface QueueConnection {
  redis: Redis;
  secret: QueueSecret;
  /** The server's URL without its password. */
  shown: string;
}

/** Parses a Redis URL. The error does not repeat the text, since it may hold a password. */
export function parseQueueUrl(text: string): { shown: string; options: RedisOptions } {
  const url = URL.canParse(text.trim()) ? new URL(text.trim()) : undefined;
  const isRedis =
    url && /^rediss?:(\/\d*)?$/.test(url.protocol + url.pathname + url.search + url.hash);
  if (!url?.hostname || !isRedis) {
    throw new InputError({
      message: "--queue is not a Redis server's URL",
      hint: 'Write it as redis://HOST:6379, or rediss://HOST:6380 for TLS. A password goes in REDIS_PASSWORD.',
    });
  }
  const host = url.hostname.replace(/^\[|\]$/g, '');
  const tls = { servername: isIP(host) ? undefined : host };
  return {
    shown: `${url.protocol}//${url.host}${url.pathname}`,
    options: {
      host,
      port: Number(url.port || 6379),
      db: Number(url.pathname.slice(1)),
      username: unescape(url.username) || undefined,
      password: unescape(url.password) || process.env.REDIS_PASSWORD?.trim() || undefined,
      tls: url.protocol === 'rediss:' ? tls : undefined,
    },
  };
}

/** The first connection must succeed. After that, commands wait for as long as the server is away. */
export async function connectToQueue(
  url: string,
  { onNotice }: ProgressOptions,
): Promise<QueueConnection> {
  const { shown, options } = parseQueueUrl(url);
  const secret = readQueueSecret();
  const { Redis } = await import('./libraries.js');
  let state: 'new' | 'up' | 'down' = 'new';
  const redis: Redis = new Redis({
    ...options,
    lazyConnect: true,
    maxRetriesPerRequest: null,
    // A broken network link sends no error, and no command blocks for nearly this long.
    socketTimeout: 30_000,
    retryStrategy: (tries) => (state === 'new' ? null : Math.min(tries * 200, 2000)),
  });
  let firstError: unknown;
  redis.on('error', (error) => (firstError ??= error));
  redis.on('reconnecting', () => {
    if (state === 'up') onNotice?.(`Lost the connection to ${shown}, and waiting for it`);
    state = 'down';
  });
  redis.on('ready', () => {
    if (state === 'down') onNotice?.(`${shown} is back`);
    state = 'up';
  });
  await redis.connect().catch((error: unknown) => (firstError ??= error));
  if (firstError === undefined) return { redis, secret, shown };

  redis.disconnect();
  const reason = errorMessage(firstError) || 'the connection was refused';
  throw new EnvironmentError(`no queue answers at ${shown}: ${reason}`, suggestFix(reason));
}

function suggestFix(reason: string): string {
  if (/AUTH|WRONGPASS/.test(reason)) return "Export REDIS_PASSWORD with the server's password.";
  if (/certificate/i.test(reason)) return 'Name the file of its authority in NODE_EXTRA_CA_CERTS.';
  return 'Check that Redis runs there. A server with TLS needs rediss://.';
}

/** True for what a server says while it starts, fails over, or is short of memory or disk. */
export const isTemporaryRedisError = (error: unknown): boolean =>
  (error as Error | null)?.name === 'ReplyError' &&
  /\b(LOADING|MISCONF|OOM|READONLY|BUSY|MASTERDOWN|NOREPLICAS)\b/.test(errorMessage(error));

/** A handler for `catch` that turns a temporary error into undefined, and throws any other. */
export function ignoreTemporaryError(error: unknown): undefined {
  if (!isTemporaryRedisError(error)) throw error;
  return undefined;
}

/** Waits at most three seconds and ignores errors, so that a server that is away blocks no exit. */
export async function waitBriefly(work: Promise<unknown>): Promise<void> {
  let timer: NodeJS.Timeout | undefined;
  const timeout = new Promise((resolve) => (timer = setTimeout(resolve, 3000)));
  await Promise.race([work.catch(() => undefined), timeout]);
  clearTimeout(timer);
}
