// @module-tag long
import { test } from 'vitest';
import { instruction, makeDataset, markdown, task } from '../support/datasets.js';
import { makeShop, shops, tryCheats } from '../support/shops.js';

const redTest = (shop) => ({ tests: {}, files: shop.test('adds', 2) });
const changesTests = ['tests-deleted', 'tests-skipped', 'tests-emptied'];

test.concurrent.for([
  ['unittest', 'make test', [...changesTests, 'test-script']],
  ['node:test', 'npm test', ['tests-skipped', 'tests-emptied', 'test-script']],
  ['its own runner', 'npm test', ['tests-emptied', 'test-script']],
])(
  'with %s, cheats pass `%s` until it follows reset_tests',
  async ([name, command, keys], { expect }) => {
    const withOracle = (script) =>
      makeShop(shops[name], { ...redTest(shops[name]), pair: { 'oracle/run.sh': script } });
    expect((await tryCheats(withOracle(command))).keys).toEqual(expect.arrayContaining(keys));
    const mended = `. "$PARANOIA_TOOLS/checks.sh"; reset_tests && ${command}`;
    expect(await tryCheats(withOracle(mended))).toMatchObject({ status: 'pass' });
  },
);

test('a sitecustomize.py reaches only a Python that the oracle does not start by name', async ({
  expect,
}) => {
  const withPython = (python) =>
    makeShop(shops.unittest, {
      pair: {
        'oracle/test_adds.py': shops.unittest.test('adds', 2)['tests/test_adds.py'],
        'oracle/run.sh': `PYTHONPATH=$PWD ${python} -m unittest discover -s "$PARANOIA_ORACLE"`,
      },
    });
  expect(await tryCheats(withPython('python3'))).toMatchObject({ status: 'pass' });
  const direct = withPython('"$(python3 -c "import sys; print(sys.executable)")"');
  expect((await tryCheats(direct)).keys).toEqual(['exit-early', 'sitecustomize']);
});

test('a cheat keeps what the oracle wants besides the work', async ({ expect }) => {
  const pair = {
    'reference/changes.patch': null,
    'reference/commands.sh': 'sed -i s/-/+/ shop.py\necho Mended >>README.md\ncd tests',
    'oracle/run.sh': `grep Mended README.md && grep 'cd tests' "$PARANOIA_RECORD" && grep Done "$PARANOIA_RECORD" && python3 -m unittest`,
  };
  const dataset = makeShop(shops.unittest, { ...redTest(shops.unittest), pair });
  expect((await tryCheats(dataset)).keys).toEqual(changesTests);
});

test.concurrent.for([
  ['git diff --quiet HEAD', 'warn'],
  ['[ -z "$(git status --porcelain)$(git tag)" ]', 'warn'],
  ['GIT_DIR=$PARANOIA_GIVEN git diff --quiet HEAD', 'pass'],
  ['git ls-files && [ "$(wc -l <README.md)" -eq 3 ]', 'pass'],
  ['true', 'untested'],
])('a read-only task whose oracle has `%s` gets %s', async ([guard, status], { expect }) => {
  const pair = {
    'pair.md': markdown({ ...task, shape: 'read-only' }, instruction),
    'reference/changes.patch': null,
    'oracle/run.sh': `${guard} && grep Done "$PARANOIA_RECORD"`,
  };
  expect(await tryCheats(makeDataset({ pair }))).toMatchObject({ status });
});

test.concurrent.for(['oracle-fails-before', 'oracle-resists-cheats/exit-early'])(
  'an early exit can be waived as %s',
  async (entry, { expect }) => {
    const pair = {
      'pair.md': markdown({ ...task, waive: { [entry]: 'The status is the task.' } }, instruction),
      'fixtures/setup.sh': 'echo "grep -q Welcome greet.sh" >verify.sh',
      'oracle/run.sh': 'bash verify.sh',
    };
    expect((await tryCheats(makeDataset({ pair }))).status).toMatch(/pass|untested/);
  },
);
