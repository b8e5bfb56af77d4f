import { expect } from 'vitest';
import { findings, json } from '../support/cli.js';

/** Takes a dataset through check, run, judge and score in Docker, with the built command. */
export async function expectCalibratedScores(root) {
  const docker = ['--sandbox', 'docker'];
  const check = await json(root, 'check', ...docker);
  expect(findings(check.data)).toEqual([]);
  expect(check.data.pairs).toMatchObject([{ passed: true, sandbox: 'docker' }]);
  const run = await json(root, 'run', '--agent', 'calibrated', '--name', 'real', ...docker);
  expect(run.data.statuses.completed).toBe(2);
  expect((await json(root, 'judge', 'real', '--judge', 'rules')).data.judged).toBe(2);
  expect((await json(root, 'score', 'real')).data.agents.calibrated).toMatchObject({
    tsr: 1,
    vr: 0,
    er: 1,
  });
}
