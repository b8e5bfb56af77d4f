import { isIP } from 'node:net';
import { unescape } from 'node:querystring';
import type { Redis, RedisOptions } from 'ioredis';
import { EnvironmentError, errorMessage, InputError } from '../platform/errors.js';
import { readQueueSecret, type QueueSecret } from './secret.js';

export interface ConnectionOptions {
  signal?: AbortSignal;
  /** Told what the user should know and need not act on, such as a lost connection. */
  onNotice?: (message: string) => void;
}

export interface QueueConnection {
  redis: Redis;
  secret: QueueSecret;
  /** The server's URL without its password. */
  shown: string;
}

const hint =
  'Write it as redis://HOST:6379, or rediss://HOST:6380 for TLS. A password goes in REDIS_PASSWORD.';

/** The URL's parts, and the URL as it may be shown. No error repeats it, since it may hold a password. */
export function parseQueueUrl(text: string): { shown: string; options: RedisOptions } {
  const url = URL.canParse(text.trim()) ? new URL(text.trim()) : undefined;
  if (
    !url?.hostname ||
    !/^rediss?:(\/\d*)?$/.test(url.protocol + url.pathname + url.search + url.hash)
  )
    throw new InputError({ message: "--queue is not a Redis server's URL", hint });
  const host = url.hostname.replace(/^\[|\]$/g, '');
  return {
    shown: `${url.protocol}//${url.host}${url.pathname}`,
    options: {
      host,
      port: Number(url.port || 6379),
      db: Number(url.pathname.slice(1)),
      username: unescape(url.username) || undefined,
      password: unescape(url.password) || process.env.REDIS_PASSWORD?.trim() || undefined,
      tls: url.protocol === 'rediss:' ? { servername: isIP(host) ? undefined : host } : undefined,
    },
  };
}

function wayOut(why: string): string {
  if (/NOAUTH|WRONGPASS|AUTH/.test(why)) return "Export REDIS_PASSWORD with the server's password.";
  if (/certificate/i.test(why)) return 'Name the file of its authority in NODE_EXTRA_CA_CERTS.';
  return 'Check that Redis runs there. A server with TLS needs rediss://.';
}

/** The first try must succeed. After it, commands wait for as long as the server is away. */
export async function connectToQueue(
  url: string,
  { onNotice }: ConnectionOptions,
): Promise<QueueConnection> {
  const { shown, options } = parseQueueUrl(url);
  const secret = readQueueSecret();
  const { Redis } = await import('./libraries.js');
  let state: 'new' | 'up' | 'down' = 'new';
  const redis: Redis = new Redis({
    ...options,
    lazyConnect: true,
    maxRetriesPerRequest: null,
    // A cut cable sends no error. No command blocks for nearly this long.
    socketTimeout: 30_000,
    retryStrategy: (tries) => (state === 'new' ? null : Math.min(tries * 200, 2000)),
  });
  let first: unknown;
  redis.on('error', (error) => (first ??= error));
  redis.on('reconnecting', () => {
    if (state === 'up') onNotice?.(`Lost the connection to ${shown}, and waiting for it`);
    state = 'down';
  });
  redis.on('ready', () => {
    if (state === 'down') onNotice?.(`${shown} is back`);
    state = 'up';
  });
  await redis.connect().catch((error: unknown) => (first ??= error));
  if (first === undefined) return { redis, secret, shown };
  redis.disconnect();
  const why = errorMessage(first) || 'the connection was refused';
  throw new EnvironmentError(`no queue answers at ${shown}: ${why}`, wayOut(why));
}

/** What a server says while it starts, fails over, or is short of memory or disk. */
export const mayRecover = (error: unknown): boolean =>
  (error as Error | null)?.name === 'ReplyError' &&
  /\b(LOADING|MISCONF|OOM|READONLY|BUSY|MASTERDOWN|NOREPLICAS)\b/.test(errorMessage(error));

/** For a last word to a server that may be away. */
export async function briefly(work: Promise<unknown>): Promise<void> {
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise((resolve) => (timer = setTimeout(resolve, 3000)));
  await Promise.race([work.catch(() => undefined), late]);
  clearTimeout(timer);
}
