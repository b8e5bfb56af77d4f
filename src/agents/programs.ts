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
import { CachedFolder } from '../sandbox/cached-folder.js';
import { withFolders } from '../sandbox/delta.js';
import { writeEntries } from '../sandbox/local/files.js';
import type { AgentProgram } from '../sandbox/sandbox.js';
import { withScratch } from '../sandbox/scratch.js';

/** npm knows the user's registry and checks the download. No dataset's .npmrc is in its way. */
async function download(
  spec: string,
  draft: string,
  cwd: string,
  { signal, onStep }: ProgressOptions,
) {
  onStep?.(`fetching ${spec}`);
  try {
    const args = ['pack', '--json', '--ignore-scripts', '--prefix', cwd, spec];
    const stdout = await runProgram(['npm', ...args], { cwd, env: process.env, signal });
    const [{ filename, integrity }] = JSON.parse(stdout.toString()) as [
      { filename: string; integrity: string },
    ];
    mkdirSync(`${draft}/package`);
    const flags = ['--no-same-owner', '--strip-components=1'];
    await runProgram(['tar', '-xzf', join(cwd, filename), '-C', `${draft}/package`, ...flags]);
    writeFileSync(`${draft}/integrity`, integrity);
  } catch (error) {
    signal?.throwIfAborted();
    const why = tail(errorMessage(error), 8);
    const hint = "Check the agent's version, and that npm reaches its registry.";
    throw new EnvironmentError(`${spec} could not be fetched:\n${indent(why)}`, hint);
  }
}

/** An npm package's files, fetched once. None of its scripts runs. */
export async function packagedProgram(
  spec: string,
  progress: ProgressOptions,
): Promise<AgentProgram> {
  const home = cachePath('agents', spec.replace(/[^\w.]+/g, '-').replace(/^-/, ''));
  const fill = (draft: string) => withScratch((cwd) => download(spec, draft, cwd, progress));
  const stored = await CachedFolder.open(home, fill, progress);
  return {
    key: hashJson(readFileSync(`${home}/integrity`, 'utf8')),
    folder: `${home}/package`,
    stored,
  };
}

/** The files of a `command` agent's own folder. */
export function readProgram(root: string, path: string, refuse: RefuseSetting): Entry[] {
  const folder = resolve(root, path);
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) {
    throw refuse('program', 'is no folder', 'Give a folder of the dataset, such as agents/mine.');
  }
  const real = realpathSync(folder);
  const isSecret =
    /(^|\/)\./.test(relative(root, real)) ||
    ['pairs', 'runs', 'releases', 'mining', 'labels', 'memory', 'studies'].some(
      (name) => isWithin(real, join(root, name)) || isWithin(join(root, name), real),
    );
  // Or a stranger's dataset could have any folder of the user's sent to its endpoint.
  if (!isWithin(root, real) || isSecret) {
    const hint = 'Copy the program to a folder such as agents/mine.';
    throw refuse(
      'program',
      'must lie in the dataset, apart from its pairs, runs, other data and hidden folders',
      hint,
    );
  }
  const skip = (file: string) => basename(file) === '.git' || isJunkName(basename(file));
  const files = readTree(real, { file: path, limit: sizeLimits.source, skip });
  return withoutPrivateFiles(real, files).map((entry) =>
    entry.content.subarray(0, 2).toString() === '#!' ? { ...entry, mode: 0o755 } : entry,
  );
}

/** A copy, so that an edit during a run changes no episode and no mount names the dataset. */
export async function copiedProgram(
  files: Entry[],
  progress: ProgressOptions,
): Promise<AgentProgram> {
  const key = hashJson(files);
  const home = cachePath('agents', key.slice(0, 32));
  function fill(draft: string): void {
    mkdirSync(`${draft}/package`);
    writeEntries(`${draft}/package`, withFolders(files));
  }
  return { key, folder: `${home}/package`, stored: await CachedFolder.open(home, fill, progress) };
}
