import { createHmac } from 'node:crypto';
import { lstatSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { groupBy } from '../../platform/collections.js';
import { InputError } from '../../platform/errors.js';
import { isJunkName } from '../../platform/file-tree.js';
import { bundled } from '../../platform/locations.js';

export const getSampleLogsFolder = (): string => bundled('mining/samples');

/** A file to read, or a path below the given ones that will not be, with the reason. */
export interface FoundFile {
  path: string;
  problem?: string;
}

function* below(path: string): Generator<FoundFile> {
  const stat = lstatSync(path, { throwIfNoEntry: false });
  if (!stat || isJunkName(basename(path)) || basename(path) === '.git') return;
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

function* within(folder: string): Generator<FoundFile> {
  let names: string[];
  try {
    names = readdirSync(folder).sort();
  } catch {
    yield { path: folder, problem: 'this folder cannot be read' };
    return;
  }
  for (const name of names) yield* below(join(folder, name));
}

export function refuseMissingPaths(paths: readonly string[]): void {
  const absent = paths.filter((path) => !statSync(path, { throwIfNoEntry: false }));
  if (absent.length) {
    throw new InputError(...absent.map((file) => ({ file, message: 'no such file or folder' })));
  }
}

/** The files at and below these paths, each once, and nothing from anywhere else. */
export function* listLogFiles(paths: readonly string[]): Generator<FoundFile> {
  refuseMissingPaths(paths);
  const seen = new Set<string>();
  for (const given of paths) {
    const all: Iterable<FoundFile> = statSync(given).isDirectory()
      ? within(given)
      : [{ path: given }];
    for (const found of all) {
      const identity = found.problem ? found.path : realpathSync(found.path);
      if (!seen.has(identity)) yield found;
      seen.add(identity);
    }
  }
}

/** The files that are read together, because they hold parts or copies of the same sessions. */
export interface FileSet {
  paths: string[];
  /** In a trial's folder: how many of the first paths are its ATIF, which stands for the rest. */
  preferred?: number;
}

const isAtif = (path: string) => /^trajectory(\.[\w-]+)?\.json$/.test(basename(path));

/** Harbor's trials and this product's episodes keep the agent's own log beside the ATIF. */
function trialFolders(paths: string[]): Set<string> {
  const named = (name: string) => paths.filter((path) => basename(path) === name).map(dirname);
  const episodes = new Set(named('record.json'));
  const folders = named('trajectory.json');
  return new Set(folders.filter((each) => basename(each) === 'agent' || episodes.has(each)));
}

function trialOf(path: string, trials: Set<string>): string | undefined {
  for (let folder = dirname(path); trials.size; folder = dirname(folder)) {
    if (trials.has(folder)) return folder;
    if (folder === dirname(folder)) break;
  }
  return undefined;
}

/** OpenHands writes a file for each event, and Claude Code one for each sub-agent. */
function familyOf(path: string): string {
  if (/^(event-\d+.*|\d+)\.json/.test(basename(path)) && /event[^/\\]*[/\\]?[^/\\]*$/.test(path))
    return join(dirname(path), 'event');
  return /^(.*?)(?:\.jsonl(?:\.\w+)?$|[/\\]subagents[/\\])/.exec(path)?.[1] ?? `${path}/`;
}

const inOrder = new Intl.Collator('en', { numeric: true }).compare;

export function groupIntoFileSets(paths: string[]): FileSet[] {
  const trials = trialFolders(paths);
  return [...groupBy(paths, (path) => trialOf(path, trials) ?? familyOf(path))].map(
    ([home, members]) => {
      members.sort(inOrder);
      if (!trials.has(home)) return { paths: members };
      const atif = members.filter((path) => dirname(path) === home && isAtif(path));
      const others = members.filter((path) => !atif.includes(path));
      return { paths: [...atif, ...others], preferred: atif.length };
    },
  );
}

/** Says where a unit is and which version of it this is, without giving its path away. */
export function namePack({ paths }: FileSet, salt: string): string {
  const digest = (text: string) => createHmac('sha256', salt).update(text).digest('hex');
  const stamps = paths.map((path) => {
    const stat = statSync(path, { throwIfNoEntry: false });
    return stat && [basename(path), stat.size, stat.mtimeMs];
  });
  const [first = ''] = paths;
  const home = familyOf(stamps[0] ? realpathSync.native(first) : resolve(first));
  return `${digest(home).slice(0, 16)}-${digest(JSON.stringify(stamps)).slice(0, 12)}`;
}
