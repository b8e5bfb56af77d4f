import { readFileSync } from 'node:fs';
import { deserialize, serialize } from 'node:v8';
import { writeAtomic } from './atomic.js';
import { hashJson } from './hash.js';
import { buildId, cachePath, type CacheFolder } from './locations.js';

/** How a cache names and encodes its files. */
export interface CacheFormat<T> {
  toPath: (key: unknown) => string;
  encode: (value: T) => string | Uint8Array;
  decode: (bytes: Buffer) => T;
}

/** This format takes any value. The build is part of each key, so no result outlives its code. */
const defaultFormat = <T>(): CacheFormat<T> => ({
  toPath: (key) => hashJson([buildId, key]),
  encode: serialize,
  decode: (bytes) => deserialize(bytes) as T,
});

/** Keeps results on disk. A key is plain data that holds everything that the result depends on. */
export class Cache<T> {
  constructor(
    private readonly folder: CacheFolder,
    private readonly format: CacheFormat<T> = defaultFormat(),
  ) {}

  get(key: unknown): T | undefined {
    try {
      return this.format.decode(readFileSync(this.locate(key)));
    } catch {
      // A file that is absent, cut short or written by a newer Node is a miss.
      return undefined;
    }
  }

  set(key: unknown, value: T): void {
    writeAtomic(this.locate(key), this.format.encode(value));
  }

  private locate(key: unknown): string {
    return cachePath(this.folder, this.format.toPath(key));
  }
}

/** Returns the value that `store` has for `key`, and calls `make` only if there is none yet. */
export function memo<K, V>(store: Map<K, V>, key: K, make: () => V): V {
  if (!store.has(key)) store.set(key, make());
  return store.get(key) as V;
}
