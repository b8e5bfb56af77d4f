// What the `taskdesk` command and a desk say to each other. A player can read all of it, so neither
// these messages nor this file's importers may use a word that hints at the experiment.

/** The socket lies beside the desk's copy of the command. */
export const socketName = 'socket';

/** This file lists the desk's tools, so that a client can offer them while the desk is closed. */
export const toolsFile = 'tools.json';

/** A tool that a desk offers. `parameters` is a JSON Schema. */
export interface DeskTool {
  name: string;
  description: string;
  parameters: object;
}

/** A name has one open task at a time, so the name says which task a request is about. */
export type DeskRequest =
  | { action: 'tools' }
  | { action: 'next'; name: string }
  /** Like `next`, but it never takes a new task. It also says that the sender is still there. */
  | { action: 'show'; name: string }
  | { action: 'call'; name: string; tool: string; input: unknown }
  /** Stops the calls that were sent so far. They still answer, with the output that they have. */
  | { action: 'stop'; name: string }
  | { action: 'reply'; name: string; text: string }
  | { action: 'leave'; name: string };

export interface DeskAnswer {
  text: string;
  /** True when the request was refused, or a tool could not do what was asked. */
  isError?: boolean;
  /** The status of a command. It is 124 for one that was stopped. */
  exitCode?: number;
  /** The folder in which the next command will run. */
  cwd?: string;
  /** Whether the sender still has a task to work on. */
  hasTask?: boolean;
  tools?: DeskTool[];
}
