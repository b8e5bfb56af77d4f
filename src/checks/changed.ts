import { spawnSync } from 'node:child_process';
import { dirname, posix, relative, resolve } from 'node:path';
import { configFile, type Dataset } from '../dataset/dataset.js';
import { tryLoadPair } from '../dataset/pair.js';
import { pairIds } from '../dataset/selection.js';
import { InputError } from '../platform/errors.js';
import { isUnder } from '../platform/paths.js';
import { tail } from '../platform/text.js';

function pathsSince({ root }: Dataset, ref: string): string[] {
  function git(...args: string[]): string {
    const options = { cwd: root, encoding: 'utf8', maxBuffer: Infinity } as const;
    const ran = spawnSync('git', ['-c', 'core.fsmonitor=false', ...args], options);
    if (ran.status === 0) return ran.stdout;
    throw new InputError({
      message: `git cannot tell what changed since "${ref}": ${tail(ran.error?.message ?? ran.stderr, 2)}`,
      hint: 'Name a branch or commit that shares history with this one. A shallow clone may lack it.',
    });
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
