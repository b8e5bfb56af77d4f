import { readFileSync, readlinkSync } from 'node:fs';
import { runProgram } from '../../platform/programs.js';
import { MiB } from '../../platform/text-file.js';
import type { BaseFolder } from './base-folder.js';
import { localFiles, scanFolder } from './files.js';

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
