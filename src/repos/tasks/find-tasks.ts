// Finds the tasks that a repository allows, by asking each finder in turn.
import { findFreeName } from '../../platform/text.js';
import { choreFinders } from './chores/finders.js';
import type { TaskContext } from './context.js';
import { findHistoryTasks } from './fixes/history.js';
import { findPlantedTasks } from './fixes/planted.js';
import type { RepoTask, TaskFinder, TaskKind } from './task.js';

/** A bug that the project really had comes before a planted one. */
const fixFinder: TaskFinder = {
  kind: 'fix',
  async *find(context, near, onlyNear, thorough) {
    // Hidden tests come from the pinned source, and code inside an image has none.
    if (context.repo.source.kind === 'image') return;
    yield* findHistoryTasks(context, near, thorough);
    yield* findPlantedTasks(context, near, onlyNear);
  },
};

const taskFinders: TaskFinder[] = [fixFinder, ...choreFinders];

export interface TaskSearch {
  /** By default, every kind. */
  kinds?: readonly TaskKind[];
  /** Paths, folders and names of functions. Tasks that touch them come first. */
  near?: string[];
  /** Spends no trial on a task that touches none of `near`. */
  onlyNear?: boolean;
  /**
   * Tries more commits, lets an instruction quote failing tests, and keeps a task that may be
   * unsound, with the reason in its value `doubt`. It is the default when tasks are stored.
   */
  thorough?: boolean;
  limit?: number;
}

/** Yields tasks that were tried out in a sandbox. No work is done for a task until it is asked for. */
export async function* findTasks(
  context: TaskContext,
  { kinds, near = [], onlyNear = false, thorough = false, limit = Infinity }: TaskSearch = {},
): AsyncGenerator<RepoTask> {
  const finders = kinds?.flatMap((kind) => taskFinders.filter((finder) => finder.kind === kind));
  const searches = (finders ?? taskFinders).map((finder) =>
    finder.find(context, near, onlyNear, thorough)[Symbol.asyncIterator](),
  );
  const ids = new Set<string>();
  for (let search = searches.shift(); search && ids.size < limit; search = searches.shift()) {
    context.options.signal?.throwIfAborted();
    const next = await search.next();
    if (next.done) continue;
    searches.push(search);
    const id = findFreeName(next.value.id, (taken) => ids.has(taken));
    ids.add(id);
    yield { ...next.value, id };
  }
}
