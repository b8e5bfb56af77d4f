import type { Fields } from '../../platform/json-lines.js';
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
