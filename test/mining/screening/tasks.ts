import { logFiles } from '../../../src/mining/log-files.js';
import { taskAt, taskStarts } from '../../../src/mining/segments/boundaries.js';
import { hashHistory } from '../../../src/trajectory/logs/reader.js';
import { readLog } from '../../../src/trajectory/logs/readers.js';

/** The tasks of a folder's logs, numbered within their file. What two files share counts once. */
export function tasksIn(folder) {
  const [tasks, seen] = [[], new Set()];
  for (const { path } of logFiles([folder])) {
    const file = path.slice(folder.length + 1);
    let number = 0;
    readLog(path, (session) => {
      const whole = hashHistory(session.steps).at(-1);
      const keys = session.steps.map(({ key }, at) => key ?? `${whole}:${at}`);
      const starts = taskStarts(session.steps);
      for (const [at, start] of starts.entries()) {
        const range = [start, starts[at + 1] ?? keys.length];
        const task = taskAt(session, range, (step) => !seen.has(keys[step]));
        number++;
        if (task.steps.some(({ next }) => !next)) tasks.push({ file, number, task });
      }
      for (const key of keys) seen.add(key);
    });
  }
  return tasks;
}
