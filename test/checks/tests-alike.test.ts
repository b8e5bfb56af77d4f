// @module-tag long
import { readFileSync } from 'node:fs';
import { describe, test } from 'vitest';
import { checkPairs } from '../../src/checks/check-pairs.js';
import { bundled } from '../../src/platform/locations.js';
import { findProgram } from '../../src/platform/programs.js';
import { pairFiles, scratch } from '../support/datasets.js';
import { makeScriptedPair, runOneCheck } from './one-check.js';

const check = (options) => runOneCheck('tests-alike', options);
const ci = { 'ci/pipeline.yml': 'every test runs\n' };

/** Each project has a test that needs the CI file, and a file of other tests. */
const projects = {
  python3: {
    failing: 'test_ci (test_repo.Repo)',
    other: 'tests/test_sum.py',
    files: {
      'tests/test_repo.py':
        'import unittest\nclass Repo(unittest.TestCase):\n    def test_ci(self):\n        """It is there."""\n        open("ci/pipeline.yml").close()\n',
      'tests/test_sum.py':
        'import unittest\nclass Sum(unittest.TestCase):\n    def test_sum(self):\n        self.fail()\n',
    },
    repo: { test: 'python3 -m unittest discover -s tests' },
  },
  node: {
    failing: 'has CI',
    other: 'test/sum.test.js',
    files: {
      'package.json': '{ "scripts": { "test": "node --test" } }',
      'test/repo.test.js':
        "const { test } = require('node:test');\ntest('has CI', () => { require('fs').statSync('ci/pipeline.yml'); });\n",
      'test/sum.test.js': "const { it } = require('node:test');\nit('adds', () => { throw 1; });\n",
    },
  },
  go: {
    failing: 'TestCI',
    other: 'sum_test.go',
    files: {
      'go.mod': 'module shop\n',
      'repo_test.go':
        'package shop\nimport ("os"; "testing")\nfunc TestCI(t *testing.T) { if _, err := os.Stat("ci/pipeline.yml"); err != nil { t.Fail() } }\n',
      'sum_test.go': 'package shop\nimport "testing"\nfunc TestSum(t *testing.T) { t.Fail() }\n',
    },
    repo: { requires: ['go'], env: { GOCACHE: scratch(), GOFLAGS: '-vet=off' } },
  },
};

test.for(Object.entries(projects))(
  'with %s, it finds a test that E− breaks and one that E− drops, in a suite that fails anyway',
  { timeout: 300_000 },
  async ([program, { failing, other, files, repo }], context) => {
    if (!findProgram(program)) context.skip(`needs ${program}`);
    const { doubts } = await check({
      files: { ...ci, ...files },
      repo,
      minus: `rm -r ci ${other}`,
      evidence: { plus: [{ path: 'ci' }, { path: other }] },
    });
    context.expect(doubts).toEqual([
      {
        key: other,
        text: context.expect.stringMatching(/^E− lacks or skips (test_sum|adds|TestSum)$/),
      },
      { key: failing, text: 'it passes in E+, and fails in E−' },
    ]);
  },
);

test('Vitest reports its tests too', async ({ expect }) => {
  const { doubts } = await check({
    files: {
      ...ci,
      'repo.test.js': "test('has CI', () => require('fs').statSync('ci/pipeline.yml'));\n",
    },
    repo: { test: `node ${bundled('node_modules/vitest/vitest.mjs')} run --globals` },
    minus: 'rm -r ci',
  });
  expect(doubts).toMatchObject([{ key: 'has CI' }]);
});

describe.concurrent('with a scripted runner', () => {
  const report = (line) => `echo "${line}" >>"$PARANOIA_REPORT"`;
  const base = { files: ci, minus: 'rm -r ci' };

  test('a flaky test is no difference', async ({ expect }) => {
    // The host sandbox lets the runner keep a mark outside. The test fails only once, on E−.
    const command = `if [ ! -d ci ] && mkdir ${scratch()}/once; then ${report('FAILED a')}; exit 1; fi\n${report('PASSED a')}`;
    expect(await check({ ...base, repo: { test: command } })).toMatchObject({
      status: 'pass',
      message: 'both variants have the same outcomes, in 1 test',
    });
  });

  test('without a report, the exit status is compared', async ({ expect }) => {
    expect((await check({ ...base, repo: { test: 'ls ci' } })).doubts).toEqual([
      { key: 'status', text: 'the test command passes in E+, and fails in E−' },
    ]);
  });

  test('a command that cannot run anywhere earns no tick', async ({ expect }) => {
    expect((await check({ ...base, repo: { test: 'no-such-runner' } })).status).toBe('untested');
  });

  test('a test that is made for the removed file goes with it', async ({ expect }) => {
    const command = `for file in ci/*.yml; do [ ! -e $file ] || ${report('PASSED parses[$file]')}; done; ${report('PASSED a')}`;
    const evidence = { plus: [{ path: 'ci/pipeline.yml' }] };
    expect((await check({ ...base, evidence, repo: { test: command } })).status).toBe('pass');
  });

  test('a test may be the evidence, but its neighbour may not go with it', async ({ expect }) => {
    const path = 'tests/test_data.py';
    const options = {
      files: {
        [path]:
          'def test_locales_match_schema():\n    validate(locales)\n\ndef test_rounding():\n    pass\n',
      },
      evidence: { fact: 'A test validates every locale against the schema.', plus: [{ path }] },
      repo: { test: report('PASSED a') },
    };
    expect(await check({ ...options, minus: `sed -i 1,2d ${path}` })).toMatchObject({
      status: 'pass',
      note: true,
    });
    expect((await check({ ...options, minus: `rm ${path}` })).doubts).toEqual([
      { key: path, text: 'E− lacks or skips test_rounding' },
    ]);
  });

  test('pairs share the run on the untouched files, and equal variants run nothing', async ({
    expect,
  }) => {
    const log = `${scratch()}/runs`;
    const others = {
      ...pairFiles('second', { 'fixtures/minus.patch': null, 'fixtures/minus.sh': 'echo >ci/a' }),
      ...pairFiles('same', { 'fixtures/minus.patch': null, 'fixtures/setup.sh': 'echo >b' }),
    };
    const dataset = makeScriptedPair({ ...base, others, repo: { test: `echo run >>${log}` } });
    const { pairs } = await checkPairs(dataset, {
      sandbox: 'host',
      only: ['tests-alike'],
      jobs: 1,
    });
    expect(pairs.map(({ checks }) => checks[0].status)).toEqual(['untested', 'pass', 'pass']);
    expect(readFileSync(log, 'utf8')).toBe('run\n'.repeat(3));
  });
});
