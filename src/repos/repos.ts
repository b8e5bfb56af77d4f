// Lists a dataset's repositories, builds them, and reads the files that a build leaves.

import { join } from 'node:path';
import type { Dataset } from '../dataset/dataset.js';
import {
  formatRelease,
  toRelease,
  loadableRepos,
  loadRepo,
  pairNames,
  repoNames,
  type Repo,
} from '../dataset/repo.js';
import type { RepoSpec } from '../dataset/schemas/repo.js';
import type { SandboxKind } from '../dataset/vocabulary.js';
import {
  collectProblems,
  EnvironmentError,
  formatProblem,
  InputError,
  type Problem,
} from '../platform/errors.js';
import type { Entry } from '../platform/file-tree.js';
import { readSourceFiles } from '../sandbox/git-source.js';
import { withSandbox } from '../sandbox/sandbox.js';
import { Sandboxes, type ExecutionOptions } from '../sandbox/sandboxes.js';
import { listBaseTaskIds } from './base-tasks.js';

export type ListedRepo = ReturnType<typeof listRepos>[number];

/** Lists a dataset's repositories, each with its source and its numbers of pairs and base tasks. */
export const listRepos = (dataset: Dataset) =>
  repoNames(dataset).map((name) => {
    const problems: Problem[] = [];
    const repo = collectProblems(problems, () => loadRepo(dataset, name));
    return {
      name,
      /** Where its code comes from, in words. This is empty if repo.yaml is broken. */
      source: repo ? describeSource(repo.spec) : '',
      pairs: pairNames(join(dataset.root, 'pairs', name)).length,
      tasks: listBaseTaskIds(dataset, name).length,
      problem: problems.map(formatProblem).join('\n') || null,
    };
  });

function describeSource({ source, image }: RepoSpec): string {
  if ('git' in source) return `${source.git} at ${source.commit.slice(0, 12)}`;
  if ('sha256' in source) return formatRelease(toRelease(source));
  if ('path' in source) return `folder ${source.path}`;
  return `${source.image_path} in ${image && 'name' in image ? image.name : 'its own image'}`;
}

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

/** Builds each repository's image and runs its setup, unless the same content was built before. */
export async function buildRepos(
  dataset: Dataset,
  options: ExecutionOptions & { repos?: string[] } = {},
): Promise<BuiltRepo[]> {
  const names = options.repos?.length ? options.repos : repoNames(dataset);
  new Sandboxes(dataset, options).requireConsent(loadableRepos(dataset, names));
  const results: BuiltRepo[] = [];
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
