import { readFileSync } from 'node:fs';
import { createReach, type Reach } from '../dataset/consent.js';
import type { Repo } from '../dataset/repo.js';
import { sandboxKinds, type SandboxKind } from '../dataset/vocabulary.js';
import { bundled } from '../platform/locations.js';
import { readNetworkSettings } from './environment.js';
import { unfamiliarInstallations } from './local/toolchain.js';

/** The files and folders outside pairs/ that repo.yaml names. Their content goes wherever the repository's does. */
export const listPathReaches = ({ root, file, outside, spec: { source } }: Repo): Reach[] =>
  outside.map(({ field, path }) => {
    const keep = field === 'source.path' && 'keep' in source ? source.keep : undefined;
    const what = `${field} reads ${path}${keep ? `, with the ignored files ${keep.join(', ')}` : ''}`;
    return createReach({ file, field, path, keep }, { root, file, what });
  });

/** What is reached by reading a repository's files, before anything is run. */
export function listSourceReaches(repo: Repo): Reach[] {
  const { root, file, source } = repo;
  if (source.kind !== 'git' || source.files) return listPathReaches(repo);
  const { url, commit } = source;
  const what = `source.git fetches the commit ${commit} of ${url}, with your git credentials`;
  return [...listPathReaches(repo), createReach({ url, commit }, { root, file, what })];
}

/** The hashes of the starter's repositories, whose builds are this project's own. */
const isBundled = ({ hash }: Repo): boolean =>
  readFileSync(bundled('templates', 'bundled-repos.txt'), 'utf8').includes(hash);

/**
 * A script with the network also runs the repository's own code, such as a setup.py, so the consent
 * covers the repository's whole hash. It is asked for again when a variable gains a password.
 */
function networkReach(repo: Repo, name: string, script: string): Reach {
  const { root, file, hash, spec } = repo;
  const withPasswords = Object.entries(readNetworkSettings())
    .filter(([, value]) => value.includes('@'))
    .map(([variable]) => variable)
    .sort();
  const settings = withPasswords.length
    ? `the passwords in ${withPasswords.join(', ')}`
    : 'your proxy and package-index settings';
  const what = `${name} runs on the repository's files with ${settings}, and reaches the network and this machine's services`;
  const env = Object.entries(spec.env ?? {}).map(([variable, value]) => `${variable}=${value}`);
  const details = [...(name === 'setup' ? env : []), ...script.trimEnd().split('\n')];
  return createReach({ name, hash, withPasswords }, { root, file, what, details });
}

function imageReaches(repo: Repo): Reach[] {
  const { root, file, recipe, spec } = repo;
  if (recipe) {
    return isBundled(repo) ? [] : [networkReach(repo, 'the Dockerfile', recipe.dockerfile)];
  }
  const image = spec.image && 'name' in spec.image ? spec.image.name : undefined;
  if (!image || image === process.env.PARANOIA_BASE_IMAGE) return [];
  const what = `image.name takes ${image} from your Docker engine, which pulls it if need be`;
  return [createReach({ image }, { root, file, what })];
}

const programReaches = ({ root, file, spec }: Repo): Reach[] =>
  unfamiliarInstallations(spec.requires ?? []).map(({ name, folders }) => {
    const what = `requires shows agents ${folders.join(', ')}, for ${name}`;
    return createReach({ name, folders }, { root, file, what });
  });

/** Everything that a repository reaches when it is built and opened in one of these sandboxes. */
export function listRepoReaches(repo: Repo, kinds: readonly SandboxKind[] = sandboxKinds): Reach[] {
  const { setup } = repo.spec;
  return [
    ...listSourceReaches(repo),
    ...(kinds.includes('docker') ? imageReaches(repo) : []),
    ...(setup && !isBundled(repo) ? [networkReach(repo, 'setup', setup)] : []),
    ...(kinds.includes('bwrap') ? programReaches(repo) : []),
  ];
}
