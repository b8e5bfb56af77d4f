import { spawn } from 'node:child_process';
import { bundled } from '../../src/platform/locations.js';
import { modelEnv } from './model-server.js';

/** Starts the built command. `done` gives its status and output. */
export function start(
  args,
  { cwd = process.env.TMPDIR, env = {}, through = [], home = bundled() } = {},
) {
  // --no-opt saves CPU, since a short command ends before optimised code would make up its cost.
  const [program, ...rest] = [
    ...through,
    process.execPath,
    '--no-opt',
    `${home}/dist/paranoia.cjs`,
    ...args,
  ];
  const child = spawn(program, rest, {
    cwd,
    // Extra certificates slow each start of Node, and no test of a command needs them.
    env: { ...process.env, NODE_EXTRA_CA_CERTS: undefined, ...env },
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const output = { stdout: '', stderr: '' };
  child.stdout.setEncoding('utf8').on('data', (text) => (output.stdout += text));
  child.stderr.setEncoding('utf8').on('data', (text) => (output.stderr += text));
  const done = new Promise((resolve) =>
    child.on('close', (status) => resolve({ status, ...output })),
  );
  return { child, output, done };
}

export const paranoia = (args, options) => start(args, options).done;

/** Runs a command in a dataset with --json, and parses its stdout. */
export async function json(root, ...args) {
  const result = await paranoia(['-C', root, ...args, '--json']);
  return { ...result, data: JSON.parse(result.stdout) };
}

/** Runs agents with the dummy key, as the run "r". */
export async function runAgents(root, sandbox, ...args) {
  const all = [
    '-C',
    root,
    'run',
    '--name',
    'r',
    '--sandbox',
    sandbox,
    '--json',
    '--agent',
    ...args,
  ];
  const result = await paranoia(all, { env: modelEnv });
  return { ...result, data: JSON.parse(result.stdout) };
}

/** Lists the checks in a report that did not pass, each with its pair. */
export const findings = ({ pairs }) =>
  pairs.flatMap(({ id, checks }) =>
    checks
      .filter(({ status }) => status !== 'pass' && status !== 'untested')
      .map((check) => ({ pair: id, ...check })),
  );
