// `paranoia doctor` finds out what this machine can do by trying each thing that the toolkit needs.

import { accessSync, constants, mkdirSync } from 'node:fs';
import { findDataset, openDataset } from '../dataset/dataset.js';
import { loadRepo, repoNames } from '../dataset/repo.js';
import { cachePath } from '../platform/cache.js';
import { errorMessage } from '../platform/errors.js';
import { runProgram } from '../platform/programs.js';
import { builtInSandboxes, probeBackend } from '../sandbox/backends.js';
import { findRepoToolchain } from '../sandbox/local/base.js';

export interface Diagnosis {
  id: string;
  /** A warning narrows what can be done on this machine. A failure stops it. */
  status: 'ok' | 'warn' | 'fail';
  message: string;
}

/**
 * Tries the programs and sandboxes that the toolkit needs, as `paranoia doctor` does. If there is a
 * dataset, its repositories are tried too.
 */
export async function diagnose(folder = findDataset()): Promise<Diagnosis[]> {
  const machine = await Promise.all([
    probe('node', 'fail', () => process.versions.node),
    probe('git', 'fail', () => readVersion('git')),
    probe('bash', 'fail', () => readVersion('bash')),
    probe('cache', 'fail', () => {
      mkdirSync(cachePath(), { recursive: true });
      accessSync(cachePath(), constants.W_OK);
      return cachePath();
    }),
    ...builtInSandboxes.map((backend) => probe(backend.name, 'warn', () => probeBackend(backend))),
  ]);
  if (folder === undefined) return machine;
  const hasDocker = machine.some(({ id, status }) => id === 'docker' && status === 'ok');
  return [...machine, ...(await diagnoseDataset(folder, hasDocker))];
}

/** `attempt` returns what it found, or throws an error that says what is missing. */
async function probe(
  id: string,
  statusOnError: 'warn' | 'fail',
  attempt: () => Promise<string> | string,
): Promise<Diagnosis> {
  try {
    return { id, status: 'ok', message: await attempt() };
  } catch (error) {
    return { id, status: statusOnError, message: errorMessage(error) };
  }
}

async function readVersion(program: string): Promise<string> {
  const output = await runProgram([program, '--version']);
  return /\d+(\.\d+)+/.exec(output.toString())?.[0] ?? 'found';
}

async function diagnoseDataset(folder: string, hasDocker: boolean): Promise<Diagnosis[]> {
  const opening = await probe('dataset', 'fail', () => openDataset(folder).root);
  if (opening.status !== 'ok') return [opening];
  const dataset = openDataset(folder);
  const repos = repoNames(dataset).map((name) =>
    probe(`repo ${name}`, 'fail', () => {
      const repo = loadRepo(dataset, name);
      if (hasDocker) return 'can run in docker';
      // This throws if the machine lacks a program that the repository requires.
      findRepoToolchain(repo);
      return 'this machine has the programs that it requires';
    }),
  );
  return [opening, ...(await Promise.all(repos))];
}
