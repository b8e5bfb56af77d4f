// Turns the names, globs and paths on a command line into the ids of pairs.
import { existsSync } from 'node:fs';
import { join, posix, relative, resolve } from 'node:path';
import { didYouMean, InputError } from '../../platform/errors.js';
import { isWithin } from '../../platform/locations.js';
import { globMatcher, isUnder } from '../../platform/paths.js';
import type { Dataset } from '../dataset.js';
import { pairNames, repoNames } from '../repo.js';

export const pairIds = (dataset: Dataset): string[] =>
  repoNames(dataset).flatMap((repo) =>
    pairNames(join(dataset.root, 'pairs', repo)).map((name) => `${repo}/${name}`),
  );

function findMatches(dataset: Dataset, ids: string[], pattern: string): string[] {
  const matches = globMatcher(pattern.replace(/^(\.\/)?pairs\//, '') || '**');
  const byId = ids.filter((id) => id === pattern || matches(id));
  if (byId.length) return byId;
  const byName = ids.filter((id) => matches(posix.basename(id)));
  if (byName.length) return byName;

  const pairs = join(dataset.root, 'pairs');
  if (!existsSync(pattern) || !isWithin(pairs, resolve(pattern))) return [];
  const path = relative(pairs, resolve(pattern));
  return ids.filter((id) => isUnder(id, path) || isUnder(path, id));
}

/** Selects pairs by id, glob, repository, bare name or path. With no pattern, it selects all. */
export function selectPairs(dataset: Dataset, patterns: readonly string[] = []): string[] {
  const ids = pairIds(dataset);
  if (!patterns.length) return ids;
  const chosen = patterns.flatMap((pattern) => {
    const found = pattern ? findMatches(dataset, ids, pattern) : [];
    if (found.length) return found;
    const names = [...ids, ...ids.map((id) => posix.basename(id))];
    const hint = didYouMean(pattern, names, '`paranoia pair list` shows them.');
    throw new InputError({ message: `no pair matches "${pattern}"`, hint });
  });
  return [...new Set(chosen)].sort();
}

export function selectPair(dataset: Dataset, pattern: string): string {
  const [id = '', ...others] = selectPairs(dataset, [pattern]);
  if (!others.length) return id;
  const message = `"${pattern}" matches ${others.length + 1} pairs`;
  throw new InputError({ message, hint: `Name one, such as ${id}.` });
}
