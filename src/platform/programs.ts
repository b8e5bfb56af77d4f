import { spawn } from 'node:child_process';
import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, isAbsolute, join } from 'node:path';
import { EnvironmentError, errorCode } from './errors.js';
import { tail } from './text.js';

/** Where a program is on this machine's PATH. */
export function findProgram(name: string): string | undefined {
  const folders = (process.env.PATH ?? '').split(delimiter).filter((folder) => isAbsolute(folder));
  return folders
    .map((folder) => join(folder, name))
    .find((path) => {
      try {
        if (!statSync(path, { throwIfNoEntry: false })?.isFile()) return false;
        accessSync(path, constants.X_OK);
        return true;
      } catch {
        return false;
      }
    });
}

/** Runs a program on this machine and gives its stdout. It gets nothing of the user's settings. */
export function runProgram(argv: string[], stdin: Iterable<Buffer | string> = []): Promise<Buffer> {
  const [program = '', ...args] = argv;
  const env = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: '1', LC_ALL: 'C' };
  // Detached, so that Ctrl-C reaches this process alone and it can wind down in order.
  const child = spawn(program, args, { env, detached: true });
  const stdout: Buffer[] = [];
  let stderr = '';
  child.stdout.on('data', (chunk: Buffer) => stdout.push(chunk));
  child.stderr.on('data', (chunk: Buffer) => (stderr += chunk.toString()));
  child.stdin.on('error', () => undefined);
  for (const chunk of stdin) child.stdin.write(chunk);
  child.stdin.end();
  return new Promise((resolve, reject) => {
    child.on('error', (error) => {
      const missing = new EnvironmentError(`${program} is not installed`, 'Put it on the PATH.');
      reject(errorCode(error) === 'ENOENT' ? missing : error);
    });
    child.on('close', (code) => {
      if (code === 0) resolve(Buffer.concat(stdout));
      else reject(new Error(`${program} failed: ${tail(stderr, 5)}`));
    });
  });
}
