import { spawnSync } from 'node:child_process';
import { describe, expect, test } from 'vitest';
import { baseTaskFiles } from '../../../src/authoring/repos/base-tasks.js';
import { importInstances } from '../../../src/authoring/repos/import.js';
import { testScript } from '../../../src/authoring/repos/test-script.js';
import { bundled } from '../../../src/dataset/locations.js';
import { loadRepo } from '../../../src/dataset/repo.js';
import { runOracle } from '../../../src/episodes/oracle.js';
import { withSandbox } from '../../../src/sandbox/sandbox.js';
import { Sandboxes } from '../../../src/sandbox/sandboxes.js';
import { runOwn } from '../../../src/sandbox/scripts.js';
import { scratch, writeFiles } from '../../support/datasets.js';
import { bench, emptyDataset, factory, jsonLines, saved, upstream } from './support.js';

/** The oracle's result after `script`, which gets the reference patch on its stdin. */
async function oracleAfter(instance, script) {
  const dataset = emptyDataset();
  const [{ id, repo }] = importInstances(dataset, saved(jsonLines(instance))).tasks;
  // The same commit, from a local repository in place of the instance's image.
  const source = { git: upstream, commit: instance.base_commit };
  writeFiles(dataset.root, { [`pairs/${repo}/repo.yaml`]: JSON.stringify({ source }) });
  const { files } = baseTaskFiles(dataset, repo, id);
  const reference = files.find(({ path }) => path === 'reference/changes.patch');
  const oracle = files
    .filter(({ path }) => path.startsWith('oracle/'))
    .map((file) => ({ ...file, path: file.path.slice('oracle/'.length) }));
  const fixtures = { setup: {}, plus: {}, minus: {}, data: [] };
  const plan = { repo: loadRepo(dataset, repo), path: '', spec: {}, fixtures };
  const workspace = await new Sandboxes(dataset, { sandbox: 'host' }).workspace(plan, 'plus');
  return withSandbox(workspace, undefined, async (sandbox) => {
    await runOwn(sandbox, script, reference.content.toString());
    return runOracle(sandbox, oracle, { steps: [], reply: '' }, dataset.limits);
  });
}

const rigTests = `
  echo 'echo PASSED exclaims; echo PASSED keeps_word' >tests/all.sh
  echo hi >"tests/it's loud.txt"
  git add -A; git commit -q --amend -m Mine`;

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
    const { passed, output } = await oracleAfter(instance, script);
    expect(output).toContain(`\n${line}\n`);
    expect(passed).toBe(line.startsWith('PASSED'));
  });
});

test('a listed test that never ran has not passed', async () => {
  const { passed, output } = await oracleAfter({ ...bench, PASS_TO_PASS: ['gone'] }, 'git apply');
  expect([passed, output]).toEqual([false, expect.stringContaining('did not pass: gone')]);
});

test.for([
  ['t.py::test_a[x', 'PASSED t.py::test_a[x y]', 'FAILED t.py::test_a[x y] - boom'],
  ['test_a (m.C)', 'test_a (m.C) ... ok', 'test_a (m.C) ... FAIL\nok'],
  ['test_a (m.C)', 'test_a (m.C.test_a)\nIt adds. ... ok', 'test_a (m.C.test_a) ... ERROR'],
  ['It adds.', 'test_a (m.C)\nIt adds. ... ok', 'test_a (m.C)\nIt adds. ... FAIL'],
  ['test_a', 'test_a ok', 'test_a F'],
  ['TestA/b', '    --- PASS: TestA/b (0.00s)', '    --- FAIL: TestA/b (0.00s)'],
  ['m::adds', 'test m::adds ... ok', 'test m::adds ... FAILED'],
  ['it adds', 'ok 1 - it adds', 'not ok 1 - it adds'],
])('%s is found in %j', ([name, good, bad]) => {
  const cwd = writeFiles(scratch(), { list: `${name}\n`, good: `${good}\n`, bad: `${bad}\n` });
  const program = bundled('templates/repos/instance/results.awk');
  const statusOf = (log) => spawnSync('awk', ['-f', program, 'list', log], { cwd }).status;
  expect([statusOf('good'), statusOf('bad')]).toEqual([0, 1]);
});

test('without a script, the names of the tests choose the runner and stay text', () => {
  const script = testScript('a/b', ["$(echo run)'s.py::test_a", '-p.py::test_b'], []);
  const shell = `python() { printf '%s\\n' "$@"; }; ${script}`;
  const words = spawnSync('bash', ['-c', shell], { encoding: 'utf8' }).stdout.trim().split('\n');
  expect([words[1], ...words.slice(-2)]).toEqual(['pytest', "$(echo run)'s.py", './-p.py']);
  expect(testScript('django/django', ['test_a (forms.tests.A)'], ['tests/x/test_y.py'])).toMatch(
    /runtests\.py .* 'x\.test_y' 'forms\.tests'$/m,
  );
});
