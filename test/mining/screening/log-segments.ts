import { listLogFiles } from '../../../src/mining/importing/log-files.js';
import { findSegmentStarts, listContext } from '../../../src/mining/segments.js';
import { hashHistory } from '../../../src/trajectory/logs/reader.js';
import { readLog } from '../../../src/trajectory/logs/readers.js';

/** The tasks of a folder's logs, numbered within their file. What two files share counts once. */
export function readSegmentsFromLogs(folder) {
  const [tasks, seen] = [[], new Set()];
  for (const { path } of listLogFiles([folder])) {
    const file = path.slice(folder.length + 1);
    let number = 0;
    readLog(path, (session) => {
      const whole = hashHistory(session.steps).at(-1);
      const keys = session.steps.map(({ key }, at) => key ?? `${whole}:${at}`);
      const starts = findSegmentStarts(session.steps);
      for (const [at, start] of starts.entries()) {
        const end = starts[at + 1] ?? keys.length;
        const own = session.steps.slice(start, end).filter((_, n) => !seen.has(keys[start + n]));
        const next = session.steps.slice(end, end + 1).map((step) => ({ ...step, next: true }));
        const context = listContext(session.steps, start);
        const task = { cwd: session.cwd, context, steps: [...own, ...next] };
        number++;
        if (task.steps.some(({ next }) => !next)) tasks.push({ file, number, task });
      }
      for (const key of keys) seen.add(key);
    });
  }
  return tasks;
}
