import { mkdtempSync, readdirSync, realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { removeTree } from '../platform/file-tree.js';
import { hashJson } from '../platform/hash.js';
import { describeProcess, getProcessState, thisProcess } from '../platform/process-identity.js';

/** Machines and containers can share a temporary folder, and a process id means nothing across them. */
const machine = hashJson([thisProcess.host, thisProcess.namespace]).slice(0, 6);

/** A temporary folder whose name tells `clean` which process owns it. */
const makeScratch = (): string =>
  realpathSync(mkdtempSync(join(tmpdir(), `paranoia-${process.pid}-${machine}-`)));

export async function withScratch<T>(use: (folder: string) => Promise<T>): Promise<T> {
  const folder = makeScratch();
  try {
    return await use(folder);
  } finally {
    await removeTree(folder);
  }
}

/** For what takes the folder over. One that is left by a failure could keep a full disk full. */
export async function openInScratch<T>(open: (folder: string) => Promise<T>): Promise<T> {
  const folder = makeScratch();
  try {
    return await open(folder);
  } catch (error) {
    await removeTree(folder);
    throw error;
  }
}

/** The scratch folders of this machine's processes. */
export function listScratchFolders(): {
  path: string;
  pid: number;
  who: string;
  isAbandoned: boolean;
}[] {
  return readdirSync(tmpdir()).flatMap((name) => {
    const [, owner, itsMachine = machine] = /^paranoia-(\d+)-(?:(\w{6})-)?\w{6}$/.exec(name) ?? [];
    if (!owner || itsMachine !== machine) return [];
    const pid = Number(owner);
    const isAbandoned = getProcessState({ pid }) === 'ended';
    return { path: join(tmpdir(), name), pid, who: describeProcess({ pid }), isAbandoned };
  });
}
