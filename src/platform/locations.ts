// Finds folders on disk: those above a path, and the package's own, with its files and its version.
import { existsSync, readFileSync } from 'node:fs';
import { dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { fileURLToPath } from 'node:url';

/** Finds the nearest folder at or above `start` that holds `name`. */
export function findUpward(start: string, name: string): string | undefined {
  for (let folder = resolve(start); ; folder = dirname(folder)) {
    if (existsSync(join(folder, name))) return folder;
    if (folder === dirname(folder)) return undefined;
  }
}

/** Whether `path` is `folder` or lies below it. Links are not resolved. */
export function isWithin(folder: string, path: string): boolean {
  const route = relative(folder, path);
  return route !== '..' && !route.startsWith(`..${sep}`) && !isAbsolute(route);
}

const packageRoot = findUpward(dirname(fileURLToPath(import.meta.url)), 'package.json') ?? '';

/** The path of a file that ships with the package, such as `taxonomy` or `templates/dataset`. */
export const bundled = (...path: string[]): string => join(packageRoot, ...path);

export const toolVersion = (): string =>
  (JSON.parse(readFileSync(bundled('package.json'), 'utf8')) as { version: string }).version;
