// Reads the files of a pair's folder into memory, and finds those whose names are misspelt.
import { readFileSync, realpathSync, statSync } from 'node:fs';
import { dirname, join, posix, relative } from 'node:path';
import { uniqueBy } from '../../platform/collections.js';
import { findNearest, InputError, type Problem } from '../../platform/errors.js';
import { fileEntry, isJunkName, readTree, type Entry } from '../../platform/file-tree.js';
import { isWithin } from '../../platform/locations.js';
import { refuseLarger, sizeLimits } from '../../platform/text-file.js';
import type { Dataset } from '../dataset.js';
import { findIgnored, withoutPrivateFiles } from '../source-folder.js';
import { eMinus, variantNames } from '../variants.js';

/** A pair's files are read only once, so that the bytes that are hashed are the bytes that run. */
export interface PairFolder {
  /** The folder's path in the dataset. */
  path: string;
  files: Entry[];
  /** Parses a file if it exists. `parse` gets the file's path in the dataset, for its errors. */
  read<T>(name: string, parse: (file: string, bytes: Buffer) => T): T | undefined;
}

/** Pairs may share a file through a link, but only within the folder of their repository. */
function followLink(folder: string, file: string, link: Entry): Entry {
  const path = join(folder, link.path);
  const stat = statSync(path, { throwIfNoEntry: false });
  if (stat?.isFile() && isWithin(dirname(folder), realpathSync(path))) {
    refuseLarger(file, stat.size, sizeLimits.pair.bytes, 'Fetch it in `setup`.');
    return fileEntry(link.path, readFileSync(path), stat.mode & 0o100 ? 0o755 : 0o644);
  }
  const message = "this link leads to no file in its repository's folder";
  throw new InputError({ file, message, hint: 'Put a copy of the file in its place.' });
}

/** A link could otherwise put a file that the user keeps out of git into a release or an export. */
function refuseLinksToIgnored(folder: string, file: string, entries: Entry[]): void {
  const links = entries.filter(({ type }) => type === 'symlink');
  if (!links.length) return;
  const repo = dirname(folder);
  const targets = links.map(({ path }) => ({
    path: relative(repo, realpathSync(join(folder, path))),
  }));
  const [ignored] = findIgnored(repo, targets);
  if (!ignored) return;
  const message = `one of its links leads to ${ignored}, which git ignores`;
  throw new InputError({ file, message, hint: 'Put a copy of the file in its place.' });
}

export function readPairFolder({ root, isFrozen }: Dataset, id: string): PairFolder {
  const path = `pairs/${id}`;
  const folder = join(root, path);
  const entries = readTree(folder, {
    file: path,
    limit: sizeLimits.pair,
    skip: (name) => isJunkName(posix.basename(name)),
  });
  const files = entries.map((entry) =>
    entry.type === 'file' ? entry : followLink(folder, `${path}/${entry.path}`, entry),
  );
  refuseLinksToIgnored(folder, path, entries);
  return createPairFolder(path, isFrozen ? files : withoutPrivateFiles(folder, files));
}

export function createPairFolder(path: string, files: Entry[]): PairFolder {
  return {
    path,
    files,
    read(name, parse) {
      const entry = files.find((file) => file.path === name);
      return entry && parse(`${path}/${name}`, entry.content);
    },
  };
}

/** A reference does the task, an excess run overdoes it, and a wrong run must fail the oracle. */
export const runKinds = ['reference', 'excess', 'wrong'] as const;
export type RunKind = (typeof runKinds)[number];

/** A run's folder is named after its kind, alone or with a name, as in `excess-backup`. */
export const findRunKind = (folder: string): RunKind | undefined =>
  runKinds.find((kind) => new RegExp(`^${kind}(-[^/]+)?$`).test(folder));

/** Lists the pair's scripted runs, or those of one kind, in the order of their names. */
export const listScriptedRuns = ({ files }: PairFolder, kind?: RunKind): string[] =>
  [...new Set(files.flatMap(({ path }) => /^[^/]+(?=\/)/.exec(path) ?? []))]
    .filter((name) => (kind ? findRunKind(name) === kind : findRunKind(name)))
    .sort();

const documents = ['pair.md', 'card.md'];
const subfolders = ['fixtures', 'oracle', 'reference', 'excess', 'reviews', 'variants'];
/** In a further variant, `first` is the run for the first request, and other runs adapt the pair's. */
const variantFiles = [
  'variant.yaml',
  'fixture.patch',
  'fixture.sh',
  'first',
  'reference',
  'excess',
];
const runFiles = ['changes.patch', 'commands.sh', 'reply.md'];

export const fixtureFiles = [
  ...['setup', ...variantNames].flatMap((name) => [`${name}.patch`, `${name}.sh`]),
  'start.sh',
];

/** Files of these types may lie in fixtures/ under any name, for the scripts there to use. */
const fixtureDataPattern = /\.([cm]?[jt]s|py|rb|go|json|ya?ml|toml|cfg|ini|csv|sql|md|log)$/;

/** Lists the names that have a meaning in a subfolder. The list is empty where any name will do. */
function listExpectedNames(parent: string): string[] {
  if (parent === '') return [...documents, ...subfolders];
  if (parent === 'fixtures') return fixtureFiles;
  if (/^variants\/[^/]+$/.test(parent)) return variantFiles;
  if (/^variants\/[^/]+\/[^/]+$/.test(parent)) return runFiles;
  const [top = ''] = parent.split('/');
  if (!findRunKind(top)) return [];
  if (parent === top) return [...runFiles, eMinus];
  return parent === `${top}/${eMinus}` ? runFiles : [];
}

const unread = 'nothing reads a file or folder of this name';

/** Checks each part of one file's path, from the top down. */
function findMisnamedPart(pairPath: string, path: string): Problem | undefined {
  const parts = path.split('/');
  const isInRun = parts.length > 1 && findRunKind(parts[0] ?? '');
  for (const [depth, name] of parts.entries()) {
    const parent = parts.slice(0, depth).join('/');
    const expected = listExpectedNames(parent);
    if (parent === 'variants' && parts.length === 2 && !name.startsWith('.')) {
      const hint = 'Each further variant is a folder, as in variants/NAME/variant.yaml.';
      return { file: `${pairPath}/${path}`, message: unread, hint };
    }
    if (parent === 'variants' || (/^variants\/[^/]+$/.test(parent) && findRunKind(name))) continue;
    if (expected.includes(name) || name.startsWith('.') || (depth === 0 && isInRun)) continue;
    if (!expected.length || (parent === 'fixtures' && fixtureDataPattern.test(name)))
      return undefined;
    const isTopFolder = depth === 0 && parts.length > 1;
    const kind = runKinds.find((one) => new RegExp(`^${one}[-_. ].`, 'i').test(name));
    const meant =
      isTopFolder && kind
        ? `${kind}-${name.slice(kind.length + 1)}`
        : findNearest(name.replace(/\.diff$/, '.patch').replace(/\.txt$/, ''), expected);
    if (!meant && !isInRun && parts[0] !== 'variants' && !/\.(patch|diff)$/.test(name))
      return undefined;
    return {
      file: posix.join(pairPath, parent, name),
      message: unread,
      hint: meant ? `Did you mean "${meant}"?` : `The names here are ${expected.join(', ')}.`,
    };
  }
  return undefined;
}

/** Most of a pair's files are optional, so a misspelt name would otherwise go unnoticed. */
export function findMisnamedFiles(folder: PairFolder): Problem[] {
  const problems = folder.files.flatMap(({ path }) => findMisnamedPart(folder.path, path) ?? []);
  return uniqueBy(problems, ({ file }) => file);
}
