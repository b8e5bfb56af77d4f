import { existsSync, lstatSync, readdirSync, readlinkSync, realpathSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import type { Repo } from '../../dataset/repo.js';
import { EnvironmentError } from '../../platform/errors.js';
import { listSubfolders } from '../../platform/file-tree.js';
import { isWithin } from '../../platform/locations.js';
import { findProgram } from '../../platform/programs.js';
import { systemPath } from '../environment.js';
import type { SandboxPlatform } from '../sandbox.js';

/** The programs of this machine that a repository needs when it has no image. */
export interface Toolchain {
  /** The PATH on which they are found. */
  path: string;
  /** What must be visible, beyond the system's folders, for them to run. */
  installations: Installation[];
  /** Changes when one of them is replaced. */
  fingerprint: string[];
}

export function findToolchain(requires: readonly string[], who: string): Toolchain {
  const names = [...new Set([...requires, 'bash', 'git'])];
  const missing = names.filter((name) => !locateProgram(name));
  if (missing.length) {
    const message = `${who} requires ${missing.join(' and ')}, which this machine lacks`;
    throw new EnvironmentError(message, 'Put it on the PATH, or use `--sandbox docker`.');
  }
  const programs = names.flatMap((name) => locateProgram(name) ?? []);
  const system = systemPath.split(':');
  const own = programs.map((program) => dirname(program)).filter((bin) => !system.includes(bin));
  return {
    path: [...new Set([...own, ...system.filter(existsSync)])].join(':'),
    installations: programs.map((program) => findInstallation(program)),
    fingerprint: programs.map((program) => {
      const { size, mtimeMs } = statSync(program);
      return `${realpathSync(program)} ${size} ${mtimeMs}`;
    }),
  };
}

export function findRepoToolchain({ name, file, spec, source }: Repo): Toolchain {
  if (source.kind === 'image') {
    throw new EnvironmentError(
      `the code of ${name} is inside its image`,
      'Use `--sandbox docker`.',
    );
  }
  if (spec.image && !spec.requires) {
    const hint = `Use \`--sandbox docker\`, or list its programs under \`requires\` in ${file}.`;
    throw new EnvironmentError(
      `${name} has an image, and does not say what it needs without`,
      hint,
    );
  }
  return findToolchain(spec.requires ?? [], name);
}

export function localPlatform(): Promise<SandboxPlatform> {
  const { header } = process.report.getReport() as { header: { glibcVersionRuntime?: string } };
  return Promise.resolve({ arch: process.arch, musl: !header.glibcVersionRuntime });
}

/** A bwrap sandbox always sees these. */
export const systemFolders = ['/usr', '/bin', '/sbin', '/lib', '/lib32', '/lib64', '/libx32'];

/** Debian links programs such as `cc` and `awk` through /etc/alternatives, which a sandbox also sees. */
export const isInSystem = (path: string): boolean =>
  [...systemFolders, '/etc/alternatives'].some((folder) => isWithin(folder, path));

/** A version manager's `node` needs the user's home folder, and the one running us does not. */
export const locateProgram = (name: string): string | undefined =>
  name === 'node' ? process.execPath : findProgram(name);

/** Programming tools that keep their settings and credentials apart from their libraries. */
const familiarPrograms =
  /^(bash|git|node|npm|npx|pnpm|yarn|corepack|(python|pip|pypy)[\d.]*|pytest|uv|go|gofmt|make|cmake|ninja|cc|c\+\+|gcc|g\+\+|clang(\+\+)?|java|javac|mvn|ruby|bundle|perl|cargo|rustc)$/;

/** The parts of an installation that hold code, by the conventions of Unix, conda and Homebrew. */
const codeFolders = /^(lib|lib64|libexec|include|share|opt|Cellar|\w+-conda-linux-gnu)$/;

/** Further parts, which are shown only where a marker tells what kind of installation it is. */
const partsByMarker = {
  'pkg/tool': ['pkg', 'src', 'api', 'misc', 'VERSION', 'go.env'],
  'lib/modules': ['conf', 'jmods', 'release'],
  'bin/m2.conf': ['boot', 'conf/logging'],
  'conda-meta': ['ssl/cacert.pem', 'ssl/cert.pem'],
  'pyvenv.cfg': ['pyvenv.cfg'],
  shims: ['pyenv.d', 'rbenv.d', 'plugins', 'version'],
};

/** The libraries of the installation in `prefix`, without the settings and credentials beside them. */
function libraryParts(prefix: string): string[] {
  const marked = Object.entries(partsByMarker).flatMap(([marker, parts]) =>
    existsSync(join(prefix, marker)) ? parts : [],
  );
  return [...readdirSync(prefix).filter((name) => codeFolders.test(name)), ...marked]
    .map((part) => join(prefix, part))
    .filter(existsSync);
}

/** A version manager such as pyenv holds an installation for each version and virtual environment. */
function managedInstallations(prefix: string): string[] {
  if (!existsSync(join(prefix, 'shims')) || !existsSync(join(prefix, 'versions'))) return [];
  return readdirSync(join(prefix, 'versions'))
    .map((name) => join(prefix, 'versions', name))
    .filter((version) => statSync(version, { throwIfNoEntry: false })?.isDirectory())
    .flatMap((version) => [
      version,
      ...listSubfolders(join(version, 'envs')).map((name) => join(version, 'envs', name)),
    ]);
}

const binFolders = ['bin', 'sbin', 'shims'];

/** What one program needs beyond itself: its libraries, and the programs installed with it. */
function partsFor(program: string): { libraries: string[]; bins: string[] } {
  const npmPackage = /^.*\/node_modules\/(@[^/]+\/)?[^/.][^/]*(?=\/)/.exec(program)?.[0];
  if (npmPackage) return { libraries: [npmPackage], bins: [] };
  const folder = dirname(program);
  const isInBin = binFolders.includes(basename(folder));
  const prefix = isInBin ? dirname(folder) : folder;
  const isShared = ['.local', '.cargo'].some((name) => prefix === join(homedir(), name));
  if (isInSystem(program) || isShared || isWithin(prefix, homedir())) {
    return { libraries: [], bins: [] };
  }
  const prefixes = [prefix, ...managedInstallations(prefix)];
  const bins = prefixes.flatMap((each) => binFolders.map((name) => join(each, name)));
  return {
    libraries: prefixes.flatMap(libraryParts),
    bins: isInBin ? bins.filter(existsSync) : [],
  };
}

/** What a sandbox must see for a program to run. */
export interface Installation {
  /** Files and folders, which are shown read-only. */
  shown: string[];
  /** The folders of `shown` that hold more than the program. */
  folders: string[];
  /** What lies among the programs of a `bin` folder and is not a program, such as a key. */
  masked: string[];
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

/** A program's path, and that of each link on the way to its file. */
function followLinks(path: string): string[] {
  if (!lstatSync(path).isSymbolicLink()) return [path, realpathSync(path)];
  return [path, ...followLinks(resolve(realpathSync(dirname(path)), readlinkSync(path)))];
}

export function findInstallation(program: string): Installation {
  const paths = [...new Set(followLinks(program))];
  const parts = paths.map(partsFor);
  const libraries = parts.flatMap((part) => part.libraries);
  // A folder of programs with no libraries, such as ~/tools/bin, is the user's own collection.
  const bins = parts.flatMap((part) =>
    familiarPrograms.test(basename(program)) && part.libraries.length ? part.bins : [],
  );
  const folders = [...new Set([...libraries, ...bins])];
  return { shown: [...folders, ...paths], folders, masked: bins.flatMap(listNonPrograms) };
}

/** Nothing is known about what these programs keep among their libraries, so the user is asked. */
export const unfamiliarInstallations = (names: readonly string[]) =>
  names.flatMap((name) => {
    const program = familiarPrograms.test(name) ? undefined : locateProgram(name);
    const folders = program ? findInstallation(program).folders : [];
    return folders.length ? { name, folders } : [];
  });
