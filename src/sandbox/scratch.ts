// Temporary folders whose names say which process owns them, so that `clean` can remove the folders
// of a process that was killed.
import { mkdtempSync, readdirSync, realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { removeTree } from '../platform/file-tree.js';
import { hashJson } from '../platform/hash.js';
import { getProcessState, thisProcess } from '../platform/process-identity.js';

/** Machines and containers can share a temporary folder, and a process id holds only within one. */
const machineId = hashJson([thisProcess.host, thisProcess.namespace]).slice(0, 6);

// A sandbox can read this name in its list of mounts, so it must not name the product.
const createScratch = (): string =>
  realpathSync(mkdtempSync(join(tmpdir(), `sandbox-${process.pid}-${machineId}-`)));

export async function withScratch<T>(use: (folder: string) => Promise<T> | T): Promise<T> {
  const folder = createScratch();
  try {
    return await use(folder);
  } finally {
    await removeTree(folder);
  }
}

/** Opens a sandbox that removes the folder when it closes. If opening fails, this removes the folder. */
export async function openInScratch<T>(open: (folder: string) => Promise<T>): Promise<T> {
  const folder = createScratch();
  try {
    return await open(folder);
  } catch (error) {
    await removeTree(folder);
    throw error;
  }
}

/** Lists the scratch folders of this machine's processes, including those that 0.1.0 left. */
export function listScratchFolders(): { path: string; pid: number; isAbandoned: boolean }[] {
  return readdirSync(tmpdir()).flatMap((name) => {
    const [, digits, machine = machineId] =
      /^sandbox-(\d+)-(\w{6})-\w{6}$/.exec(name) ?? /^paranoia-(\d+)-\w{6}$/.exec(name) ?? [];
    if (!digits || machine !== machineId) return [];
    const pid = Number(digits);
    return [{ path: join(tmpdir(), name), pid, isAbandoned: getProcessState({ pid }) === 'ended' }];
  });
}
