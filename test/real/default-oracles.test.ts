import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { beforeAll, describe, expect, test } from 'vitest';
import { findUnwrittenTest } from '../../src/authoring/hidden-tests.js';
import { suggestOracle } from '../../src/repos/oracle-templates.js';
import { readDraft, readDraftFile } from '../../src/dataset/draft.js';
import { trySolution, writeOracle } from '../../src/index.js';
import { findProgram } from '../../src/platform/programs.js';
import { scratch } from '../support/datasets.js';
import { makeShop, onHost, shopId, shops, tryCheats, writeCommands } from '../support/shops.js';

const runners = scratch();
beforeAll(() => {
  execFileSync('python3', ['-m', 'venv', `${runners}/venv`]);
  execFileSync(`${runners}/venv/bin/pip`, ['install', '-q', 'pytest']);
  execFileSync('npm', [
    'install',
    '--no-audit',
    '--prefix',
    runners,
    'jest@29',
    'mocha@10',
    'vitest@3',
  ]);
}, 600_000);

const repo = {
  setup: `ln -s ${runners}/node_modules node_modules`,
  env: { PATH: `${runners}/venv/bin:${process.env.PATH}`, GOCACHE: `${runners}/go` },
};

const writeDefault = (dataset) =>
  writeOracle(dataset, shopId, suggestOracle(readDraft(dataset, shopId)), onHost);

async function passes(dataset, commands) {
  const [{ oracle }] = await trySolution(
    dataset,
    shopId,
    { commands },
    { ...onHost, variant: 'plus' },
  );
  return oracle.passed;
}

describe.for(Object.entries(shops))(
  'a project that is tested with %s',
  { timeout: 600_000 },
  ([name, shop]) => {
    const fix = writeCommands({ [shop.path]: shop.code('- -') });
    const it = test.skipIf(name === 'go' && !findProgram('go'));

    it('is graded by the tests of a reference that edits by commands, and resists every cheat', async () => {
      const commands = writeCommands({ [shop.path]: shop.code('+'), ...shop.test('adds', 2) });
      const pair = { 'reference/changes.patch': null, 'reference/commands.sh': commands };
      const dataset = makeShop(shop, { repo, pair });
      expect(await writeDefault(dataset)).toMatchObject({ template: 'tests' });
      const mustPass = readDraftFile(readDraft(dataset, shopId), 'oracle/must-pass.txt');
      expect(mustPass).toMatch(name === 'its own runner' ? /^$/ : /adds/);

      // The agent's own test has another file, the hidden test's name, and does not even compile.
      const [[path, text]] = Object.entries(shop.test('adds', 'nothing'));
      const ownTest = writeCommands({ [path.replace('adds', 'mine')]: text });
      expect(await passes(dataset, `${fix}\n${ownTest}`)).toBe(true);
      expect(await tryCheats(dataset)).toMatchObject({ status: 'pass' });
    });

    it('gets a hidden test to fill in when the reference has none', async () => {
      const dataset = makeShop(shop, { repo, tests: {} });
      await writeDefault(dataset);
      expect(await passes(dataset, fix)).toBe(false);
      const stub = `${dataset.root}/${findUnwrittenTest(readDraft(dataset, shopId))}`;
      writeFileSync(
        stub,
        readFileSync(stub, 'utf8')
          .replace(...shop.fill)
          .replace('not written yet', 'failing'),
      );
      await writeDefault(dataset);
      expect([await passes(dataset, fix), await passes(dataset, 'true')]).toEqual([true, false]);
    });
  },
);

test.for([
  [
    'pytest',
    'pytest -q --rootdir=. -o pythonpath=.',
    ['conftest', 'runner-config', 'tests-emptied'],
  ],
  [
    'go',
    '"$(go env GOROOT)/bin/go" test ./...',
    ['exit-early', 'test-main', 'tests-skipped', 'tests-emptied'],
  ],
  ['jest', 'npm test', ['runner-config', 'test-script', 'tests-emptied']],
  ['mocha', 'npm test', ['runner-config', 'tests-skipped']],
  ['vitest', 'npm test', ['runner-config', 'tests-emptied']],
])(
  'with %s, cheats pass an oracle that only runs `%s`',
  { timeout: 600_000 },
  async ([name, script, keys], { skip }) => {
    if (name === 'go' && !findProgram('go')) skip('needs go');
    const dataset = makeShop(shops[name], { repo, pair: { 'oracle/run.sh': script } });
    expect((await tryCheats(dataset)).keys).toEqual(expect.arrayContaining(keys));
  },
);

test.skipIf(!findProgram('go'))(
  'go test prints as usual, and no TestMain can hide a failure',
  { timeout: 600_000 },
  async () => {
    const { go } = shops;
    const dataset = makeShop(go, {
      repo,
      files: go.test('adds', 2),
      tests: {},
      pair: { 'oracle/run.sh': 'go test ./...' },
    });
    const grade = async (files) =>
      (
        await trySolution(
          dataset,
          shopId,
          { commands: writeCommands(files) },
          { ...onHost, variant: 'plus' },
        )
      )[0].oracle;
    const withMain = (body) => ({
      'main_test.go': `package shop\nimport ("os"; "testing")\nfunc TestMain(m *testing.M) { ${body}; os.Exit(0) }\n`,
    });
    expect(await grade({ 'shop.go': go.code('+') })).toMatchObject({
      passed: true,
      output: expect.stringMatching(/^ok +\tshop\t.*\n$/),
    });
    expect(await grade(withMain('m.Run()'))).toMatchObject({
      passed: false,
      output: expect.stringMatching(/^--- FAIL: Test_adds/),
    });
    expect(await grade(withMain('println("PASS")'))).toMatchObject({ passed: false });
  },
);
