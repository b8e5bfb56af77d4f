// Counts what log files hold without storing anything, for a dry run of `paranoia mine import`.
import { setImmediate } from 'node:timers/promises';
import { errorCode, errorMessage } from '../../platform/errors.js';
import type { LogReader } from '../../trajectory/logs/reader.js';
import { listReaders, readSessions } from '../../trajectory/logs/readers.js';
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

/** The counts of a file from which nothing was read. */
export function describeUnreadFile({ path, problem }: FoundFile): SurveyedLog {
  const problems = problem ? [problem] : [];
  return { path, format: null, sessions: 0, prompts: 0, tool_calls: 0, problems };
}

/** Yields a file's sessions, and then returns its counts. An unreadable file is reported as a problem. */
export function* readAndCountSessions(found: FoundFile, customReaders?: readonly LogReader[]) {
  const file = describeUnreadFile(found);
  if (found.problem) return file;
  try {
    const sessions = readSessions(file.path, listReaders(customReaders));
    for (let next = sessions.next(); ; next = sessions.next()) {
      if (next.done) return { ...file, format: next.value.format, problems: next.value.problems };
      file.sessions++;
      for (const { source, calls } of next.value.steps) {
        file.prompts += Number(source === 'user');
        file.tool_calls += calls.length;
      }
      yield { ...next.value, path: file.path };
    }
  } catch (error) {
    // The file cannot be opened, or it is a single document that is too large for a string.
    if (!errorCode(error) && !(error instanceof RangeError)) throw error;
    return { ...file, problems: [`it cannot be read: ${errorMessage(error)}`] };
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
