import { once } from 'node:events';
import { basename, dirname, join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { configFile, type Dataset } from '../dataset/dataset.js';
import { loadRepo, repoNames } from '../dataset/repo.js';
import { collectProblems } from '../platform/errors.js';
import { isLitter } from '../platform/file-tree.js';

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
export async function* changesTo(dataset: Dataset, signal: AbortSignal): AsyncGenerator<number> {
  const { watch } = await import('chokidar');
  const watcher = watch(inputsOf(dataset), {
    ignoreInitial: true,
    followSymlinks: false,
    ignored: (path) => /^(\.git|node_modules)$/.test(basename(path)) || isLitter(basename(path)),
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
