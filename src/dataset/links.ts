import { lstatSync, readdirSync, readlinkSync, realpathSync } from 'node:fs';
import { dirname, join, relative, resolve, sep } from 'node:path';
import { isDraftName } from '../platform/atomic.js';
import { ignoring } from '../platform/lock.js';
import { createReach, type Reach } from './trust.js';

/**
 * What Paranoia reads or writes in a dataset, and how many folders deep a link there is followed.
 * Further down, the readers of sources, pairs and episodes deal with links themselves.
 */
const depths = {
  'paranoia.yaml': 0,
  'ABOUT.md': 0,
  'release.json': 0,
  '.paranoia': Infinity,
  labels: Infinity,
  memory: Infinity,
  mining: Infinity,
  pairs: 2,
  releases: 1,
  runs: 4,
  studies: Infinity,
  taxonomy: Infinity,
  templates: Infinity,
};

/** Working copies and replaced snapshots hold a repository's files, whose links are never followed. */
const copyOfSource = /^\.paranoia\/(work\/[^/]+\/[^/]+|sources)\/[^/]+$/;

function findLinks(root: string, path: string, depth: number): string[] {
  const stat = lstatSync(join(root, path), { throwIfNoEntry: false });
  if (stat?.isSymbolicLink()) return [path];
  if (!stat?.isDirectory() || copyOfSource.test(path)) return [];
  if (depth === 0 && !path.endsWith('/base-tasks')) return [];
  // Another command may have removed the folder meanwhile, as it does with a lock.
  const children = ignoring(['ENOENT'], () =>
    readdirSync(join(root, path), { withFileTypes: true }),
  );
  return (children ?? [])
    .filter((child) => child.isSymbolicLink() || (child.isDirectory() && !isDraftName(child.name)))
    .flatMap((child) => findLinks(root, `${path}/${child.name}`, Math.max(0, depth - 1)));
}

/** A link that leads nowhere can still be written through. */
function resolveLink(path: string): string {
  try {
    return realpathSync(path);
  } catch {
    return resolve(dirname(path), readlinkSync(path));
  }
}

/**
 * The links by which a dataset could have a private file read, published or replaced. A dataset's
 * own folder holds private things too, such as .git, .env and the mining store. So a link is
 * harmless only if it stays in its top folder and leads to nothing hidden.
 */
export function linkReaches(root: string): Reach[] {
  return Object.entries(depths).flatMap(([top, depth]) =>
    findLinks(root, top, depth).flatMap((file) => {
      const target = resolveLink(join(root, file));
      const parts = relative(join(root, top), target).split(sep);
      if (!parts.some((part) => part.startsWith('.'))) return [];
      return createReach({ link: file, target }, { root, file, what: `is a link to ${target}` });
    }),
  );
}
