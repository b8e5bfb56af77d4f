import { listLogFiles } from '../../../src/mining/importing/log-files.js';
import { findSegmentStarts, sliceSegment } from '../../../src/mining/segments.js';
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
        const range = [start, starts[at + 1] ?? keys.length];
        const task = sliceSegment(session, range, (step) => !seen.has(keys[step]));
        number++;
        if (task.steps.some(({ next }) => !next)) tasks.push({ file, number, task });
      }
      for (const key of keys) seen.add(key);
    });
  }
  return tasks;
}
