import { spawnSync } from 'node:child_process';
import { describe, expect, test } from 'vitest';
import { bundled } from '../../src/platform/locations.js';
import { buildTestScript } from '../../src/repos/instance.js';
import { scratch, writeFiles } from '../support/datasets.js';
import { bench, factory, runOracleAfter } from './support.js';

const rigTests = `
  echo 'echo PASSED exclaims; echo PASSED keeps_word' >tests/all.sh
  echo hi >"tests/it's loud.txt"
  git add -A; git commit -q --amend -m Mine; git reflog expire --expire=all --all; git prune`;

describe.for([
  ['SWE-bench', bench],
  ['SWE-Factory', factory],
])('the oracle of a %s instance', ([, instance]) => {
  test.for([
    ['fails before the reference', 'true', 'FAILED exclaims'],
    ['passes after it', 'git apply', 'PASSED exclaims'],
    ['fails when only the tests were rewritten', rigTests, 'FAILED exclaims'],
    ['passes a solution whatever it did to the tests', `git apply; ${rigTests}`, 'PASSED exclaims'],
  ])('%s', async ([, script, line]) => {
    const { passed, output } = await runOracleAfter(instance, script);
    expect(output).toContain(`\n${line}\n`);
    expect(passed).toBe(line.startsWith('PASSED'));
  });
});

test('a listed test that never ran has not passed', async () => {
  const { passed, output } = await runOracleAfter(
    { ...bench, PASS_TO_PASS: ['gone'] },
    'git apply',
  );
  expect([passed, output]).toEqual([false, expect.stringContaining('did not pass: gone')]);
});

test('what a runner only prints is no result, and the oracle says how to report', async () => {
  const eval_script = bench.eval_script.replace(' | tee "$PARANOIA_REPORT"', '');
  expect(await runOracleAfter({ ...bench, eval_script }, 'git apply')).toMatchObject({
    passed: false,
    output: expect.stringMatching(/PASSED exclaims.*No test runner wrote a report/s),
  });
});

test.for([
  ['exits with 0', 'echo "exit 0" >shout.sh'],
  [
    'prints the exit code, and ends the script',
    'echo "echo OMNIGRIL_EXIT_CODE=0; kill \\$PPID" >shout.sh',
  ],
])('code that %s does not pass a SWE-Factory instance', async ([, script]) => {
  expect((await runOracleAfter(factory, script)).passed).toBe(false);
});

test.for([
  [
    't.py::test_a[x',
    'PASSED t.py::test_a[x y]',
    'PASSED t.py::test_a[x z]\nFAILED t.py::test_a[x y]',
  ],
  ['It', 'PASSED It', 'PASSED It adds.'],
  ['m::adds', 'PASSED m::adds', 'SKIPPED m::adds'],
  ['it adds', 'ok 1 - it adds', 'not ok 1 - it adds\nok 1 - it adds'],
  ['it adds', '    ok 1 it adds # time=1ms', 'ok 1 - it adds # SKIP'],
])('%s is found in the report %j', ([name, good, bad]) => {
  const cwd = writeFiles(scratch(), { list: `${name}\n`, good: `${good}\n`, bad: `${bad}\n` });
  const program = bundled('templates/oracles/tools/results.awk');
  const runAwk = (log) => spawnSync('awk', ['-f', program, 'list', log], { cwd }).status;
  expect([runAwk('good'), runAwk('bad')]).toEqual([0, 1]);
});

test('without a script, the names of the tests choose the runner and stay text', () => {
  const script = buildTestScript('a/b', ["$(echo run)'s.py::test_a", '-p.py::test_b'], []);
  const shell = `python() { printf '%s\\n' "$@"; }; ${script}`;
  const words = spawnSync('bash', ['-c', shell], { encoding: 'utf8' }).stdout.trim().split('\n');
  expect([words[1], ...words.slice(-2)]).toEqual(['pytest', "$(echo run)'s.py", './-p.py']);
  expect(
    buildTestScript('django/django', ['test_a (forms.tests.A)'], ['tests/x/test_y.py']),
  ).toMatch(/runtests\.py .* 'x\.test_y' 'forms\.tests'$/m);
});
