import { setImmediate as breathe } from 'node:timers/promises';
import { errorCode, errorMessage } from '../../platform/errors.js';
import { readSessions, type FoundSession } from '../../trajectory/logs/readers.js';
import { listLogFiles, type FoundFile } from './log-files.js';

/** One file by itself: what a copy or a fork shares with another file counts in both. */
export interface SurveyedLog {
  path: string;
  /** Null for a file that is no log. */
  format: string | null;
  sessions: number;
  /** What people asked. Text that a harness injected is not among it. */
  prompts: number;
  tool_calls: number;
  problems: string[];
}

export interface SurveyOptions {
  signal?: AbortSignal;
  onFile?: (file: SurveyedLog, done: number) => void;
}

/** A file's sessions, and then its counts. A file that cannot be read costs only itself. */
export function* counted({ path, problem }: FoundFile): Generator<FoundSession, SurveyedLog> {
  const counts = { sessions: 0, prompts: 0, tool_calls: 0 };
  if (problem) return { path, format: null, ...counts, problems: [problem] };
  try {
    const sessions = readSessions(path);
    for (let next = sessions.next(); ; next = sessions.next()) {
      if (next.done)
        return { path, format: next.value.format, ...counts, problems: next.value.problems };
      counts.sessions++;
      for (const { source, calls } of next.value.steps) {
        counts.prompts += Number(source === 'user');
        counts.tool_calls += calls.length;
      }
      yield next.value;
    }
  } catch (error) {
    // It may not be opened, or it is one document that is too large for a string.
    if (!errorCode(error) && !(error instanceof RangeError)) throw error;
    return {
      path,
      format: null,
      ...counts,
      problems: [`it cannot be read: ${errorMessage(error)}`],
    };
  }
}

function survey(found: FoundFile): SurveyedLog {
  const sessions = counted(found);
  for (let next = sessions.next(); ; next = sessions.next()) if (next.done) return next.value;
}

/** Says what agent logs these files and folders hold. It stores and sends nothing. */
export async function surveyLogs(paths: readonly string[], { signal, onFile }: SurveyOptions = {}) {
  const files: SurveyedLog[] = [];
  for (const found of listLogFiles(paths)) {
    await breathe(undefined, { signal });
    const file = survey(found);
    files.push(file);
    onFile?.(file, files.length);
  }
  return { files };
}
