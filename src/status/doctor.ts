import { accessSync, constants, mkdirSync } from 'node:fs';
import { findDataset, openDataset } from '../dataset/dataset.js';
import { loadRepo, repoNames } from '../dataset/repo.js';
import { defaultLimits } from '../dataset/schemas/config.js';
import { sandboxKinds } from '../dataset/vocabulary.js';
import { cachePath } from '../platform/cache.js';
import { errorMessage } from '../platform/errors.js';
import { runProgram } from '../platform/programs.js';
import { findRepoToolchain } from '../sandbox/local/toolchain.js';
import { backends } from '../sandbox/sandboxes.js';

export interface Diagnosis {
  id: string;
  /** A warning narrows what can be done here; a failure stops it. */
  status: 'ok' | 'warn' | 'fail';
  message: string;
}

async function probe(id: string, ifNot: 'warn' | 'fail', look: () => Promise<string> | string) {
  try {
    return { id, status: 'ok', message: await look() } satisfies Diagnosis;
  } catch (error) {
    return { id, status: ifNot, message: errorMessage(error) } satisfies Diagnosis;
  }
}

const versionOf = async (program: string) =>
  /\d+(\.\d+)+/.exec((await runProgram([program, '--version'])).toString())?.[0] ?? 'found';

async function examineDataset(folder: string, hasDocker: boolean): Promise<Diagnosis[]> {
  const opened = await probe('dataset', 'fail', () => openDataset(folder).root);
  if (opened.status !== 'ok') return [opened];
  const dataset = openDataset(folder);
  const repos = repoNames(dataset).map((name) =>
    probe(`repo ${name}`, 'fail', () => {
      const repo = loadRepo(dataset, name);
      if (hasDocker) return 'can run in docker';
      findRepoToolchain(repo);
      return 'this machine has the programs that it requires';
    }),
  );
  return [opened, ...(await Promise.all(repos))];
}

/** What this machine can do, found by trying it; and the same for the dataset, if there is one. */
export async function diagnose(folder = findDataset()): Promise<Diagnosis[]> {
  const machine = await Promise.all([
    probe('node', 'fail', () => process.versions.node),
    probe('git', 'fail', () => versionOf('git')),
    probe('bash', 'fail', () => versionOf('bash')),
    probe('cache', 'fail', () => {
      mkdirSync(cachePath(), { recursive: true });
      accessSync(cachePath(), constants.W_OK);
      return cachePath();
    }),
    ...sandboxKinds.map((kind) =>
      probe(kind, 'warn', () => backends[kind]({ limits: defaultLimits, hidden: [] }).probe()),
    ),
  ]);
  const hasDocker = machine.some(({ id, status }) => id === 'docker' && status === 'ok');
  return [...machine, ...(folder === undefined ? [] : await examineDataset(folder, hasDocker))];
}
