import { readFileSync } from 'node:fs';
import { writeAtomic } from '../platform/atomic.js';
import { hashJson } from '../platform/hash.js';
import { cachePath } from '../platform/locations.js';

// Unlike a Cache, this outlives a new build of the program: replies cost money.
const pathOf = (request: unknown): string => cachePath('models', `${hashJson(request)}.json`);

export function cachedReply(request: unknown): string | undefined {
  try {
    return readFileSync(pathOf(request), 'utf8');
  } catch {
    return undefined;
  }
}

export const cacheReply = (request: unknown, reply: string): void =>
  writeAtomic(pathOf(request), reply);
