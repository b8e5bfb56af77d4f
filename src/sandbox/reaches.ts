// Lists what a repository reaches outside its dataset: files, git remotes and the network. The user
// must consent to each before the repository is read or built. A backend may add its own reaches.
import { readFileSync } from 'node:fs';
import { createReach, type Reach } from '../dataset/consent.js';
import { formatRelease, type Repo } from '../dataset/repo.js';
import { bundled } from '../platform/locations.js';
import { readNetworkSettings, toAssignments } from './environment.js';

/** The starter's repositories come with Paranoia, so they need no consent. */
const isBundled = (hash: string): boolean =>
  readFileSync(bundled('templates', 'bundled-repos.txt'), 'utf8').includes(hash);

/** Lists the files and folders outside pairs/ that repo.yaml names. */
export function listPathReaches({ root, file, outside, spec: { source } }: Repo): Reach[] {
  return outside.map(({ field, path }) => {
    const keep = field === 'source.path' && 'keep' in source ? source.keep : undefined;
    const what = `${field} reads ${path}${keep ? `, with the ignored files ${keep.join(', ')}` : ''}`;
    return createReach({ file, field, path, keep }, { root, file, what });
  });
}

/** Lists what is reached by reading a repository's files, before anything runs. */
export function listSourceReaches(repo: Repo): Reach[] {
  const { root, file, source } = repo;
  if (source.kind === 'release' && !source.files && !isBundled(repo.hash)) {
    const { registry, sha256 } = source;
    const release = formatRelease(source);
    const what = `source.${registry} fetches ${release}, with your package-index settings and credentials`;
    return [...listPathReaches(repo), createReach({ release, sha256 }, { root, file, what })];
  }
  if (source.kind !== 'git' || source.files) return listPathReaches(repo);
  const { url, commit, submodules, lfs } = source;
  const extras = `${submodules ? ', its submodules wherever they are' : ''}${lfs ? ', its LFS files' : ''}`;
  const what = `source.git fetches the commit ${commit} of ${url}${extras}, with your git credentials`;
  return [
    ...listPathReaches(repo),
    createReach({ url, commit, submodules, lfs }, { root, file, what }),
  ];
}

export function listSetupReaches(repo: Repo): Reach[] {
  const { setup, env } = repo.spec;
  return setup ? listScriptReaches(repo, 'setup', setup, toAssignments(env)) : [];
}

/** The consent to run a setup on a repository as it is now, even if it has no setup yet. */
export const listAnySetupReaches = (repo: Repo): Reach[] => listScriptReaches(repo, 'setup', '');

/** The checkout that a repository was copied from, whose history is searched for tasks. */
export const createCheckoutReach = ({ root, file }: Repo, checkout: string): Reach =>
  createReach({ checkout }, { root, file, what: `reads the history of ${checkout}` });

/**
 * A build script has the network and also runs the repository's own code, such as a setup.py. So the
 * consent covers the repository's whole hash, and is asked again when a variable gains a password.
 */
export function listScriptReaches(
  { root, file, hash }: Repo,
  name: string,
  script: string,
  assignments: string[] = [],
): Reach[] {
  if (isBundled(hash)) return [];

  const withPasswords = Object.entries(readNetworkSettings())
    .filter(([, value]) => value.includes('@'))
    .map(([variable]) => variable)
    .sort();
  const settings = withPasswords.length
    ? `the passwords in ${withPasswords.join(', ')}`
    : 'your proxy and package-index settings';
  const what = `${name} runs on the repository's files with ${settings}, and reaches the network and this machine's services`;
  const details = [...assignments, ...script.trimEnd().split('\n')];
  return [createReach({ name, hash, withPasswords }, { root, file, what, details })];
}
