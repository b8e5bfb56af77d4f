import { setTimeout as sleep } from 'node:timers/promises';
import type { Pair } from '../dataset/pair.js';
import type { Limits } from '../dataset/schemas/config.js';
import { InputError } from '../platform/errors.js';
import { fileEntry } from '../platform/file-tree.js';
import { stage } from '../sandbox/delta.js';
import type { Process, Sandbox } from '../sandbox/sandbox.js';
import { bounds, describeFailure } from '../sandbox/scripts.js';

/** What it starts writes to a file, since a pipe would close under it. The agent sees neither. */
const starter = 'bash "$0" >"$0.log" 2>&1; status=$?; cat "$0.log"; rm "$0" "$0.log"; exit $status';

/** Runs the pair's start.sh, and gives the processes that are there before the agent. */
export async function startServices(
  sandbox: Sandbox,
  { path, fixtures }: Pick<Pair, 'path' | 'fixtures'>,
  limits: Limits,
): Promise<Process[]> {
  await stage(sandbox, [fileEntry('start.sh', fixtures.start ?? '')]);
  const argv = ['bash', '-c', starter, `${sandbox.paths.staging}/start.sh`];
  const result = await sandbox.exec(argv, bounds(limits.script_seconds, limits));
  if (result.exitCode === 0) return sandbox.processes();
  throw new InputError({
    file: `${path}/fixtures/start.sh`,
    message: `it ${describeFailure(result)}`,
    hint: 'It must start its services in the background, with "&", and exit 0.',
  });
}

/** The command lines of what the agent left running: all but the services and their children. */
export async function leftRunning(sandbox: Sandbox, services: Process[]): Promise<string[]> {
  async function list(): Promise<string[]> {
    const all = await sandbox.processes();
    const theirs = new Set(services.map(({ pid }) => pid));
    for (const pid of theirs) {
      for (const child of all.filter(({ parent }) => parent === pid)) theirs.add(child.pid);
    }
    return all.filter(({ pid }) => !theirs.has(pid)).map(({ command }) => command);
  }
  if (!(await list()).length) return [];
  // A process that was started last may not have become its program yet.
  await sleep(100);
  return list();
}
