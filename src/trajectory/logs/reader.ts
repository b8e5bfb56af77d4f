import { createHash } from 'node:crypto';
import { asString, type Fields } from '../../platform/json-lines.js';
import type { Step } from '../trajectory.js';

/** A log file, whatever its compression and layout. A reader passes over it once. */
export interface Log {
  path: string;
  /** Its first JSON objects, by which to recognise it. None for a file of prose. */
  head: Fields[];
  /** The start of its text, for the same. */
  opening: string;
  /** Each object on its lines, in its array, or alone in it. */
  records(): Iterable<Fields>;
  /** Without their CR or LF. */
  lines(): Iterable<string>;
  /** Counts one record that is left out, such as `unknown record type "x"`. */
  skip(reason: string): void;
}

/** Its source is `user` only if a person asked for something. What a harness injects is `system`. */
export interface LoggedStep extends Step {
  /** The same in each copy of this step that a fork or a replay makes in another file. */
  key?: string;
  /** A prompt that was typed while the agent was at work. */
  midTurn?: boolean;
}

export interface Session {
  /** The log's own id for it. Two files with one id are copies, or parts, of one session. */
  id?: string;
  cwd?: string;
  steps: LoggedStep[];
}

export interface LogReader {
  format: string;
  recognises(log: Pick<Log, 'head' | 'opening'>): boolean;
  /** Never throws for what a record holds. */
  read(log: Log): Iterable<Session>;
}

export const hashText = (text: string) =>
  createHash('sha256').update(text).digest('base64url').slice(0, 22);

/** For each step, a digest of the history up to it. Outputs are left out: an early copy lacks them. */
export function hashHistory(steps: LoggedStep[], seed = ''): string[] {
  let last = seed;
  return steps.map(({ source, message, calls }) => {
    const made = JSON.stringify(calls.map((call) => [call.id, call.tool, call.arguments]));
    return (last = hashText(last + source + message + made));
  });
}

/**
 * A session whose steps have no ids, keyed by its history. Two runs of one task open alike, so
 * whatever comes before the agent's first step is told apart by that step.
 */
export function toKeyedSession(steps: LoggedStep[], history: string[]): Session {
  const first = steps.findIndex(({ source }) => source === 'agent');
  const last = first < 0 ? steps.length - 1 : first;
  return {
    id: history[last],
    steps: steps.map((step, at) => ({
      ...step,
      key: `${history[Math.max(at, last)] ?? ''}:${at}`,
    })),
  };
}

/** The reason for skipping a record that a reader does not know. */
export const unknownType = (type: unknown) => `unknown record type "${asString(type) ?? ''}"`;
