// The registry of sandbox backends. A built-in backend is a folder beside this file and a line in
// `builtInSandboxes`. A library user passes further ones as `sandboxBackends`.
import { isTrusted, type Reach } from '../dataset/consent.js';
import type { Repo } from '../dataset/repo.js';
import { defaultLimits } from '../dataset/schemas/config.js';
import { sandboxNamePattern, type SandboxKind } from '../dataset/vocabulary.js';
import { didYouMean, InputError } from '../platform/errors.js';
import { bwrapBackend } from './bwrap/backend.js';
import { dockerBackend } from './docker/backend.js';
import { hostBackend } from './host/backend.js';
import { listSetupReaches, listSourceReaches } from './reaches.js';
import type { SandboxBackend } from './sandbox.js';

/** Lists the sandbox backends that come with Paranoia: docker, bwrap and host. */
export const builtInSandboxes: readonly SandboxBackend[] = [
  dockerBackend,
  bwrapBackend,
  hostBackend,
];

export interface BackendOptions {
  /** One backend's name, or several to try in order. The default is docker, and then bwrap. */
  sandbox?: SandboxKind | SandboxKind[];
  /** Backends of your own. Each is used only when `sandbox` or an episode's record names it. */
  sandboxBackends?: readonly SandboxBackend[];
}

/** Returns the backends to try, in order. A backend that does not isolate is never a default. */
export function chooseBackends(options: BackendOptions): SandboxBackend[] {
  if (options.sandbox === undefined) return builtInSandboxes.filter(({ isolates }) => isolates);
  return [options.sandbox].flat().map((name) => findBackend(name, options));
}

export function findBackend(name: SandboxKind, options: BackendOptions): SandboxBackend {
  const backends = [...builtInSandboxes, ...(options.sandboxBackends ?? [])];
  const [backend, namesake] = backends.filter((each) => each.name === name);
  if (!backend) {
    const names = backends.map((each) => each.name);
    const wayOut = `Choose one of ${names.join(', ')}. A library user passes others as sandboxBackends.`;
    const message = `there is no sandbox named "${name}"`;
    throw new InputError({ message, hint: didYouMean(name, names, wayOut) });
  }
  // Records store only the name, so it must say which backend ran.
  if (namesake) {
    const message = `two sandbox backends are named "${name}"`;
    throw new InputError({ message, hint: 'Give your backend a name of its own.' });
  }
  if (!sandboxNamePattern.test(name)) {
    const hint = 'Use lowercase letters, digits and dashes, and begin with a letter.';
    throw new InputError({ message: `"${name}" cannot name a sandbox backend`, hint });
  }
  return backend;
}

/** Describes a backend that works on this machine, and otherwise throws an EnvironmentError. */
export const probeBackend = (backend: SandboxBackend): Promise<string> =>
  backend.create({ limits: defaultLimits, hidden: [] }).probe();

/** Lists all that a repository reaches when it is built and opened in any of these backends. */
export function listRepoReaches(repo: Repo, backends = builtInSandboxes): Reach[] {
  return [
    ...listSourceReaches(repo),
    ...backends.flatMap((backend) => backend.listReaches?.(repo) ?? []),
    ...listSetupReaches(repo),
  ];
}

/** Lists the backends that may serve a repository. Consent for one of them says nothing of another. */
export const listTrustedBackends = (repo: Repo): SandboxBackend[] =>
  builtInSandboxes.filter((backend) => (backend.listReaches?.(repo) ?? []).every(isTrusted));
