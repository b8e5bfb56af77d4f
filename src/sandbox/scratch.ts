import { mkdtempSync, readdirSync, realpathSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { codeOf } from '../dataset/errors.js';
import { runProgram } from './program.js';

/** A temporary folder whose name tells `clean` which process owns it. */
export const makeScratch = (): string =>
  realpathSync(mkdtempSync(join(tmpdir(), `paranoia-${process.pid}-`)));

/** Removes a tree, even one with read-only folders such as Go's module cache. */
export async function removeTree(path: string): Promise<void> {
  const remove = () => rm(path, { recursive: true, force: true, maxRetries: 2 });
  await remove().catch(async () => {
    await runProgram(['chmod', '-R', 'u+rwx', path]);
    await remove();
  });
}

export function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === 'EPERM';
  }
}

/** The scratch folders of processes that are gone. */
export function abandonedScratch(): string[] {
  return readdirSync(tmpdir())
    .filter((name) => {
      const owner = /^paranoia-(\d+)-\w{6}$/.exec(name)?.[1];
      return owner !== undefined && !isAlive(Number(owner));
    })
    .map((name) => join(tmpdir(), name));
}
