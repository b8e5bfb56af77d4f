import { readFileSync } from 'node:fs';
import { deserialize, serialize } from 'node:v8';
import { writeAtomic } from './atomic.js';
import { hashJson } from './hash.js';
import { buildId, cachePath, type CacheFolder } from './locations.js';

/** Results on disk, each under the hash of all that it depends on. */
export class Cache<T> {
  constructor(private readonly name: CacheFolder) {}

  get(key: unknown): T | undefined {
    try {
      return deserialize(readFileSync(this.path(key))) as T;
    } catch {
      // Absent, cut short or written by a newer Node: each is a miss.
      return undefined;
    }
  }

  set(key: unknown, value: T): void {
    writeAtomic(this.path(key), serialize(value));
  }

  private path(key: unknown): string {
    return cachePath(this.name, hashJson([buildId, key]));
  }
}

/** Shares one call of `make` among all who ask for the same key. */
export function memo<K, V>(store: Map<K, V>, key: K, make: () => V): V {
  if (!store.has(key)) store.set(key, make());
  return store.get(key) as V;
}
