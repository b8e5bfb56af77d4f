// Prepares the folder with an agent's program, which the sandbox mounts. The program is either made of
// published packages or a folder of the dataset, and in both cases the folder is in the cache.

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

/** The published packages that make up a program. */
export interface ProgramSource {
  /** Names the packages with their exact versions and platform. One name is fetched only once. */
  name: string;
  /**
   * Fills the empty `folder` without running any script of the packages, and returns a text that
   * identifies the content, such as its hashes. `scratch` is an empty folder that is deleted later.
   */
  download(folder: string, scratch: string, signal?: AbortSignal): Promise<string>;
}

/**
 * Unpacks the package `main` into the program's folder, and each of `others` into the subfolder that
 * its key names. Dependencies are not fetched. npm does the download, because it knows the user's
 * registry and verifies the package. It runs in an empty folder, so that a dataset's .npmrc cannot
 * redirect it.
 */
export function fromNpm(main: string, others: Record<string, string> = {}): ProgramSource {
  const packages = Object.entries({ '.': main, ...others });
  return {
    name: packages.map(([, spec]) => spec).join(' and '),
    async download(folder, cwd, signal) {
      let integrity = '';
      for (const [subfolder, spec] of packages) {
        const argv = ['npm', 'pack', '--json', '--ignore-scripts', '--prefix', cwd, spec];
        const stdout = await runProgram(argv, { cwd, env: process.env, signal });
        // npm 12 prints an object with an entry for each package, and older versions print a list.
        const [packed] = Object.values(JSON.parse(stdout.toString()) as object) as [PackedFile];
        const target = join(folder, subfolder);
        mkdirSync(target, { recursive: true });
        const flags = ['--no-same-owner', '--strip-components=1'];
        await runProgram(['tar', '-xzf', join(cwd, packed.filename), '-C', target, ...flags]);
        integrity += packed.integrity;
      }
      return integrity;
    },
  };
}

interface PackedFile {
  filename: string;
  integrity: string;
}

/** Finds a published program in the cache, or fetches it. */
export async function cacheProgram(
  source: ProgramSource,
  progress: ProgressOptions,
): Promise<AgentProgram> {
  const { signal, onStep } = progress;
  async function download(target: string, scratch: string): Promise<void> {
    onStep?.(`fetching ${source.name}`);
    const folder = `${target}/package`;
    mkdirSync(folder);
    writeFileSync(`${target}/integrity`, await source.download(folder, scratch, signal));
  }
  function explainFailure(error: unknown): never {
    signal?.throwIfAborted();
    throw new EnvironmentError(
      `${source.name} could not be fetched:\n${indent(tail(errorMessage(error), 8))}`,
      "Check the agent's version, and that its registry can be reached.",
    );
  }

  const path = cachePath('agents', source.name.replace(/[^\w.]+/g, '-').replace(/^-/, ''));
  const fill = (target: string) =>
    withScratch((scratch) => download(target, scratch).catch(explainFailure));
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
