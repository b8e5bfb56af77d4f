import { Gunzip } from 'fflate';
import { Decompress } from 'fzstd';
import { readBlocks } from '../../platform/json-lines.js';

type Take = (chunk: Uint8Array) => void;

interface Unpacker {
  push(chunk: Uint8Array, isLast?: boolean): void;
}

/** By the bytes with which each begins. Node 20's zlib has no zstd, and streams only asynchronously. */
const unpackers = new Map<string, (take: Take) => Unpacker>([
  ['1f8b', (take: Take) => new Gunzip(take)],
  ['28b52ffd', (take: Take) => new Decompress(take)],
]);

/** A file's content, a block at a time. An archive that is damaged gives what came before that. */
export function* bytesOf(path: string, onDamage: () => void): Generator<Uint8Array> {
  const unpacked: Uint8Array[] = [];
  let unpacker: Unpacker | undefined | null = null;
  function unpack(chunk: Uint8Array, isLast: boolean): boolean {
    try {
      unpacker?.push(chunk, isLast);
      return true;
    } catch {
      onDamage();
      return false;
    }
  }
  for (const block of readBlocks(path)) {
    if (unpacker === null) {
      const magic = block.subarray(0, 4).toString('hex');
      const [, make] = [...unpackers].find(([start]) => magic.startsWith(start)) ?? [];
      unpacker = make?.((chunk) => unpacked.push(chunk.slice()));
    }
    if (!unpacker) yield block;
    // A few kilobytes at a time, since one can unpack to many megabytes.
    for (let at = 0; unpacker && at < block.length; at += 4096) {
      const isSound = unpack(block.subarray(at, at + 4096), false);
      yield* unpacked.splice(0);
      if (!isSound) return;
    }
  }
  unpack(new Uint8Array(), true);
  yield* unpacked;
}
