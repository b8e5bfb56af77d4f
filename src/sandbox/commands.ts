import { MiB } from '../platform/text-file.js';
import { indent, tail } from '../platform/text.js';
import {
  cutoffMessages,
  SandboxError,
  type ExecOptions,
  type ExecResult,
  type Sandbox,
} from './sandbox.js';

/** Text as one shell word that means only itself. */
export const shellQuote = (text: string): string => `'${text.replaceAll("'", `'\\''`)}'`;

export const toExecLimits = (seconds: number, limits: { output_mb: number }): ExecOptions => ({
  seconds,
  maxBytes: limits.output_mb * MiB,
});

/** Runs a staged script with its two streams as one, in the order in which it wrote them. */
export function runStagedScript(sandbox: Sandbox, name: string, options: ExecOptions) {
  const path = `${sandbox.paths.staging}/${name}`;
  return sandbox.exec(['bash', '-c', 'exec bash "$0" 2>&1', path], options);
}

/** How a command that did not succeed ended, with the last of its output. */
export function describeFailure({ exitCode, ended, stdout, stderr }: ExecResult): string {
  const how = ended ? cutoffMessages[ended] : `exited with status ${exitCode ?? 'unknown'}`;
  const output = tail(stdout + stderr);
  return output ? `${how}:\n${indent(output)}` : how;
}

/** Runs one of the toolkit's own scripts, whose failure is the sandbox's. */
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

export const joinNul = (paths: string[]): string => paths.map((path) => `${path}\0`).join('');

export const splitNul = (text: string): string[] => text.split('\0').filter(Boolean);

/** Gathers a command's output until it exits, runs out of time or floods. */
export class Output {
  private readonly chunks = { stdout: [] as Buffer[], stderr: [] as Buffer[] };
  private room: number;
  private settled = false;
  private flood?: (reason: 'flood') => void;

  constructor(private readonly options: ExecOptions) {
    this.room = options.maxBytes;
  }

  /** Goes on taking output after the end, so that a background process does not block on it. */
  add(stream: 'stdout' | 'stderr', chunk: Buffer): void {
    if (this.settled || this.room < 0) return;
    const kept = chunk.subarray(0, this.room);
    if (this.options.onOutput) this.options.onOutput(stream, kept);
    else this.chunks[stream].push(kept);
    this.room -= chunk.length;
    if (this.room < 0) this.flood?.('flood');
  }

  async until(exit: Promise<number>): Promise<ExecResult> {
    let timer: NodeJS.Timeout | undefined;
    const cut = new Promise<'timeout' | 'flood'>((resolve) => {
      this.flood = resolve;
      const { seconds, stop } = this.options;
      timer = setTimeout(resolve, stop?.aborted ? 0 : seconds * 1000, 'timeout');
      stop?.addEventListener('abort', resolve.bind(null, 'timeout'));
    });
    try {
      const first = await Promise.race([cut, exit]);
      const end = this.room < 0 ? 'flood' : first;
      return {
        ...(typeof end === 'number'
          ? { exitCode: end, ended: null }
          : { exitCode: null, ended: end }),
        stdout: Buffer.concat(this.chunks.stdout).toString('utf8'),
        stderr: Buffer.concat(this.chunks.stderr).toString('utf8'),
      };
    } finally {
      this.settled = true;
      clearTimeout(timer);
    }
  }
}
