import { mkdirSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import type { Repo } from '../../dataset/repo.js';
import type { SandboxKind } from '../../dataset/vocabulary.js';
import { hashJson } from '../../platform/hash.js';
import { cachePath } from '../../platform/locations.js';
import { CachedFolder } from '../cached-folder.js';
import { certificateFiles, networkSettings } from '../environment.js';
import { sourceFiles } from '../git-source.js';
import { baseRevision, install } from '../install.js';
import { withSandbox, type Sandbox, type SandboxOptions } from '../sandbox.js';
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
    const files = await sourceFiles(repo, options);
    const env = { ...networkSettings(), ...certificateFiles() };
    const origin = realpathSync(draft);
    makeAreas(origin);
    const tracked = await withSandbox(
      { open: () => how.openIn(origin) },
      options.signal,
      (sandbox) => install(sandbox, repo, { files, env }, options),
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
