// The host backend. A sandbox is a copy of the base in a temporary folder, with a clean environment.
// It isolates nothing, so it is used only when the user names it.
import { readFileSync, readlinkSync } from 'node:fs';
import { EnvironmentError } from '../../platform/errors.js';
import { MiB } from '../../platform/text-file.js';
import { baseInfoFile, copyBase, prepareLocalBase, type BaseFolder } from '../local/base-folder.js';
import { readEntries, scanFolder, writeEntries } from '../local/files.js';
import { findRepoToolchain, findToolchain } from '../local/toolchain.js';
import type { SandboxBackend } from '../sandbox.js';
import { openInScratch } from '../scratch.js';
import { openHostSandbox } from './sandbox.js';

export const hostBackend: SandboxBackend = {
  name: 'host',
  isolates: false,
  create: (options) => ({
    async probe() {
      if (process.platform === 'win32') {
        throw new EnvironmentError('the host sandbox needs a Unix system', 'Use WSL, or Docker.');
      }
      findToolchain([], 'the host sandbox');
      return Promise.resolve('a temporary folder, with no isolation');
    },
    async prepare(repo) {
      const toolchain = findRepoToolchain(repo);
      let filesToRelocate: string[] | undefined;
      return prepareLocalBase(repo, options, {
        name: 'host',
        toolchain,
        openForSetup: (folder) =>
          openInScratch((scratch) => openHostSandbox({ folder, scratch, repo, toolchain })),
        open: (base, mounts) =>
          openInScratch(async (scratch) => {
            await copyBase(base, scratch);
            if (repo.spec.setup) {
              filesToRelocate ??= listFilesWithOrigin(base);
              relocateFiles(scratch, base.origin, filesToRelocate);
            }
            return openHostSandbox({ ...mounts, folder: scratch, scratch, repo, toolchain });
          }),
      });
    },
  }),
};

/** Lists the text files and links into which the setup wrote the path that it ran in. */
function listFilesWithOrigin({ folder, origin }: BaseFolder): string[] {
  const matches = [...scanFolder(folder)].filter(([path, { type, size }]) => {
    if (type === 'symlink') return readlinkSync(`${folder}/${path}`).includes(origin);
    if (type === 'folder' || size > MiB || path === baseInfoFile) return false;
    const content = readFileSync(`${folder}/${path}`);
    return content.includes(origin) && !content.includes(0);
  });
  return matches.map(([path]) => path);
}

/**
 * Replaces the base's path with the copy's in these files. Otherwise an editable install or a
 * virtual environment would go on running the base's code, whatever the agent changed.
 */
function relocateFiles(copy: string, origin: string, paths: string[]): void {
  // The folders are written back too, so that they keep their times.
  const parents = paths.map((path) => path.slice(0, path.lastIndexOf('/')));
  const entries = readEntries(copy, [...new Set([...parents, ...paths])].sort());
  // Latin-1 maps each byte to one character, so the other bytes stay as they are.
  const toBytes = (path: string) => Buffer.from(path).toString('latin1');
  for (const entry of entries) {
    const bytes = entry.content.toString('latin1').split(toBytes(origin)).join(toBytes(copy));
    entry.content = Buffer.from(bytes, 'latin1');
  }
  writeEntries(copy, entries);
}
