import type { Dataset } from '../dataset/dataset.js';
import { loadableRepos, loadRepo, repoNames, type Repo } from '../dataset/repo.js';
import type { SandboxKind } from '../dataset/vocabulary.js';
import { EnvironmentError, InputError } from '../platform/errors.js';
import type { Entry } from '../platform/file-tree.js';
import { readSourceFiles } from '../sandbox/git-source.js';
import { withSandbox } from '../sandbox/sandbox.js';
import { Sandboxes, type ExecutionOptions } from '../sandbox/sandboxes.js';

export type BuiltRepo =
  | {
      name: string;
      built: true;
      sandbox: SandboxKind;
      key: string;
      image: string | null;
      cached: boolean;
    }
  | { name: string; built: false; cause: 'input' | 'environment'; message: string };

/** Builds each repository's image and runs its setup, unless that content is built already. */
export async function buildRepos(
  dataset: Dataset,
  options: ExecutionOptions & { repos?: string[] } = {},
): Promise<BuiltRepo[]> {
  const results: BuiltRepo[] = [];
  const names = options.repos?.length ? options.repos : repoNames(dataset);
  new Sandboxes(dataset, options).requireConsent(loadableRepos(dataset, names));
  for (const name of names) {
    try {
      const base = await new Sandboxes(dataset, options).base(loadRepo(dataset, name));
      const { kind: sandbox, key, image = null, cached } = base;
      results.push({ name, built: true, sandbox, key, image, cached });
    } catch (error) {
      if (!(error instanceof InputError || error instanceof EnvironmentError)) throw error;
      const cause = error instanceof InputError ? 'input' : 'environment';
      results.push({ name, built: false, cause, message: error.message });
    }
  }
  return results;
}

/** A repository's tracked files before any fixture. Only an image or a setup needs a sandbox. */
export async function readBaseFiles(repo: Repo, sandboxes: Sandboxes): Promise<Entry[]> {
  if (repo.source.kind !== 'image' && !repo.spec.setup)
    return readSourceFiles(repo, sandboxes.options);
  const base = await sandboxes.base(repo);
  return withSandbox(base, sandboxes.options.signal, (sandbox) => sandbox.read(base.tracked));
}
