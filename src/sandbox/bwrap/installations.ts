// A program outside the system's folders, such as a Node from nvm, needs its libraries to run. This
// file finds them, and leaves out the settings and credentials that often lie beside them.
import { existsSync, lstatSync, readdirSync, readlinkSync, realpathSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { union } from '../../platform/collections.js';
import { listSubfolders } from '../../platform/file-tree.js';
import { isWithin } from '../../platform/locations.js';

/** A bwrap sandbox always sees these. */
export const systemFolders = ['/usr', '/bin', '/sbin', '/lib', '/lib32', '/lib64', '/libx32'];

/** Debian links programs such as `cc` and `awk` through /etc/alternatives, which a sandbox also sees. */
export const isInSystem = (path: string): boolean =>
  [...systemFolders, '/etc/alternatives'].some((folder) => isWithin(folder, path));

const familiarPrograms =
  /^(bash|git|node|npm|npx|pnpm|yarn|corepack|(python|pip|pypy)[\d.]*|pytest|uv|go|gofmt|make|cmake|ninja|cc|c\+\+|gcc|g\+\+|clang(\+\+)?|java|javac|mvn|ruby|bundle|perl|cargo|rustc)$/;

/** True for the programming tools that are known to keep credentials apart from their libraries. */
export const isFamiliarProgram = (name: string): boolean => familiarPrograms.test(name);

const binFolders = ['bin', 'sbin', 'shims'];

/** The parts of an installation that hold code, by the conventions of Unix, conda and Homebrew. */
const codeFolders = /^(lib|lib64|libexec|include|share|opt|Cellar|\w+-conda-linux-gnu)$/;

/** Further parts, by a path that marks Go, Java, Maven, conda, a venv or a version manager. */
const partsByMarker = {
  'pkg/tool': ['pkg', 'src', 'api', 'misc', 'VERSION', 'go.env'],
  'lib/modules': ['conf', 'jmods', 'release'],
  'bin/m2.conf': ['boot', 'conf/logging'],
  'conda-meta': ['ssl/cacert.pem', 'ssl/cert.pem'],
  'pyvenv.cfg': ['pyvenv.cfg'],
  shims: ['pyenv.d', 'rbenv.d', 'plugins', 'version'],
};

/** What a sandbox must see for one program to run. */
export interface Installation {
  /** The files and folders that are shown read-only. */
  shown: string[];
  /** The folders among `shown`, which hold more than the program itself. */
  folders: string[];
  /** What lies in a shown `bin` folder and is not a program, such as a key. It is covered. */
  masked: string[];
}

export function findInstallation(program: string): Installation {
  const paths = union(followLinks(program));
  const parts = paths.map(findParts);
  const libraries = parts.flatMap((part) => part.libraries);
  // A folder of programs with no libraries, such as ~/tools/bin, is the user's own collection.
  const bins = isFamiliarProgram(basename(program))
    ? parts.filter((part) => part.libraries.length).flatMap((part) => part.bins)
    : [];
  const folders = union(libraries, bins);
  return { shown: [...folders, ...paths], folders, masked: bins.flatMap(listNonPrograms) };
}

/** Lists a program's path, and the path of each link on the way to its file. */
function followLinks(path: string): string[] {
  if (!lstatSync(path).isSymbolicLink()) return [path, realpathSync(path)];
  return [path, ...followLinks(resolve(realpathSync(dirname(path)), readlinkSync(path)))];
}

/** Finds a program's libraries, and the folders of the programs that were installed with it. */
function findParts(program: string): { libraries: string[]; bins: string[] } {
  const npmPackage = /^.*\/node_modules\/(@[^/]+\/)?[^/.][^/]*(?=\/)/.exec(program)?.[0];
  if (npmPackage) return { libraries: [npmPackage], bins: [] };

  const folder = dirname(program);
  const isInBin = binFolders.includes(basename(folder));
  const prefix = isInBin ? dirname(folder) : folder;
  // These prefixes hold the user's own data too.
  const isPersonal =
    isWithin(prefix, homedir()) ||
    ['.local', '.cargo'].some((name) => prefix === join(homedir(), name));
  if (isInSystem(program) || isPersonal) return { libraries: [], bins: [] };

  const prefixes = [prefix, ...listManagedPrefixes(prefix)];
  const bins = prefixes.flatMap((each) => binFolders.map((name) => join(each, name)));
  return {
    libraries: prefixes.flatMap(listLibraries),
    bins: isInBin ? bins.filter(existsSync) : [],
  };
}

function listLibraries(prefix: string): string[] {
  const marked = Object.entries(partsByMarker)
    .filter(([marker]) => existsSync(join(prefix, marker)))
    .flatMap(([, parts]) => parts);
  return [...readdirSync(prefix).filter((name) => codeFolders.test(name)), ...marked]
    .map((part) => join(prefix, part))
    .filter(existsSync);
}

/** A version manager such as pyenv holds an installation for each version and virtual environment. */
function listManagedPrefixes(prefix: string): string[] {
  if (!existsSync(join(prefix, 'shims')) || !existsSync(join(prefix, 'versions'))) return [];
  return readdirSync(join(prefix, 'versions'))
    .map((name) => join(prefix, 'versions', name))
    .filter((version) => statSync(version, { throwIfNoEntry: false })?.isDirectory())
    .flatMap((version) => [
      version,
      ...listSubfolders(join(version, 'envs')).map((name) => join(version, 'envs', name)),
    ]);
}

function listNonPrograms(bin: string): string[] {
  return readdirSync(bin, { withFileTypes: true })
    .filter((child) => !child.isSymbolicLink() && child.name !== 'm2.conf')
    .map((child) => join(bin, child.name))
    .filter((path) => {
      const stat = statSync(path);
      return !stat.isFile() || !(stat.mode & 0o111);
    });
}
