// Temporary folders whose names say which process owns them, so that `clean` can remove the folders
// of a process that was killed.
import { mkdtempSync, readdirSync, realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { removeTree } from '../platform/file-tree.js';
import { hashJson } from '../platform/hash.js';
import { describeProcess, getProcessState, thisProcess } from '../platform/process-identity.js';

/** Machines and containers can share a temporary folder, and a process id holds only within one. */
const machineId = hashJson([thisProcess.host, thisProcess.namespace]).slice(0, 6);

const createScratch = (): string =>
  realpathSync(mkdtempSync(join(tmpdir(), `paranoia-${process.pid}-${machineId}-`)));

export async function withScratch<T>(use: (folder: string) => Promise<T> | T): Promise<T> {
  const folder = createScratch();
  try {
    return await use(folder);
  } finally {
    await removeTree(folder);
  }
}

/** Opens something that removes the folder itself when it closes. If opening fails, it goes at once. */
export async function openInScratch<T>(open: (folder: string) => Promise<T>): Promise<T> {
  const folder = createScratch();
  try {
    return await open(folder);
  } catch (error) {
    await removeTree(folder);
    throw error;
  }
}

interface ScratchFolder {
  path: string;
  pid: number;
  /** The owning process, as a message names it. */
  owner: string;
  isAbandoned: boolean;
}

/** Lists the scratch folders of this machine's processes. */
export function listScratchFolders(): ScratchFolder[] {
  const folders: ScratchFolder[] = [];
  for (const name of readdirSync(tmpdir())) {
    const [, digits, machine = machineId] = /^paranoia-(\d+)-(?:(\w{6})-)?\w{6}$/.exec(name) ?? [];
    if (!digits || machine !== machineId) continue;
    const pid = Number(digits);
    const isAbandoned = getProcessState({ pid }) === 'ended';
    folders.push({ path: join(tmpdir(), name), pid, owner: describeProcess({ pid }), isAbandoned });
  }
  return folders;
}
