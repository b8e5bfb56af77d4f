// Decides which pairs to check and when, for `check --changed REF` and `check --watch`.

import { once } from 'node:events';
import { basename, dirname, join, posix, relative, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { configFile, type Dataset } from '../dataset/dataset.js';
import { tryLoadPair } from '../dataset/pair/pair.js';
import { pairIds } from '../dataset/pair/selection.js';
import { loadableRepos, repoNames, type Repo } from '../dataset/repo.js';
import { errorMessage, InputError } from '../platform/errors.js';
import { isJunkName } from '../platform/file-tree.js';
import { runGitSync } from '../platform/git.js';
import { isUnder } from '../platform/paths.js';
import { tail } from '../platform/text.js';
import { splitNul } from '../sandbox/commands.js';

/** Lists the pairs that depend on a file that has changed since this branch left the git `ref`. */
export function changedPairs(dataset: Dataset, ref: string): string[] {
  const paths = listChangedPaths(dataset, ref);
  const ids = pairIds(dataset);
  if (paths.includes(configFile)) return ids;
  const hasChanged = (folder: string) => paths.some((path) => isUnder(folder, path));
  const outsidePairs = paths.filter((path) => !ids.some((id) => isUnder(`pairs/${id}`, path)));

  return ids.filter((id) => {
    const repoFolder = `pairs/${posix.dirname(id)}`;
    if (hasChanged(`pairs/${id}`)) return true;
    if (outsidePairs.some((path) => isUnder(repoFolder, path))) return true;
    const { pair } = tryLoadPair(dataset, id);
    // Any change may be what broke the pair, such as the removal of its situation.
    if (!pair) return paths.length > 0;
    const situationFile = `taxonomy/${pair.situation.treatment}/${pair.situation.id}.md`;
    const repoInputs = listRepoInputs(dataset, pair.repo).filter((path) => path !== repoFolder);
    return [situationFile, ...repoInputs].some(hasChanged);
  });
}

/** The edited, deleted and untracked files, relative to the dataset. */
function listChangedPaths({ root }: Dataset, ref: string): string[] {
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
  return splitNul(edited + added).map((path) => relative(root, resolve(top, path)));
}

/** The source folder, Dockerfile and build context that repo.yaml names, relative to the dataset. */
function listRepoInputs({ root }: Dataset, { file, spec: { source, image } }: Repo): string[] {
  const paths = 'path' in source ? [source.path] : [];
  if (image && 'dockerfile' in image) {
    paths.push(image.dockerfile);
    if (image.context !== undefined) paths.push(image.context);
  }
  return paths.map((path) => relative(root, resolve(root, dirname(file), path)));
}

/** Yields 1 at once, and the next number whenever a file that the checks read has changed. */
export async function* watchDataset(dataset: Dataset, signal: AbortSignal): AsyncGenerator<number> {
  const { watch } = await import('chokidar');
  const repos = loadableRepos(dataset, repoNames(dataset));
  const repoInputs = repos.flatMap((repo) => listRepoInputs(dataset, repo));
  const paths = [configFile, 'pairs', 'taxonomy', ...repoInputs];
  const fullPaths = paths.map((path) => join(dataset.root, path));
  const watcher = watch(fullPaths, {
    ignoreInitial: true,
    followSymlinks: false,
    ignored: (path) => /^(\.git|node_modules)$/.test(basename(path)) || isJunkName(basename(path)),
  });
  let events = 0;
  watcher.on('all', () => events++);
  try {
    await once(watcher, 'ready', { signal });
    for (let round = 1; ; round++) {
      let seen = events;
      yield round;
      if (seen === events) await once(watcher, 'all', { signal });
      // One save in an editor causes several events, so wait until they have stopped.
      do {
        seen = events;
        await sleep(100, undefined, { signal });
      } while (seen !== events);
    }
  } finally {
    await watcher.close();
  }
}
