import { existsSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { dirname, join, posix, relative } from 'node:path';
import { findNearest, InputError, type Problem } from '../../platform/errors.js';
import { fileEntry, isJunkName, readTree, type Entry } from '../../platform/file-tree.js';
import { isWithin } from '../../platform/locations.js';
import { refuseLarger, sizeLimits } from '../../platform/text-file.js';
import { releaseFile } from '../dataset.js';
import { findIgnored, withoutPrivateFiles } from '../source-folder.js';

/** A pair's files, read once, so that what is hashed is what is run. */
export interface PairFolder {
  /** The folder's path in the dataset. */
  path: string;
  files: Entry[];
  /** Parses the file if it is there, under the name by which errors call it. */
  read<T>(name: string, parse: (file: string, bytes: Buffer) => T): T | undefined;
}

/** Pairs of one repository may share a file through a link, which must not lead further out. */
function followLink(folder: string, file: string, link: Entry): Entry {
  const path = join(folder, link.path);
  const stat = statSync(path, { throwIfNoEntry: false });
  if (stat?.isFile() && isWithin(dirname(folder), realpathSync(path))) {
    refuseLarger(file, stat.size, sizeLimits.pair.bytes, 'Fetch it in `setup`.');
    return fileEntry(link.path, readFileSync(path), stat.mode & 0o100 ? 0o755 : 0o644);
  }
  throw new InputError({
    file,
    message: "this link leads to no file in its repository's folder",
    hint: 'Put a copy of the file in its place.',
  });
}

/** A link could otherwise put a file that the user keeps out of git into a release or an export. */
function refuseLinksToIgnored(folder: string, file: string, links: Entry[]): void {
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

export function readPairFolder(root: string, id: string): PairFolder {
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
  refuseLinksToIgnored(
    folder,
    path,
    entries.filter(({ type }) => type === 'symlink'),
  );
  // A release's copy has lost its private files already, and need not be in git.
  const isFrozen = existsSync(join(root, releaseFile));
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

const runFolderPattern = /^(reference|excess(-[^/]+)?)$/;

/** The pair's scripted runs, sorted: `excess`, each `excess-<name>`, then `reference`. */
export const listScriptedRuns = ({ files }: PairFolder): string[] =>
  [...new Set(files.map(({ path }) => path.split('/')[0] ?? ''))]
    .filter((name) => runFolderPattern.test(name))
    .sort();

const runFiles = ['changes.patch', 'commands.sh', 'reply.md'];

/** What a fixture's script may read or run. */
const dataFile = /\.([cm]?[jt]s|py|rb|go|json|ya?ml|toml|cfg|ini|csv|sql|md|log)$/;

function expectedIn(parent: string): string[] {
  const [top = '', below] = parent.split('/');
  if (parent === '') {
    return ['pair.md', 'card.md', 'fixtures', 'oracle', 'reference', 'excess', 'reviews'];
  }
  if (parent === 'fixtures') {
    const parts = ['setup', 'plus', 'minus'];
    return [...parts.flatMap((part) => [`${part}.patch`, `${part}.sh`]), 'start.sh'];
  }
  if (!runFolderPattern.test(top)) return [];
  return below === undefined ? [...runFiles, 'minus'] : parent === `${top}/minus` ? runFiles : [];
}

/** Optional files are the ones whose misspelling would otherwise pass unnoticed. */
export function findMisnamedFiles({ path, files }: PairFolder): Problem[] {
  const problems = new Map<string, Problem>();
  for (const file of files) {
    const parts = file.path.split('/');
    for (const [depth, name] of parts.entries()) {
      const parent = parts.slice(0, depth).join('/');
      const expected = expectedIn(parent);
      if (expected.includes(name) || name.startsWith('.')) continue;
      if (depth === 0 && runFolderPattern.test(name)) continue;
      if (parent === 'fixtures' && dataFile.test(name)) break;
      const meant =
        (depth === 0 &&
          parts.length > 1 &&
          /^excess[_. ](.+)/i.exec(name)?.[1]?.replace(/^/, 'excess-')) ||
        findNearest(name.replace(/\.diff$/, '.patch').replace(/\.txt$/, ''), expected);
      const isStray = runFolderPattern.test(parts[0] ?? '') || /\.(patch|diff)$/.test(name);
      if (!expected.length || !(meant || isStray)) break;
      const shown = posix.join(path, parent, name);
      problems.set(shown, {
        file: shown,
        message: 'nothing reads a file or folder of this name',
        hint: meant ? `Did you mean "${meant}"?` : `The names here are ${expected.join(', ')}.`,
      });
      break;
    }
  }
  return [...problems.values()];
}
