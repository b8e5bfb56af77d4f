// Finds tasks and keeps them as base tasks, from which pairs can be started.
import { join } from 'node:path';
import type { Dataset } from '../../dataset/dataset.js';
import type { FoundTask } from '../../dataset/schemas/found-task.js';
import { toJson, writeAtomic } from '../../platform/atomic.js';
import { collectProblems } from '../../platform/errors.js';
import { findFreeName } from '../../platform/text.js';
import type { ExecutionOptions } from '../../sandbox/sandboxes.js';
import { baseTaskFolder, listBaseTaskIds, readBaseTask } from '../base-tasks.js';
import { openTaskContext } from './context.js';
import { findTasks, type TaskSearch } from './find-tasks.js';
import type { RepoTask } from './task.js';

export type StoredTask = Omit<RepoTask, 'files'> & { repo: string };

export interface FindTasksOptions extends ExecutionOptions, TaskSearch {
  /** Called once a task is stored. */
  onTask?: (task: StoredTask) => void;
}

/**
 * Finds tasks in a repository, 12 by default, and stores each as pairs/REPO/base-tasks/ID.json. A
 * stored task is never overwritten: a different task with the same id gets a numbered one.
 */
export async function storeRepoTasks(
  dataset: Dataset,
  repo: string,
  options: FindTasksOptions = {},
): Promise<StoredTask[]> {
  const context = await openTaskContext(dataset, repo, options);
  const tasks: StoredTask[] = [];
  for await (const { id: stem, files, ...task } of findTasks(context, {
    ...options,
    thorough: options.thorough ?? true,
    limit: options.limit ?? 12,
  })) {
    const texts = Object.fromEntries(files.map(({ path, content }) => [path, content.toString()]));
    const found: FoundTask = { format: 1, ...task, files: texts };
    const ids = listBaseTaskIds(dataset, repo);
    const isTaken = (id: string) =>
      ids.includes(id) &&
      collectProblems([], () => toJson(readBaseTask(dataset, repo, id))) !== toJson(found);
    const id = findFreeName(stem, isTaken);
    writeAtomic(join(dataset.root, 'pairs', repo, baseTaskFolder, `${id}.json`), toJson(found));
    tasks.push({ repo, id, ...task });
    options.onTask?.({ repo, id, ...task });
  }
  return tasks;
}
