// The code in local/ is shared by the bwrap and host backends. For both, a base is a folder in the
// cache that holds `workspace` and `home`.
import {
  existsSync,
  mkdirSync,
  readFileSync,
  realpathSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { rename } from 'node:fs/promises';
import { basename, dirname } from 'node:path';
import type { Repo } from '../../dataset/repo.js';
import { cachePath } from '../../platform/cache.js';
import { EnvironmentError } from '../../platform/errors.js';
import { hashJson } from '../../platform/hash.js';
import { findProgram, runProgram } from '../../platform/programs.js';
import { openCachedFolder, withBuildLock } from '../cached-folder.js';
import { readCertificateSettings, readNetworkSettings, systemPath } from '../environment.js';
import { baseRevision, installRepo } from '../install.js';
import {
  withSandbox,
  type Mounts,
  type PreparedBase,
  type Sandbox,
  type SandboxOptions,
  type SandboxPlatform,
} from '../sandbox.js';
import { openInScratch } from '../scratch.js';

export const baseInfoFile = 'base.json';

export interface LocalBase {
  repo: Repo;
  toolchain: Toolchain;
  folder: string;
  /** The folder's path while the setup ran, before it was renamed into place. */
  origin: string;
}

/** A backend opens each sandbox in a `scratch` folder, which the sandbox removes when it closes. */
interface LocalBackend {
  name: string;
  /** Opens a sandbox that has the network and writes to the base's folder itself. */
  openForSetup(scratch: string, base: LocalBase): Promise<Sandbox>;
  /** Opens a sandbox that leaves the base's folder as it is. */
  open(scratch: string, base: LocalBase, mounts?: Mounts): Promise<Sandbox>;
}

export async function prepareLocalBase(
  repo: Repo,
  options: SandboxOptions,
  backend: LocalBackend,
): Promise<PreparedBase> {
  const toolchain = findRepoToolchain(repo);
  function locate({ hash }: Repo) {
    const key = hashJson([baseRevision, backend.name, hash, toolchain.fingerprint]);
    return { key, folder: cachePath('bases', key.slice(0, 32)) };
  }
  const { key, folder } = locate(repo);

  async function build(draft: string): Promise<void> {
    const origin = realpathSync(draft);
    createBaseFolders(origin);
    const base = { repo, toolchain, folder: origin, origin };
    const open = () => openInScratch((scratch) => backend.openForSetup(scratch, base));
    const env = { ...readNetworkSettings(), ...readCertificateSettings() };
    const tracked = await withSandbox({ open }, options.signal, (sandbox) =>
      installRepo(sandbox, repo, { ...options, env }),
    );
    writeFileSync(`${origin}/${baseInfoFile}`, JSON.stringify({ origin, tracked }));
  }

  const cacheEntry = await openCachedFolder(folder, build, options);
  const info = readFileSync(`${folder}/${baseInfoFile}`, 'utf8');
  const { origin, tracked } = JSON.parse(info) as { origin: string; tracked: string[] };
  const base = { repo, toolchain, folder, origin };

  /** The sandbox's `close` fails if a cached folder was lost, so that its results are dropped. */
  async function open(mounts?: Mounts): Promise<Sandbox> {
    function verifyFolders(): void {
      cacheEntry.verify();
      mounts?.program?.cacheEntry?.verify();
    }
    verifyFolders();
    const sandbox = await openInScratch((scratch) => backend.open(scratch, base, mounts));
    return { ...sandbox, close: () => sandbox.close().then(verifyFolders) };
  }
  return {
    key,
    origin,
    tracked,
    cacheEntry,
    cached: cacheEntry.cached,
    async handOver(locked) {
      const target = locate(locked).folder;
      const move = async () => (existsSync(target) ? undefined : rename(folder, target));
      await withBuildLock(basename(target), move, options);
    },
    platform: readLocalPlatform,
    open,
  };
}

export function createBaseFolders(folder: string): void {
  for (const name of ['workspace', 'home']) mkdirSync(`${folder}/${name}`, { recursive: true });
}

export const copyBase = ({ folder }: LocalBase, target: string): Promise<unknown> =>
  runProgram(['cp', '-pPR', `${folder}/workspace`, `${folder}/home`, target]);

function readLocalPlatform(): Promise<SandboxPlatform> {
  const { header } = process.report.getReport() as { header: { glibcVersionRuntime?: string } };
  return Promise.resolve({ arch: process.arch, musl: !header.glibcVersionRuntime });
}

/** The programs of this machine that a repository uses when it runs without an image. */
export interface Toolchain {
  /** The path of each program. */
  programs: string[];
  /** A PATH on which all of them are found. */
  path: string;
  /** Changes when one of the programs is replaced, so that the base is built again. */
  fingerprint: string[];
}

/** A version manager's `node` is a shim that needs the user's home folder, so ours is used. */
export const locateProgram = (name: string): string | undefined =>
  name === 'node' ? process.execPath : findProgram(name);

export function findRepoToolchain({ name, file, spec, source }: Repo): Toolchain {
  if (source.kind === 'image') {
    const message = `the code of ${name} is inside its image`;
    throw new EnvironmentError(message, 'Use `--sandbox docker`.');
  }
  if (spec.image && !spec.requires) {
    throw new EnvironmentError(
      `${name} has an image, and does not say what it needs without`,
      `Use \`--sandbox docker\`, or list its programs under \`requires\` in ${file}.`,
    );
  }
  return findToolchain(spec.requires ?? [], name);
}

/** Finds these programs, and bash and git. An error says that `neededBy` requires them. */
export function findToolchain(requires: readonly string[], neededBy: string): Toolchain {
  const names = [...new Set([...requires, 'bash', 'git'])];
  const missing = names.filter((name) => !locateProgram(name));
  if (missing.length) {
    const message = `${neededBy} requires ${missing.join(' and ')}, which this machine lacks`;
    throw new EnvironmentError(message, 'Put it on the PATH, or use `--sandbox docker`.');
  }
  const programs = names.flatMap((name) => locateProgram(name) ?? []);
  const systemBins = systemPath.split(':');
  const otherBins = programs.map(dirname).filter((bin) => !systemBins.includes(bin));
  return {
    programs,
    path: [...new Set([...otherBins, ...systemBins.filter(existsSync)])].join(':'),
    fingerprint: programs.map((program) => {
      const { size, mtimeMs } = statSync(program);
      return `${realpathSync(program)} ${size} ${mtimeMs}`;
    }),
  };
}
