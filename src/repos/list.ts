import { join } from 'node:path';
import type { Dataset } from '../dataset/dataset.js';
import { loadRepo, pairNames, repoNames } from '../dataset/repo.js';
import type { RepoSpec } from '../dataset/schemas/repo.js';
import { collectProblems, formatProblem, type Problem } from '../platform/errors.js';
import { baseTaskIds } from './base-tasks.js';

export interface ListedRepo {
  name: string;
  /** Where its code comes from, in words. Empty if repo.yaml is broken. */
  source: string;
  pairs: number;
  tasks: number;
  problem: string | null;
}

function describe({ source, image }: RepoSpec): string {
  if ('git' in source) return `${source.git} at ${source.commit.slice(0, 12)}`;
  if ('path' in source) return `folder ${source.path}`;
  return `${source.image_path} in ${image && 'name' in image ? image.name : 'its own image'}`;
}

export const listRepos = (dataset: Dataset): ListedRepo[] =>
  repoNames(dataset).map((name) => {
    const problems: Problem[] = [];
    return {
      name,
      source: collectProblems(problems, () => describe(loadRepo(dataset, name).spec)) ?? '',
      pairs: pairNames(join(dataset.root, 'pairs', name)).length,
      tasks: baseTaskIds(dataset, name).length,
      problem: problems.map(formatProblem).join('\n') || null,
    };
  });
