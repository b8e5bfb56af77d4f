import { mkdirSync, readFileSync, readlinkSync, realpathSync, writeFileSync } from 'node:fs';
import type { Repo } from '../../dataset/repo.js';
import type { SandboxKind } from '../../dataset/vocabulary.js';
import { cachePath } from '../../platform/cache.js';
import { hashJson } from '../../platform/hash.js';
import { runProgram } from '../../platform/programs.js';
import { MiB } from '../../platform/text-file.js';
import { CachedFolder } from '../cached-folder.js';
import { readCertificateSettings, readNetworkSettings } from '../environment.js';
import { readSourceFiles } from '../git-source.js';
import { baseRevision, installRepo } from '../install.js';
import { withSandbox, type Sandbox, type SandboxOptions } from '../sandbox.js';
import { localFiles, scanFolder } from './files.js';
import type { Toolchain } from './toolchain.js';

/** A base on this machine: a folder in the cache that holds `workspace` and `home`. */
export interface BaseFolder {
  key: string;
  folder: string;
  stored: CachedFolder;
  cached: boolean;
  /** Where it stood while its setup ran. */
  origin: string;
  tracked: string[];
}

export function makeAreas(folder: string): void {
  for (const area of ['workspace', 'home']) mkdirSync(`${folder}/${area}`, { recursive: true });
}

export async function prepareFolder(
  repo: Repo,
  how: { kind: SandboxKind; toolchain: Toolchain; openIn: (folder: string) => Promise<Sandbox> },
  options: SandboxOptions,
): Promise<BaseFolder> {
  const key = hashJson([baseRevision, how.kind, repo.hash, how.toolchain.fingerprint]);
  const folder = cachePath('bases', key.slice(0, 32));
  async function fill(draft: string): Promise<void> {
    const files = await readSourceFiles(repo, options);
    const env = { ...readNetworkSettings(), ...readCertificateSettings() };
    const origin = realpathSync(draft);
    makeAreas(origin);
    const tracked = await withSandbox(
      { open: () => how.openIn(origin) },
      options.signal,
      (sandbox) => installRepo(sandbox, repo, { files, env }, options),
    );
    writeFileSync(`${origin}/base.json`, JSON.stringify({ origin, tracked }));
  }
  const stored = await CachedFolder.open(folder, fill, options);
  const saved = JSON.parse(readFileSync(`${folder}/base.json`, 'utf8')) as Pick<
    BaseFolder,
    'origin' | 'tracked'
  >;
  return { key, folder, stored, cached: stored.cached, ...saved };
}

export async function copyBase(folder: string, target: string): Promise<void> {
  await runProgram(['cp', '-pPR', `${folder}/workspace`, `${folder}/home`, target]);
}

/** The text files and links in which the setup wrote the base's own path. */
export function pathBearers({ folder, origin }: BaseFolder): string[] {
  const bearers = [...scanFolder(folder)].filter(([path, { type, size }]) => {
    if (type === 'symlink') return readlinkSync(`${folder}/${path}`).includes(origin);
    if (type === 'folder' || size > MiB || path === 'base.json') return false;
    const content = readFileSync(`${folder}/${path}`);
    return content.includes(origin) && !content.includes(0);
  });
  return bearers.map(([path]) => path);
}

/**
 * Points a copy at itself. Without this, an editable install or a virtual environment would go on
 * running the base's code, whatever the agent changed.
 */
export async function relocate(copy: string, origin: string, bearers: string[]): Promise<void> {
  const files = localFiles({ workspace: copy, staging: copy });
  const parents = bearers.map((path) => path.slice(0, path.lastIndexOf('/')));
  const entries = await files.read([...new Set([...parents, ...bearers])].sort());
  const latin1 = (text: string) => Buffer.from(text).toString('latin1');
  for (const entry of entries) {
    const text = entry.content.toString('latin1').split(latin1(origin)).join(latin1(copy));
    entry.content = Buffer.from(text, 'latin1');
  }
  await files.write('workspace', entries);
}
