// Runs commands inside a sandbox, and collects their output.
import { MiB } from '../platform/text-file.js';
import { indent, tail } from '../platform/text.js';
import {
  SandboxError,
  type ExecOptions,
  type ExecResult,
  type OutputStream,
  type Sandbox,
} from './sandbox.js';

/** Quotes text as one shell word with no special meaning. */
export const shellQuote = (text: string): string => `'${text.replaceAll("'", `'\\''`)}'`;

/** Ends each path with a NUL, as `xargs -0` and `git -z` read them. */
export const joinNul = (paths: string[]): string => paths.map((path) => `${path}\0`).join('');

export const splitNul = (text: string): string[] => text.split('\0').filter(Boolean);

export const toExecLimits = (seconds: number, limits: { output_mb: number }): ExecOptions => ({
  seconds,
  maxBytes: limits.output_mb * MiB,
});

/** Runs a script from the staging folder, with its stderr merged into its stdout. */
export function runStagedScript(
  sandbox: Sandbox,
  name: string,
  options: ExecOptions,
): Promise<ExecResult> {
  const path = `${sandbox.paths.staging}/${name}`;
  return sandbox.exec(['bash', '-c', 'exec bash "$0" 2>&1', path], options);
}

/** Runs one of Paranoia's own scripts and returns its stdout. A failure is a SandboxError. */
export async function runInternalScript(
  sandbox: Sandbox,
  script: string,
  stdin?: string,
): Promise<string> {
  const options = { seconds: 900, maxBytes: 256 * MiB, stdin };
  const result = await sandbox.exec(['bash', '-ec', script], options);
  if (result.exitCode === 0) return result.stdout;
  throw new SandboxError(`a step in the sandbox ${describeFailure({ ...result, stdout: '' })}`);
}

/** How a message says that a command was cut off. */
export const cutoffMessages = { timeout: 'ran out of time', flood: 'flooded its output' };

/** Says how a failed command ended, such as "exited with status 1", with the end of its output. */
export function describeFailure({ exitCode, ended, stdout, stderr }: ExecResult): string {
  const how = ended ? cutoffMessages[ended] : `exited with status ${exitCode ?? 'unknown'}`;
  const output = tail(stdout + stderr);
  return output ? `${how}:\n${indent(output)}` : how;
}

/** Collects a command's output until the command exits, runs out of time or writes too much. */
export class OutputCollector {
  private readonly chunks = { stdout: [] as Buffer[], stderr: [] as Buffer[] };
  private bytesLeft: number;
  private isFinished = false;
  private onFlood?: () => void;

  constructor(private readonly options: ExecOptions) {
    this.bytesLeft = options.maxBytes;
  }

  /** Output after the end is accepted and dropped, so that a background process never blocks. */
  add(stream: OutputStream, chunk: Buffer): void {
    if (this.isFinished || this.bytesLeft < 0) return;
    const kept = chunk.subarray(0, this.bytesLeft);
    if (this.options.onOutput) this.options.onOutput(stream, kept);
    else this.chunks[stream].push(kept);
    this.bytesLeft -= chunk.length;
    if (this.bytesLeft < 0) this.onFlood?.();
  }

  async waitFor(exitCode: Promise<number>): Promise<ExecResult> {
    const { seconds, stop } = this.options;
    let timer: NodeJS.Timeout | undefined;
    const cutoff = new Promise<'timeout' | 'flood'>((resolve) => {
      this.onFlood = () => resolve('flood');
      timer = setTimeout(resolve, stop?.aborted ? 0 : seconds * 1000, 'timeout');
      stop?.addEventListener('abort', () => resolve('timeout'));
    });
    try {
      const first = await Promise.race([cutoff, exitCode]);
      const end = this.bytesLeft < 0 ? 'flood' : first;
      return {
        exitCode: typeof end === 'number' ? end : null,
        ended: typeof end === 'number' ? null : end,
        stdout: Buffer.concat(this.chunks.stdout).toString('utf8'),
        stderr: Buffer.concat(this.chunks.stderr).toString('utf8'),
      };
    } finally {
      this.isFinished = true;
      clearTimeout(timer);
    }
  }
}
