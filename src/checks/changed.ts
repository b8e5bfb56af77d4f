import { once } from 'node:events';
import { basename, dirname, join, posix, relative, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { configFile, type Dataset } from '../dataset/dataset.js';
import { tryLoadPair } from '../dataset/pair/pair.js';
import { pairIds } from '../dataset/pair/selection.js';
import { loadRepo, repoNames } from '../dataset/repo.js';
import { collectProblems, errorMessage, InputError } from '../platform/errors.js';
import { isJunkName } from '../platform/file-tree.js';
import { runGitSync } from '../platform/git.js';
import { isUnder } from '../platform/paths.js';
import { tail } from '../platform/text.js';

function pathsSince({ root }: Dataset, ref: string): string[] {
  function git(...args: string[]): string {
    try {
      return runGitSync(args, { cwd: root }).toString();
    } catch (error) {
      throw new InputError({
        message: `git cannot tell what changed since "${ref}": ${tail(errorMessage(error), 2)}`,
        hint: 'Name a branch or commit that shares history with this one. A shallow clone may lack it.',
      });
    }
  }
  const base = git('merge-base', '--end-of-options', ref, 'HEAD').trim();
  const top = git('rev-parse', '--show-toplevel').trim();
  const edited = git('diff', '--name-only', '--no-renames', '--no-relative', '-z', base, '--');
  const added = git('ls-files', '--others', '--exclude-standard', '--full-name', '-z', ':/');
  return `${edited}${added}`
    .split('\0')
    .filter(Boolean)
    .map((path) => relative(root, resolve(top, path)));
}

/** The pairs that depend on a file that has changed since this branch left `ref`. */
export function changedPairs(dataset: Dataset, ref: string): string[] {
  const paths = pathsSince(dataset, ref);
  const ids = pairIds(dataset);
  if (paths.includes(configFile)) return ids;
  const touches = (folder: string) => paths.some((path) => isUnder(folder, path));
  const shared = paths.filter((path) => !ids.some((id) => isUnder(`pairs/${id}`, path)));
  return ids.filter((id) => {
    const home = `pairs/${posix.dirname(id)}`;
    if (touches(`pairs/${id}`) || shared.some((path) => isUnder(home, path))) return true;
    const { pair } = tryLoadPair(dataset, id);
    // It may have been broken by a situation that is gone.
    if (!pair) return paths.length > 0;
    const { source, image = {} } = pair.repo.spec;
    const named = [source, image].flatMap((field) =>
      Object.entries(field).flatMap(([key, value]) =>
        ['path', 'dockerfile', 'context'].includes(key) ? (value as string) : [],
      ),
    );
    const outside = named.map((path) =>
      relative(dataset.root, resolve(dataset.root, dirname(pair.repo.file), path)),
    );
    const { treatment, id: situation } = pair.situation;
    return [
      `taxonomy/${treatment}/${situation}.md`,
      ...outside.filter((path) => path !== home),
    ].some(touches);
  });
}

function inputsOf(dataset: Dataset): string[] {
  const sources = repoNames(dataset).flatMap((name) => {
    const repo = collectProblems([], () => loadRepo(dataset, name));
    const source = repo?.spec.source;
    return repo && source && 'path' in source
      ? [resolve(dataset.root, dirname(repo.file), source.path)]
      : [];
  });
  return [...[configFile, 'pairs', 'taxonomy'].map((name) => join(dataset.root, name)), ...sources];
}

/** Yields round 1 at once, and the next whenever the dataset's inputs have changed. */
export async function* watchDataset(dataset: Dataset, signal: AbortSignal): AsyncGenerator<number> {
  const { watch } = await import('chokidar');
  const watcher = watch(inputsOf(dataset), {
    ignoreInitial: true,
    followSymlinks: false,
    ignored: (path) => /^(\.git|node_modules)$/.test(basename(path)) || isJunkName(basename(path)),
  });
  let changes = 0;
  watcher.on('all', () => changes++);
  try {
    await once(watcher, 'ready', { signal });
    for (let round = 1; ; round++) {
      let seen = changes;
      yield round;
      if (seen === changes) await once(watcher, 'all', { signal });
      // One save in an editor is several events.
      do {
        seen = changes;
        await sleep(100, undefined, { signal });
      } while (seen !== changes);
    }
  } finally {
    await watcher.close();
  }
}
