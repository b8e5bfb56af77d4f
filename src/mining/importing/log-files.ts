// Finds the log files under the paths that the user gave, and groups those that belong together.
import { createHmac } from 'node:crypto';
import { lstatSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { groupBy } from '../../platform/collections.js';
import { InputError } from '../../platform/errors.js';
import { isJunkName } from '../../platform/file-tree.js';
import { bundled } from '../../platform/locations.js';

export const getSampleLogsFolder = (): string => bundled('mining/samples');

/** A file that was found. If it has a `problem`, it will not be read. */
export interface FoundFile {
  path: string;
  problem?: string;
}

function* walkEntry(path: string): Generator<FoundFile> {
  const stat = lstatSync(path, { throwIfNoEntry: false });
  if (!stat || isJunkName(basename(path)) || basename(path) === '.git') return;
  if (stat.isFile()) yield { path };
  else if (stat.isDirectory()) yield* walkFolder(path);
  // A link could lead to logs that the user never meant to import.
  else if (stat.isSymbolicLink()) yield { path, problem: 'it is a link; name it to have it read' };
  else yield { path, problem: 'it is no plain file' };
}

function* walkFolder(folder: string): Generator<FoundFile> {
  let names: string[];
  try {
    names = readdirSync(folder).sort();
  } catch {
    yield { path: folder, problem: 'this folder cannot be read' };
    return;
  }
  for (const name of names) yield* walkEntry(join(folder, name));
}

export function refuseMissingPaths(paths: readonly string[]): void {
  const absent = paths.filter((path) => !statSync(path, { throwIfNoEntry: false }));
  if (absent.length) {
    throw new InputError(...absent.map((file) => ({ file, message: 'no such file or folder' })));
  }
}

/** Yields the files at and below these paths, each once. Links inside folders are not followed. */
export function* listLogFiles(paths: readonly string[]): Generator<FoundFile> {
  refuseMissingPaths(paths);
  const seen = new Set<string>();
  for (const given of paths) {
    const file: FoundFile = { path: given };
    for (const found of statSync(given).isDirectory() ? walkFolder(given) : [file]) {
      const identity = found.problem ? found.path : realpathSync(found.path);
      if (!seen.has(identity)) yield found;
      seen.add(identity);
    }
  }
}

/** Files that are read together, because they hold parts or copies of the same sessions. */
export interface FileSet {
  paths: string[];
  /** In a trial's folder, this many of the first paths are ATIF files, which are read instead of the rest. */
  atifCount?: number;
}

const isAtif = (path: string) => /^trajectory(\.[\w-]+)?\.json$/.test(basename(path));

/** Finds Harbor's trials and Paranoia's episodes, which keep the agent's own log beside an ATIF copy. */
function findTrialFolders(paths: string[]): Set<string> {
  const findFoldersWith = (name: string) =>
    paths.filter((path) => basename(path) === name).map(dirname);
  const episodes = new Set(findFoldersWith('record.json'));
  const folders = findFoldersWith('trajectory.json');
  return new Set(folders.filter((each) => basename(each) === 'agent' || episodes.has(each)));
}

function findEnclosingTrial(path: string, trials: Set<string>): string | undefined {
  for (let folder = dirname(path); trials.size; folder = dirname(folder)) {
    if (trials.has(folder)) return folder;
    if (folder === dirname(folder)) break;
  }
  return undefined;
}

/**
 * The part of the path that all files of a session share. OpenHands writes a file for each event,
 * and Claude Code writes one for each sub-agent.
 */
function getSessionStem(path: string): string {
  if (/^(event-\d+.*|\d+)\.json/.test(basename(path)) && /event[^/\\]*[/\\]?[^/\\]*$/.test(path))
    return join(dirname(path), 'event');
  return /^(.*?)(?:\.jsonl(?:\.\w+)?$|[/\\]subagents[/\\])/.exec(path)?.[1] ?? `${path}/`;
}

const compareNaturally = new Intl.Collator('en', { numeric: true }).compare;

export function groupIntoFileSets(paths: string[]): FileSet[] {
  const trials = findTrialFolders(paths);
  const byLocation = groupBy(
    paths,
    (path) => findEnclosingTrial(path, trials) ?? getSessionStem(path),
  );
  return Array.from(byLocation, ([location, files]) => {
    files.sort(compareNaturally);
    if (!trials.has(location)) return { paths: files };
    const atif = files.filter((path) => dirname(path) === location && isAtif(path));
    const others = files.filter((path) => !atif.includes(path));
    return { paths: [...atif, ...others], atifCount: atif.length };
  });
}

/** Names the pack of a file set as LOCATION-VERSION. Both are salted hashes, so the path stays private. */
export function namePack({ paths }: FileSet, salt: string): string {
  const digest = (text: string) => createHmac('sha256', salt).update(text).digest('hex');
  const versions = paths.map((path) => {
    const stat = statSync(path, { throwIfNoEntry: false });
    return stat && [basename(path), stat.size, stat.mtimeMs];
  });
  const [first = ''] = paths;
  const location = getSessionStem(versions[0] ? realpathSync.native(first) : resolve(first));
  return `${digest(location).slice(0, 16)}-${digest(JSON.stringify(versions)).slice(0, 12)}`;
}
