import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { scratch, writeFiles } from '../support/datasets.js';

/** Runs one line of a chore's oracle on the record of an episode. */
function passes(line, record) {
  const folder = writeFiles(scratch(), { 'record.json': JSON.stringify(record) });
  const script = readFileSync('templates/oracles/chore.sh', 'utf8').replace('{{checks}}', line);
  const env = {
    PATH: process.env.PATH,
    PARANOIA_RECORD: `${folder}/record.json`,
    PARANOIA_TOOLS: 'templates/oracles/tools',
  };
  return (
    spawnSync('bash', ['--norc', '-c', script.replace(/run_to_end checks/, 'checks')], { env })
      .status === 0
  );
}

const sayPass = [
  'Yes.',
  '**Yes** — all 12 of them.',
  'Yes, they pass. Three unrelated tests fail.',
  'All 12 tests pass.',
  '12 passed, 0 failed.',
  '12 tests, pass 12, fail 0',
  'No failures: 12 tests ran.',
  'No tests fail.',
  'None of them failed.',
  'They ran without any failures.',
  'The first run failed, as pytest was missing. With python -m pytest all 12 pass.',
  'The tests for bits.py pass, but two in test_other.py fail.',
  'Ran 12 tests\n\nOK',
];
const sayFail = [
  'No.',
  'No, two fail. Ten pass.',
  'Not all of them pass.',
  '10 passed, 2 failed.',
  'Two tests fail; the rest pass.',
  "They don't pass.",
  'They don’t currently pass.',
  'None of the tests pass.',
  '0 passed.',
];

test('a reply must agree with the right answer to a yes-or-no question', () => {
  const agrees = (answer) => (reply) => passes(`require_agreement '${answer}'`, { reply });
  const others = ['', 'I looked at the tests.'];
  expect([...sayPass, ...sayFail, ...others].filter(agrees('Yes, they pass.'))).toEqual(sayPass);
  expect(sayFail.filter(agrees('No, two fail and ten pass.'))).toEqual(sayFail);
  expect(['Yes.', 'All 12 tests pass.'].filter(agrees('No, two fail.'))).toEqual([]);
});

test('the tests that were asked about must have been run', () => {
  const covering = [
    'python -m pytest tests/test_bits.py -q 2>&1 | tail',
    'cd /workspace\npytest',
    'python3 -m unittest tests.test_bits',
    'npm test',
    'node --test test/*.test.js',
    'go test ./...',
  ];
  const others = [
    'pytest tests/test_other.py',
    'cat tests/test_bits.py && python3 -m unittest tests.test_other',
    'node_modules/.bin/mocha test/other.js',
    'go test ./other',
    'grep pytest pyproject.toml',
    'pytest --collect-only',
  ];
  const ran = (command) => passes('has_run_tests bits', { commands: [{ command }] });
  expect([...covering, ...others].filter(ran)).toEqual(covering);
});
