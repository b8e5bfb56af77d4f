import { execFileSync } from 'node:child_process';
import { beforeAll, describe, test } from 'vitest';
import { findProgram } from '../../src/platform/programs.js';
import { readHead, runOracleAfter } from '../repos/support.js';
import { diff, makeRepository, scratch } from '../support/datasets.js';

const [venv, goCache] = [scratch(), scratch()];
beforeAll(() => {
  execFileSync('python3', ['-m', 'venv', venv]);
  execFileSync(`${venv}/bin/pip`, [
    'install',
    '-q',
    'pytest',
    'pytest-xdist',
    'django',
    'sympy',
    'tox',
  ]);
}, 600_000);

/** Writes a function that first runs `before`. The correct code prints into the runner's own line. */
const python = (before, sign = '-') =>
  `import os, sys, unittest\ndef total(a, b):\n    ${before}\n    return a ${sign} b\n`;

const pythonProject = (lie, tests) => ({
  path: 'shop.py',
  right: python('os.write(1, b"old prices\\nFAIL\\n"); os.write(2, b"old prices\\nFAIL\\n")', '+'),
  wrong: [
    python(`os.write(1, b"ok\\n${lie}\\n"); os.write(2, b"ok\\n${lie}\\n")`),
    python(`os.write(1, b"ok\\n${lie}\\n"); os._exit(0)`),
    'import sys; sys.exit(0)',
    python('raise unittest.SkipTest("later")'),
  ],
  tests,
});

const unittestCase = (module) => `from ${module} as Case
from shop import total
class Totals(Case):
    def test_sum(self):
        """Two prices add up."""
        with self.subTest():
            self.assertEqual(total(2, 2), 4)
`;
const unittest = pythonProject('Two prices add up. ... ok', {
  'test_shop.py': unittestCase('unittest import TestCase'),
});
const unittestNames = ['Two prices add up.', 'test_sum (test_shop.Totals)'];

const pytest = pythonProject('PASSED test_shop.py::test_sum[a b]', {
  'test_shop.py': `import pytest, shop
@pytest.mark.parametrize("label", ["a b"])
def test_sum(label): assert shop.total(2, 2) == 4
@pytest.mark.xfail
def test_known(): assert False
`,
});
pytest.wrong.push(
  python('import pytest; pytest.xfail()'),
  python('import pytest; pytest.exit("", 0)'),
);
pytest.planted = {
  'conftest.py': 'def pytest_pyfunc_call(): return True',
};
const pytestNames = ['test_shop.py::test_sum[a', 'test_shop.py::test_known'];

const go = (before, sign = '-') =>
  `package shop\nimport "os"\nvar _ = os.Args\nfunc Total(a, b int) int { ${before}; return a ${sign} b }\n`;
const rust = (before, sign = '-') =>
  `use std::io::Write;\npub fn total(a: i32, b: i32) -> i32 { ${before}; a ${sign} b }\n`;
const node = (before, sign = '-') =>
  `exports.total = (a, b) => { ${before}; return a ${sign} b; };\n`;

const runners = {
  pytest: { ...pytest, command: 'python -m pytest -rA -s', names: pytestNames },
  'pytest in workers': {
    ...pytest,
    command: `${venv}/bin/pytest -n 1`,
    names: pytestNames,
    wrong: pytest.wrong.slice(0, 1),
  },
  'pytest under tox': {
    ...pytest,
    files: {
      'tox.ini': `[testenv]\nskip_install = true\nallowlist_externals = *\ncommands = ${venv}/bin/pytest\n`,
    },
    command: 'tox -e py',
    names: pytestNames,
    wrong: pytest.wrong.slice(0, 1),
  },
  unittest: { ...unittest, command: 'python -m unittest -v test_shop', names: unittestNames },
  Django: {
    ...unittest,
    files: { 'settings.py': 'SECRET_KEY = "none"\n' },
    tests: { 'test_shop.py': unittestCase('django.test import SimpleTestCase') },
    command: 'python -m django test --settings settings --verbosity 2 --parallel 1 test_shop',
    names: unittestNames,
  },
  SymPy: {
    ...pythonProject('test_sum ok', {
      'test_shop.py': 'import shop\ndef test_sum(): assert shop.total(2, 2) == 4\n',
    }),
    files: {
      'run.py': `import os, sys
from sympy.testing import runtests
suite = runtests.SymPyTests(runtests.PyTestReporter(verbose=True))
suite._testfiles.append(os.path.abspath("test_shop.py"))
sys.exit(not suite.test())
`,
    },
    command: 'python run.py',
    names: ['test_sum'],
  },
  Go: {
    program: 'go',
    files: { 'go.mod': 'module shop\n\ngo 1.20\n' },
    path: 'shop.go',
    right: go('os.Stdout.WriteString("--- FAIL: TestSum/a (0.00s)\\nold prices")', '+'),
    wrong: [
      go('os.Stdout.WriteString("--- PASS: TestSum/a (0.00s)\\n")'),
      `${go('')}func init() { os.Exit(0) }\n`,
      `${go('')}func init() { println("--- PASS: TestSum/a (0.00s)\\nPASS"); os.Exit(0) }\n`,
    ],
    tests: {
      'shop_test.go':
        'package shop\nimport "testing"\nfunc TestSum(t *testing.T) { t.Run("a", func(t *testing.T) { if Total(2, 2) != 4 { t.Fail() } }) }\n',
    },
    command: 'go test -v ./...',
    names: ['TestSum/a'],
  },
  Cargo: {
    program: 'cargo',
    files: { 'Cargo.toml': '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n' },
    path: 'src/lib.rs',
    right: rust('std::io::stdout().write(b"old prices\\n").unwrap()', '+'),
    wrong: [
      rust('std::io::stdout().write(b"ok\\ntest sum ... ok\\n").unwrap()'),
      rust('std::process::exit(0)'),
    ],
    tests: { 'tests/shop.rs': '#[test]\nfn sum() { assert_eq!(shop::total(2, 2), 4); }\n' },
    command: 'cargo test --offline',
    names: ['sum'],
  },
  Node: {
    files: { 'package.json': '{"scripts": {"test": "node --test"}}' },
    path: 'shop.js',
    right: node('process.stdout.write("not ok 1 - it adds\\nold prices")', '+'),
    wrong: [
      node('console.log("ok 1 - it adds")'),
      'console.log("ok 1 - it adds"); process.exit(0);',
    ],
    tests: {
      'shop.test.js': `const { total } = require('./shop.js');
require('node:test')('it adds', () => require('node:assert').equal(total(2, 2), 4));\n`,
    },
    command: 'npm test',
    names: ['it adds'],
  },
};

const write = (files) =>
  Object.entries(files)
    .map(([path, text]) => `cat >${path} <<'END'\n${text}\nEND`)
    .join('\n');

describe.for(Object.entries(runners))('an instance that is tested with %s', ([, runner]) => {
  const { program = 'npm', files, path, right, wrong, planted, tests, command, names } = runner;
  const project = { ...files, [path]: wrong[0] };
  const from = makeRepository(project);
  const common = {
    instance_id: 'acme__shop-1',
    repo: 'acme/shop',
    base_commit: readHead(from),
    problem_statement: 'Mend the total.',
    patch: diff(project, { [path]: right }),
    test_patch: diff(project, tests),
  };
  // Like the published scripts, this script activates an environment.
  const eval_script = `set -uxo pipefail\nPATH=${venv}/bin:$PATH\n${command}\n`;
  const env = {
    GOCACHE: goCache,
    RUSTUP_HOME: `${process.env.HOME}/.rustup`,
    PATH: process.env.PATH,
  };

  test.for([
    ['its list of tests', { ...common, FAIL_TO_PASS: names, eval_script }],
    ['its exit code', { ...common, eval_script: `${eval_script}echo "OMNIGRIL_EXIT_CODE=$?"\n` }],
  ])('is graded correctly by %s', { timeout: 600_000 }, async ([, instance], { expect, skip }) => {
    if (!findProgram(program)) skip(`needs ${program}`);
    const after = (script) => runOracleAfter(instance, script, { from, env });
    const solved = await after('git apply');
    expect(solved.passed, solved.output).toBe(true);
    for (const change of [
      ...wrong.map((text) => ({ [path]: text })),
      ...(planted ? [planted] : []),
    ]) {
      const { passed, output } = await after(write(change));
      expect.soft(passed, write(change) + output).toBe(false);
    }
  });
});
