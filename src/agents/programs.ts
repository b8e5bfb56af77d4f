// Prepares the folder with an agent's program, which the sandbox mounts. The program is either a
// vendor's npm package or a folder of the dataset, and in both cases the folder is in the cache.

import { mkdirSync, readFileSync, realpathSync, statSync, writeFileSync } from 'node:fs';
import { basename, join, relative, resolve } from 'node:path';
import type { RefuseSetting } from '../dataset/dataset.js';
import { withoutPrivateFiles } from '../dataset/source-folder.js';
import { cachePath } from '../platform/cache.js';
import { EnvironmentError, errorMessage } from '../platform/errors.js';
import { isJunkName, readTree, type Entry } from '../platform/file-tree.js';
import { hashJson } from '../platform/hash.js';
import { isWithin } from '../platform/locations.js';
import { runProgram } from '../platform/programs.js';
import type { ProgressOptions } from '../platform/progress.js';
import { sizeLimits } from '../platform/text-file.js';
import { indent, tail } from '../platform/text.js';
import { openCachedFolder } from '../sandbox/cached-folder.js';
import { withFolders } from '../sandbox/files.js';
import { writeEntries } from '../sandbox/local/files.js';
import type { AgentProgram } from '../sandbox/sandbox.js';
import { withScratch } from '../sandbox/scratch.js';

/**
 * Fetches an npm package once, without running its scripts. npm does the download, because it knows
 * the user's registry and verifies the package. It runs in an empty folder, so that a dataset's
 * .npmrc cannot redirect it.
 */
export async function cachePackage(spec: string, progress: ProgressOptions): Promise<AgentProgram> {
  const { signal, onStep } = progress;
  async function download(target: string, cwd: string): Promise<void> {
    onStep?.(`fetching ${spec}`);
    const argv = ['npm', 'pack', '--json', '--ignore-scripts', '--prefix', cwd, spec];
    const stdout = await runProgram(argv, { cwd, env: process.env, signal });
    const [packed] = JSON.parse(stdout.toString()) as [{ filename: string; integrity: string }];
    const folder = `${target}/package`;
    mkdirSync(folder);
    const flags = ['--no-same-owner', '--strip-components=1'];
    await runProgram(['tar', '-xzf', join(cwd, packed.filename), '-C', folder, ...flags]);
    writeFileSync(`${target}/integrity`, packed.integrity);
  }
  function explainFailure(error: unknown): never {
    signal?.throwIfAborted();
    throw new EnvironmentError(
      `${spec} could not be fetched:\n${indent(tail(errorMessage(error), 8))}`,
      "Check the agent's version, and that npm reaches its registry.",
    );
  }

  const path = cachePath('agents', spec.replace(/[^\w.]+/g, '-').replace(/^-/, ''));
  const fill = (target: string) =>
    withScratch((cwd) => download(target, cwd).catch(explainFailure));
  const cacheEntry = await openCachedFolder(path, fill, progress);
  const key = hashJson(readFileSync(`${path}/integrity`, 'utf8'));
  return { key, folder: `${path}/package`, cacheEntry };
}

const dataFolders = ['pairs', 'runs', 'releases', 'mining', 'labels', 'memory', 'studies'];

/** Reads the folder that an agent's `program` setting names. */
export function readProgramFiles(root: string, path: string, refuse: RefuseSetting): Entry[] {
  if (!statSync(resolve(root, path), { throwIfNoEntry: false })?.isDirectory()) {
    throw refuse('program', 'is no folder', 'Give a folder of the dataset, such as agents/mine.');
  }
  const folder = realpathSync(resolve(root, path));
  const isHidden = /(^|\/)\./.test(relative(root, folder));
  const overlapsData = dataFolders.some(
    (name) => isWithin(folder, join(root, name)) || isWithin(join(root, name), folder),
  );
  // Otherwise a stranger's dataset could have any of the user's folders sent to its endpoint.
  if (!isWithin(root, folder) || isHidden || overlapsData) {
    throw refuse(
      'program',
      'must lie in the dataset, apart from its pairs, runs, other data and hidden folders',
      'Copy the program to a folder such as agents/mine.',
    );
  }
  const skip = (file: string) => basename(file) === '.git' || isJunkName(basename(file));
  const files = readTree(folder, { file: path, limit: sizeLimits.source, skip });
  return withoutPrivateFiles(folder, files).map((entry) =>
    entry.content.subarray(0, 2).toString() === '#!' ? { ...entry, mode: 0o755 } : entry,
  );
}

/** The sandbox mounts a copy, so later edits have no effect and the dataset's path stays hidden. */
export async function cacheProgramFiles(files: Entry[], progress: ProgressOptions) {
  const key = hashJson(files);
  const path = cachePath('agents', key.slice(0, 32));
  function fill(target: string): void {
    mkdirSync(`${target}/package`);
    writeEntries(`${target}/package`, withFolders(files));
  }
  const cacheEntry = await openCachedFolder(path, fill, progress);
  return { key, folder: `${path}/package`, cacheEntry };
}
