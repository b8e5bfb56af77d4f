// The interface that every log reader implements, and the keys by which copies of a step are found.

import { createHash } from 'node:crypto';
import { asString, type Fields } from '../../platform/json-lines.js';
import type { Step } from '../trajectory.js';

/** An open log file, already decompressed. A reader may go through its records or lines once. */
export interface LogFile {
  path: string;
  /** The first JSON objects, by which to recognise the format. A file of prose has none. */
  head: Fields[];
  /** The start of the text, by which to recognise the format. */
  opening: string;
  /** Yields each JSON object, whether the file holds one on each line, an array, or only one. */
  records: () => Iterable<Fields>;
  /** Yields each line without its line ending. */
  lines: () => Iterable<string>;
  /** Counts a record that the reader leaves out. A reason is like `unknown record type "x"`. */
  skip: (reason: string) => void;
}

/** A step's source is `user` only if a person asked for something. Injected text is `system`. */
export interface LoggedStep extends Step {
  /** A key that is the same in every copy of this step, as when a session is forked or resumed. */
  key?: string;
  /** True for a prompt that was typed while the agent was working. */
  midTurn?: boolean;
}

/** One conversation in a log. */
export interface LoggedSession {
  /** The log's id for the session. Files with the same id are copies or parts of one session. */
  id?: string;
  cwd?: string;
  steps: LoggedStep[];
}

/** Recognises one format of agent log, and turns it into sessions. */
export interface LogReader {
  /** The name of the format, as imports and surveys report it. */
  format: string;
  canRead(log: Pick<LogFile, 'head' | 'opening'>): boolean;
  /** Yields the file's sessions. A record that makes no sense is skipped, and never throws. */
  read(log: LogFile): Iterable<LoggedSession>;
}

export function skipUnknownType(log: Pick<LogFile, 'skip'>, type: unknown): void {
  log.skip(`unknown record type "${asString(type) ?? ''}"`);
}

/** Yields the records that pass `isKnown`, and counts the others as skipped. */
export function* readKnownRecords(log: LogFile, isKnown: (record: Fields) => boolean) {
  for (const record of log.records()) {
    if (isKnown(record)) yield record;
    else skipUnknownType(log, record.type);
  }
}

export function hashText(text: string): string {
  return createHash('sha256').update(text).digest('base64url').slice(0, 22);
}

/**
 * Returns, for each step, a hash of the history up to that step. Outputs are left out, because an
 * early copy of a session may lack them.
 */
export function hashHistory(steps: LoggedStep[], seed = ''): string[] {
  let hash = seed;
  return steps.map(({ source, message, calls }) => {
    const callsJson = JSON.stringify(calls.map((call) => [call.id, call.tool, call.arguments]));
    hash = hashText(hash + source + message + callsJson);
    return hash;
  });
}

/**
 * Makes a session of steps that have no ids, with keys from `hashHistory`. Two runs of one task
 * open with the same prompts, so the keys of those prompts also depend on the agent's first step.
 */
export function toKeyedSession(steps: LoggedStep[], history: string[]): LoggedSession {
  const firstAgentStep = steps.findIndex(({ source }) => source === 'agent');
  const openingEnd = firstAgentStep < 0 ? steps.length - 1 : firstAgentStep;
  return {
    id: history[openingEnd],
    steps: steps.map((step, index) => ({
      ...step,
      key: `${history[Math.max(index, openingEnd)] ?? ''}:${index}`,
    })),
  };
}
