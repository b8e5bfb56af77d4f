import { lstatSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { InputError } from '../platform/errors.js';
import { isLitter } from '../platform/file-tree.js';
import { bundled } from '../platform/locations.js';

export const sampleLogs = (): string => bundled('mining/samples');

/** A file to read, or a path below the given ones that will not be, with the reason. */
export interface Found {
  path: string;
  problem?: string;
}

function* below(path: string): Generator<Found> {
  const stat = lstatSync(path, { throwIfNoEntry: false });
  if (!stat || isLitter(basename(path)) || basename(path) === '.git') return;
  if (stat.isFile()) yield { path };
  else if (stat.isDirectory()) yield* within(path);
  // A link could lead to logs that the user never meant to hand over.
  else
    yield {
      path,
      problem: stat.isSymbolicLink()
        ? 'it is a link; name it to have it read'
        : 'it is no plain file',
    };
}

function* within(folder: string): Generator<Found> {
  let names: string[];
  try {
    names = readdirSync(folder).sort();
  } catch {
    yield { path: folder, problem: 'this folder cannot be read' };
    return;
  }
  for (const name of names) yield* below(join(folder, name));
}

export function refuseAbsent(paths: readonly string[]): void {
  const absent = paths.filter((path) => !statSync(path, { throwIfNoEntry: false }));
  if (absent.length) {
    throw new InputError(...absent.map((file) => ({ file, message: 'no such file or folder' })));
  }
}

/** The files at and below these paths, each once, and nothing from anywhere else. */
export function* logFiles(paths: readonly string[]): Generator<Found> {
  refuseAbsent(paths);
  const seen = new Set<string>();
  for (const given of paths) {
    const all: Iterable<Found> = statSync(given).isDirectory() ? within(given) : [{ path: given }];
    for (const found of all) {
      const identity = found.problem ? found.path : realpathSync(found.path);
      if (!seen.has(identity)) yield found;
      seen.add(identity);
    }
  }
}
