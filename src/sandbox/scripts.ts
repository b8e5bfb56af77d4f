import { MiB } from '../platform/text-file.js';
import { indent, tail } from '../platform/text.js';
import {
  endings,
  SandboxError,
  type ExecOptions,
  type Execution,
  type Sandbox,
} from './sandbox.js';

/** Text as one shell word that means only itself. */
export const quote = (text: string): string => `'${text.replaceAll("'", `'\\''`)}'`;

export const bounds = (seconds: number, limits: { output_mb: number }): ExecOptions => ({
  seconds,
  maxBytes: limits.output_mb * MiB,
});

/** Runs a staged script with its two streams as one, in the order in which it wrote them. */
export function runStaged(sandbox: Sandbox, name: string, options: ExecOptions) {
  const path = `${sandbox.paths.staging}/${name}`;
  return sandbox.exec(['bash', '-c', 'exec bash "$0" 2>&1', path], options);
}

/** How a command that did not succeed ended, with the last of its output. */
export function describeFailure({ exitCode, ended, stdout, stderr }: Execution): string {
  const how = ended ? endings[ended] : `exited with status ${exitCode ?? 'unknown'}`;
  const output = tail(stdout + stderr);
  return output ? `${how}:\n${indent(output)}` : how;
}

/** Runs one of the toolkit's own scripts, whose failure is the sandbox's. */
export async function runOwn(sandbox: Sandbox, script: string, stdin?: string): Promise<string> {
  const options = { seconds: 900, maxBytes: 256 * MiB, stdin };
  const result = await sandbox.exec(['bash', '-ec', script], options);
  if (result.exitCode === 0) return result.stdout;
  throw new SandboxError(`a step in the sandbox ${describeFailure({ ...result, stdout: '' })}`);
}

export const joinNul = (paths: string[]): string => paths.map((path) => `${path}\0`).join('');

export const splitNul = (text: string): string[] => text.split('\0').filter(Boolean);
