// Files travel between a coordinator and its workers as archives in Redis.
import { posix } from 'node:path';
import type { Static, TSchema } from '@sinclair/typebox';
import { findSchemaProblems } from '../dataset/validation.js';
import { hasContent, type Entry } from '../platform/file-tree.js';
import { sha256 } from '../platform/hash.js';
import { fromTarGz, toTarGz } from '../platform/tar.js';
import { MiB } from '../platform/text-file.js';
import type { QueueConnection } from './connection.js';
import { keptSeconds, redisKeys } from './protocol.js';

/** A gzipped tar, named by its hash. */
export interface Archive {
  hash: string;
  bytes: Buffer;
}

/** An archive is stored in pieces, since a large value would hold up the server and every lease. */
const pieceBytes = 2 * MiB;

export async function packArchive(files: Entry[]): Promise<Archive> {
  const bytes = await toTarGz(files.map((file) => ({ ...file, mtime: 0 })));
  return { hash: sha256(bytes), bytes };
}

export const toArchiveKey = ({ secret }: QueueConnection, hash: string): string =>
  redisKeys.archive(secret.digest(hash));

/** If Redis has the archive already, this only keeps it for longer. */
export async function uploadArchive(connection: QueueConnection, { hash, bytes }: Archive) {
  const { redis, secret } = connection;
  const key = toArchiveKey(connection, hash);
  if (!(await redis.hexists(key, 'pieces'))) {
    const count = Math.ceil(bytes.length / pieceBytes);
    for (let index = 0; index < count; index++) {
      const piece = bytes.subarray(index * pieceBytes, (index + 1) * pieceBytes);
      const sealed = secret.seal(['archive', hash, index], piece);
      await Promise.all([redis.hset(key, index, sealed), redis.expire(key, keptSeconds)]);
    }
    // The count is written last, so it shows that the archive is whole.
    await redis.hset(key, 'pieces', count);
  }
  await redis.expire(key, keptSeconds);
}

/** Returns the archive's files and links, or undefined if any part was lost or altered in Redis. */
export async function downloadArchive(
  connection: QueueConnection,
  hash: string,
): Promise<Entry[] | undefined> {
  const { redis, secret } = connection;
  const key = toArchiveKey(connection, hash);
  const count = Number(await redis.hget(key, 'pieces'));
  const pieces: Buffer[] = [];
  for (let index = 0; index < count; index++) {
    const piece = secret.open(['archive', hash, index], await redis.hgetBuffer(key, `${index}`));
    if (!piece) break;
    pieces.push(piece);
  }
  const bytes = Buffer.concat(pieces);
  if (sha256(bytes) !== hash) {
    await redis.unlink(key);
    return undefined;
  }
  const files = (await fromTarGz(bytes)).filter(hasContent);
  refuseEscapingPaths(files);
  return files.map((file) => ({ ...file, mtime: undefined }));
}

/** No file may reach outside the folder that it is written to, by its path or through a link. */
function refuseEscapingPaths(files: Entry[]): void {
  const paths = new Set(files.map(({ path }) => path));
  function isBelowAnotherEntry(path: string): boolean {
    const parent = posix.dirname(path);
    return parent !== '.' && (paths.has(parent) || isBelowAnotherEntry(parent));
  }
  for (const path of paths) {
    const isOutside = /^(\/|\.\.(\/|$))/.test(path) || path !== posix.normalize(path);
    if (isOutside || isBelowAnotherEntry(path)) {
      throw new Error(`an archive's "${path}" leads out of its folder`);
    }
  }
}

/** Reads a JSON file of a worker's result, and validates it if a schema is given. */
export function readResultJson<S extends TSchema>(
  files: Entry[],
  name: string,
  schema?: S,
): Static<S> {
  const file = files.find(({ path }) => path === name);
  const data: unknown = JSON.parse(file?.content.toString() ?? '');
  const [problem] = schema ? findSchemaProblems(schema, data) : [];
  if (problem) throw new Error(`a worker's ${name} is not valid: ${problem.message}`);
  return data;
}
