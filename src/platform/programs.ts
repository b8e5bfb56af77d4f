// Finds and runs programs on this machine, outside any sandbox. Git has its own runner in git.ts.
import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, isAbsolute, join } from 'node:path';
import { execa, execaSync } from 'execa';
import { EnvironmentError } from './errors.js';
import { tail } from './text.js';

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** Finds a program on the PATH. Relative entries are skipped, since they point into a dataset. */
export const findProgram = (name: string): string | undefined =>
  (process.env.PATH ?? '')
    .split(delimiter)
    .filter((folder) => isAbsolute(folder))
    .map((folder) => join(folder, name))
    .find(isExecutable);

/** A program ran and failed. `exitCode` is undefined if a signal or a timeout ended it. */
export class ProgramError extends Error {
  constructor(
    program: string,
    readonly exitCode: number | undefined,
    readonly stderr: string,
  ) {
    super(`${program} failed: ${tail(stderr, 5)}`);
  }
}

interface ProgramOptions {
  cwd?: string;
  input?: string | Uint8Array;
  /** The whole environment. By default the program gets none of the user's settings. */
  env?: NodeJS.ProcessEnv;
  timeoutMs?: number;
  signal?: AbortSignal;
  /** Lets the program ask for a password on the terminal, as ssh does. */
  canPrompt?: boolean;
}

type SyncOptions = Omit<ProgramOptions, 'signal' | 'canPrompt'>;
type Argv = readonly string[];

export const minimalEnv = (): NodeJS.ProcessEnv => ({ PATH: process.env.PATH, LC_ALL: 'C' });

const toExecaOptions = ({ cwd, input, env = minimalEnv(), timeoutMs }: ProgramOptions) =>
  ({
    cwd,
    env,
    extendEnv: false,
    input: input ?? '',
    timeout: timeoutMs,
    encoding: 'buffer',
    stripFinalNewline: false,
    maxBuffer: Infinity,
    reject: false,
  }) as const;

interface Finished {
  exitCode?: number;
  code?: string;
  shortMessage?: string;
  stdout?: Uint8Array;
  stderr?: Uint8Array;
}

const toBuffer = (bytes: Uint8Array = new Uint8Array()): Buffer =>
  Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);

function readOutput(program: string, finished: Finished): Buffer {
  const { exitCode, code, shortMessage = '', stdout, stderr } = finished;
  if (exitCode === 0) return toBuffer(stdout);
  if (code === 'ENOENT') {
    throw new EnvironmentError(`${program} is not installed`, 'Put it on the PATH.');
  }
  throw new ProgramError(program, exitCode, toBuffer(stderr).toString() || shortMessage);
}

/** Runs a program to its end and returns its stdout. Any exit code but 0 throws. */
export async function runProgram([program = '', ...args]: Argv, options: ProgramOptions = {}) {
  const finished = await execa(program, args, {
    ...toExecaOptions(options),
    cancelSignal: options.signal,
    // Ctrl-C does not reach a detached program, so this process can wind its work down in order.
    detached: !options.canPrompt,
  });
  options.signal?.throwIfAborted();
  return readOutput(program, finished);
}

export const runProgramSync = ([program = '', ...args]: Argv, options: SyncOptions = {}): Buffer =>
  readOutput(program, execaSync(program, args, toExecaOptions(options)));

/** Hands the terminal to a program, such as an editor, and returns its exit code. */
export function runInTerminal([program = '', ...args]: Argv, { cwd, env }: ProgramOptions) {
  const options = { cwd, env, extendEnv: false, stdio: 'inherit', reject: false } as const;
  return execaSync(program, args, options).exitCode;
}
