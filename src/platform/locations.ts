import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { claimCachePart } from './cache-use.js';

/** The nearest folder at or above `start` that holds `name`. */
export function findUpward(start: string, name: string): string | undefined {
  for (let folder = resolve(start); ; folder = dirname(folder)) {
    if (existsSync(join(folder, name))) return folder;
    if (folder === dirname(folder)) return undefined;
  }
}

export function isWithin(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way !== '..' && !way.startsWith(`..${sep}`) && !isAbsolute(way);
}

const packageRoot = findUpward(dirname(fileURLToPath(import.meta.url)), 'package.json') ?? '';

/** A file that ships with the package, such as `taxonomy` or `templates/dataset`. */
export const bundled = (...path: string[]): string => join(packageRoot, ...path);

export const toolVersion = (): string =>
  (JSON.parse(readFileSync(bundled('package.json'), 'utf8')) as { version: string }).version;

/** The build puts a hash of the program here, so that no result outlives the code that made it. */
export const buildId = process.env.PARANOIA_BUILD ?? 'source';

const hash = (length: number, ending = '') => new RegExp(`^[0-9a-f]{${length}}${ending}$`);

/**
 * The parts of the cache, with the names of their entries at each depth. `clean` removes only these,
 * since PARANOIA_CACHE may name a folder that has a `git` or a `models` of the user's.
 */
export const cacheEntries = {
  agents: [/^([0-9a-f]{32}|(anthropic-ai-claude-code|openai-codex)-.*\b(linux|musl)\b.*)$/],
  bases: [hash(32)],
  checks: [hash(64)],
  dendrograms: [hash(64)],
  encoders: [/./, /./, hash(40)],
  git: [hash(24)],
  images: [hash(64, '\\.json')],
  layers: [hash(64)],
  models: [hash(64, '\\.json')],
  queue: [hash(32)],
  standing: [hash(64)],
  studio: [hash(64, '(\\.json)?')],
  trials: [hash(64)],
  vectors: [hash(2), hash(64)],
  wordings: [hash(64)],
};
export type CacheFolder = keyof typeof cacheEntries;

/**
 * The cache is the user's and not the dataset's: a dataset may be read-only, and one from a
 * stranger must not arrive with its checks already passed. Asking for a path in one of its parts
 * marks that part as in use until this process ends.
 */
export function cachePath(...path: [] | [CacheFolder, ...string[]]): string {
  const { PARANOIA_CACHE, XDG_CACHE_HOME } = process.env;
  const root = PARANOIA_CACHE || join(XDG_CACHE_HOME || join(homedir(), '.cache'), 'paranoia');
  if (path[0]) claimCachePart(resolve(root), path[0]);
  return resolve(root, ...path);
}
