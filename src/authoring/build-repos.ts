import type { Dataset } from '../dataset/dataset.js';
import { loadableRepos, loadRepo, repoNames } from '../dataset/repo.js';
import type { SandboxKind } from '../dataset/vocabulary.js';
import { EnvironmentError, InputError } from '../platform/errors.js';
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
