import type { SandboxKind } from '../dataset/vocabulary.js';
import type { Terminal } from './terminal.js';

export const exitStatus = {
  fine: 0,
  failed: 1,
  input: 2,
  environment: 3,
  interrupted: 130,
} as const;

export const hasTerminal = (): boolean =>
  [process.stdin, process.stdout].every(({ isTTY }) => isTTY) && process.env.TERM !== 'dumb';

/** What a command is given. It returns its exit status. */
export interface Invocation<Options = object> {
  args: string[];
  options: Options;
  /** The value of -C. */
  folder: string | undefined;
  terminal: Terminal;
  signal: AbortSignal;
}

export type Handler<Options = object> = (
  invocation: Invocation<Options>,
) => number | Promise<number>;

export interface ExecutionFlags {
  sandbox?: SandboxKind;
  jobs?: number;
  queue?: string;
}

/** The options that every stage which executes pairs takes. */
export const execution = ({ options, terminal, signal }: Invocation<ExecutionFlags>) => ({
  sandbox: options.sandbox,
  jobs: options.jobs,
  queue: options.queue,
  signal,
  onNotice: (message: string) => terminal.note(message.replace(/[^.]$/, '$&.')),
  onStep: (message: string) => terminal.progress(`${message}…`),
});
