// Counts what log files hold without storing anything, for a dry run of `paranoia mine import`.
import { setImmediate } from 'node:timers/promises';
import { errorCode, errorMessage } from '../../platform/errors.js';
import type { LogReader } from '../../trajectory/logs/reader.js';
import { listReaders, readSessions, type FoundSession } from '../../trajectory/logs/readers.js';
import { listLogFiles, type FoundFile } from './log-files.js';

/** The counts of one file. Steps that it shares with a copy or a fork count in both files. */
export interface SurveyedLog {
  path: string;
  /** The format is null for a file that is not a log. */
  format: string | null;
  sessions: number;
  /** The prompts that people wrote, not counting text that a harness injected. */
  prompts: number;
  tool_calls: number;
  problems: string[];
}

interface SurveyOptions {
  /** Readers for further formats. They are tried before the built-in readers. */
  readers?: readonly LogReader[];
  signal?: AbortSignal;
  onFile?: (file: SurveyedLog, done: number) => void;
}

/** Yields a file's sessions, and then returns its counts. An unreadable file is reported as a problem. */
export function* readAndCountSessions(
  { path, problem }: FoundFile,
  customReaders?: readonly LogReader[],
): Generator<FoundSession, SurveyedLog> {
  const counts = { sessions: 0, prompts: 0, tool_calls: 0 };
  if (problem) return { path, format: null, ...counts, problems: [problem] };
  try {
    const sessions = readSessions(path, listReaders(customReaders));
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
    // The file cannot be opened, or it is a single document that is too large for a string.
    if (!errorCode(error) && !(error instanceof RangeError)) throw error;
    return {
      path,
      format: null,
      ...counts,
      problems: [`it cannot be read: ${errorMessage(error)}`],
    };
  }
}

function surveyFile(found: FoundFile, customReaders?: readonly LogReader[]): SurveyedLog {
  const sessions = readAndCountSessions(found, customReaders);
  for (let next = sessions.next(); ; next = sessions.next()) if (next.done) return next.value;
}

/** Reports which agent logs these files and folders hold. It stores and sends nothing. */
export async function surveyLogs(paths: readonly string[], options: SurveyOptions = {}) {
  const { readers, signal, onFile } = options;
  const files: SurveyedLog[] = [];
  for (const found of listLogFiles(paths)) {
    await setImmediate(undefined, { signal });
    const file = surveyFile(found, readers);
    files.push(file);
    onFile?.(file, files.length);
  }
  return { files };
}
