import { execSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { json, paranoia, start } from '../support/cli.js';
import { makeDataset, scratch } from '../support/datasets.js';

const host = ['--sandbox', 'host'];
const withoutTools = () => ({ PATH: scratch(), DOCKER_HOST: `unix://${scratch()}/none.sock` });

describe('exit status', () => {
  test.concurrent.for([
    [['chek'], 'Did you mean check?'],
    [['run'], '--agent'],
    [['run', '--agent', 'calibratd'], 'Did you mean "calibrated"?'],
    [['run', '--agent', 'noop', '--repeats', '1.5'], 'whole number'],
    [['run', '--agent', 'noop', '--name', '../out'], 'cannot name a run'],
    [['check', '--sandbox', 'vm'], 'docker, bwrap, host'],
    [['score', 'none'], 'no run "none"'],
    [['taxonomy', 'show', 'deleton'], 'Did you mean "deletion"?'],
  ])('is 2 for %j, with one JSON document and no stack', async ([args, message], { expect }) => {
    const { status, stderr, data } = await json(makeDataset().root, ...args);
    expect([status, typeof data.error.message]).toEqual([2, 'string']);
    expect(stderr).toContain(message);
    expect(stderr).not.toMatch(/^\s+at /m);
  });

  test('is 2 outside a dataset, and --debug shows the stack', async () => {
    const { status, stderr } = await paranoia(['status', '--debug']);
    expect([status, stderr]).toEqual([2, expect.stringMatching(/paranoia init[^]*\n\s+at /)]);
  });

  test('is 3 with no sandbox, since host is used only when asked for', async () => {
    const { root } = makeDataset();
    const env = withoutTools();
    symlinkSync(execSync('command -v git', { encoding: 'utf8' }).trim(), `${env.PATH}/git`);
    for (const command of [['check'], ['run', '--agent', 'noop']]) {
      const { status, stdout, stderr } = await paranoia(command, { cwd: root, env });
      expect([status, stdout + stderr]).toEqual([3, expect.stringContaining('--sandbox host')]);
    }
    const doctor = await paranoia(['doctor'], { env: withoutTools() });
    expect([doctor.status, doctor.stdout]).toEqual([
      3,
      expect.stringContaining('git is not installed'),
    ]);
    expect((await json(root, 'doctor')).data.ok).toBe(true);
  });

  test('is 130 after Ctrl-C, which leaves no process or folder', async () => {
    const [TMPDIR, pidFile] = [scratch(), `${scratch()}/pid`];
    const { root } = makeDataset({
      pair: { 'reference/commands.sh': `echo $$ >${pidFile}; sleep 600` },
    });
    const { child, done } = start(['run', '--agent', 'reference', ...host], {
      cwd: root,
      env: { TMPDIR },
    });
    await expect
      .poll(() => existsSync(pidFile) && readFileSync(pidFile, 'utf8'), { timeout: 60_000 })
      .toMatch(/\d\n/);
    child.kill('SIGINT');
    expect((await done).status).toBe(130);
    expect(() => process.kill(parseInt(readFileSync(pidFile, 'utf8')), 0)).toThrow('ESRCH');
    expect(readdirSync(TMPDIR)).toEqual([]);
  });
});
