import { posix } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { gunzip, gzip } from 'node:zlib';
import type { Static, TSchema } from '@sinclair/typebox';
import { findSchemaProblems } from '../dataset/validation.js';
import { hasContent, type Entry } from '../platform/file-tree.js';
import { sha256 } from '../platform/hash.js';
import { fromTar, toTar } from '../platform/tar.js';
import { MiB } from '../platform/text-file.js';
import type { QueueConnection } from './connection.js';
import { keptSeconds, redisKeys } from './protocol.js';

/** Files as they travel: a gzipped tar, named by its hash. */
export interface Archive {
  hash: string;
  bytes: Buffer;
}

/** A large value would hold up the server, and with it every worker's lease. */
const pieceBytes = 2 * MiB;

export async function packArchive(files: Entry[]): Promise<Archive> {
  const tar = await buffer(toTar(files.map((file) => ({ ...file, mtime: 0 }))));
  const bytes = await promisify(gzip)(tar, { level: 1 });
  return { hash: sha256(bytes), bytes };
}

export const toArchiveKey = ({ secret }: QueueConnection, hash: string): string =>
  redisKeys.parcel(secret.digest(hash));

/** Puts it in Redis, sealed, or only extends its stay. The count of its pieces is written last. */
export async function uploadArchive(
  connection: QueueConnection,
  { hash, bytes }: Archive,
): Promise<void> {
  const { redis, secret } = connection;
  const key = toArchiveKey(connection, hash);
  if (!(await redis.hexists(key, 'pieces'))) {
    const pieces = Math.ceil(bytes.length / pieceBytes);
    for (let at = 0; at < pieces; at++) {
      const piece = bytes.subarray(at * pieceBytes, (at + 1) * pieceBytes);
      const sealed = secret.seal(['parcel', hash, at], piece);
      await Promise.all([redis.hset(key, at, sealed), redis.expire(key, keptSeconds)]);
    }
    await redis.hset(key, 'pieces', pieces);
  }
  await redis.expire(key, keptSeconds);
}

/** Writing them below a folder must reach nothing outside it. */
function refuseStrays(files: Entry[]): void {
  const leaves = new Set(files.map(({ path }) => path));
  for (const { path } of files) {
    let isStray = /^(\/|\.\.(\/|$))/.test(path) || path !== posix.normalize(path);
    for (let up = posix.dirname(path); !isStray && up !== '.'; up = posix.dirname(up))
      isStray = leaves.has(up);
    if (isStray) throw new Error(`a parcel's "${path}" leads out of its folder`);
  }
}

/** Its files and links; or nothing, if any part of it was lost or altered in Redis. */
export async function downloadArchive(
  connection: QueueConnection,
  hash: string,
): Promise<Entry[] | undefined> {
  const { redis, secret } = connection;
  const key = toArchiveKey(connection, hash);
  const count = Number(await redis.hget(key, 'pieces'));
  const pieces: Buffer[] = [];
  for (let at = 0; at < count; at++) {
    const piece = secret.open(['parcel', hash, at], await redis.hgetBuffer(key, `${at}`));
    if (!piece) break;
    pieces.push(piece);
  }
  const bytes = Buffer.concat(pieces);
  if (sha256(bytes) !== hash) {
    await redis.unlink(key);
    return undefined;
  }
  const files = (await fromTar(await promisify(gunzip)(bytes))).filter(hasContent);
  refuseStrays(files);
  return files.map((file) => ({ ...file, mtime: undefined }));
}

/** A JSON file of a worker's result. */
export function readResultJson<S extends TSchema>(
  files: Entry[],
  name: string,
  schema?: S,
): Static<S> {
  const data: unknown = JSON.parse(
    files.find(({ path }) => path === name)?.content.toString() ?? '',
  );
  const [problem] = schema ? findSchemaProblems(schema, data) : [];
  if (problem) throw new Error(`a worker's ${name} is not valid: ${problem.message}`);
  return data;
}
