import { noiseMatcher } from '../../dataset/path-kinds.js';
import { hasContent, type Entry } from '../../platform/file-tree.js';
import { hashJson } from '../../platform/hash.js';
import { isInGit } from '../../sandbox/delta.js';
import type { Layer } from '../../sandbox/layout.js';
import type { Sandboxes } from '../../sandbox/sandboxes.js';
import type { Draft } from './draft.js';
import { partBelow, type Part } from './parts.js';

type Fixture = 'setup' | 'plus' | 'minus';

/** The fixtures under a part that do something, lowest first. */
export function fixturesBelow({ fixtures }: Draft, part: Part): Fixture[] {
  const chain: Fixture[] = [];
  for (let below = partBelow(part); below; below = partBelow(below)) chain.unshift(below);
  return chain.filter((name) => fixtures[name].patch ?? fixtures[name].script);
}

/** Changes whenever the files under a part do. */
export const groundOf = (draft: Draft, part: Part): string =>
  hashJson([
    draft.repo.hash,
    fixturesBelow(draft, part).map((name) => draft.fixtures[name]),
    draft.fixtures.data,
  ]);

const isCache = noiseMatcher();

/** The files after a fixture. Its script must run, so they come from a sandbox. */
export async function filesAfter(
  draft: Draft,
  fixture: Fixture,
  base: Entry[],
  sandboxes: Sandboxes,
): Promise<Entry[]> {
  const layer: Layer = await (fixture === 'setup'
    ? sandboxes.shared(draft)
    : sandboxes.workspace(draft, fixture));
  const files = new Map(base.map((file) => [file.path, file]));
  for (const entry of layer.entries.filter(({ path }) => !isInGit(path.toLowerCase()))) {
    if (hasContent(entry) && (files.has(entry.path) || !isCache(entry.path)))
      files.set(entry.path, entry);
    else files.delete(entry.path);
  }
  return [...files.values()];
}
