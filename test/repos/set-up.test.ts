import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { movePin } from '../../src/authoring/working-copy/move-pin.js';
import { isTrusted, recordConsent, revokeConsent } from '../../src/dataset/consent.js';
import { loadRepo } from '../../src/dataset/repo.js';
import { addRepo, editRepoFile } from '../../src/repos/add.js';
import { runBaseTests } from '../../src/repos/baseline.js';
import { setUpRepo } from '../../src/repos/set-up.js';
import { vetRepo } from '../../src/repos/vet.js';
import { listRepoReaches } from '../../src/sandbox/backends.js';
import { Sandboxes } from '../../src/sandbox/sandboxes.js';
import { scratch, writeFiles } from '../support/datasets.js';
import { emptyDataset, readRepoYaml } from './support.js';

const host = { sandbox: 'host' };

async function setUp(files, edits = {}, options = {}) {
  const dataset = emptyDataset();
  const from = writeFiles(scratch(), files);
  await addRepo(dataset, { from, name: 'app' });
  editRepoFile(dataset, 'app', edits);
  // The edits are the test's own, so it trusts them.
  recordConsent(listRepoReaches(loadRepo({ ...dataset }, 'app')));
  return { dataset, result: await setUpRepo(dataset, 'app', { ...host, ...options }) };
}

const report = (...lines) => lines.map((line) => `echo "${line}" >>"$PARANOIA_REPORT"\n`).join('');
const passes = report('PASSED a', 'PASSED b', 'PASSED c');

test('failing and flaky tests go into the baseline, which vet accepts', async () => {
  const seen = join(scratch(), 'seen');
  const flake = `if [ -e ${seen} ]; then state=PASSED; else state=FAILED; touch ${seen}; fi\n`;
  const test = `${passes}${flake}${report('$state sometimes', 'FAILED always')}exit 1`;
  const { dataset } = await setUp({ 'a.txt': '' }, { test });
  expect(readRepoYaml(dataset, 'app').baseline).toMatchObject({
    tests: 5,
    failing: ['always'],
    flaky: ['sometimes'],
  });
  const vet = async () =>
    (await vetRepo({ ...dataset }, 'app', host)).findings.find(({ id }) => id === 'tests').status;
  expect(await vet()).toBe('pass');
  editRepoFile(dataset, 'app', { test: report('FAILED new') + test });
  expect(await vet()).toBe('fail');
});

test.for([
  [
    { setup: 'true\nls absent\ntrue' },
    { stage: 'setup', step: 'ls absent', output: expect.stringContaining('absent') },
  ],
  [
    { test: `${report('PASSED a', 'FAILED b', 'FAILED c')}exit 1` },
    { message: 'failed 2 of 3 tests' },
  ],
  [{ test: 'exit 5' }, { message: 'the source ships no tests' }],
  [{ requires: ['no-such-program'] }, { stage: 'sandbox' }],
])('a failure says what went wrong: %j', async ([edits, failure]) => {
  const { dataset, result } = await setUp({ 'a.txt': '' }, edits);
  expect(result).toMatchObject({ ok: false, failure });
  expect(readRepoYaml(dataset, 'app').baseline).toBeUndefined();
});

test('a recipe is repaired, and only the one that works is kept', async () => {
  const reasons = [];
  const scripts = { test: 'node --test test/gone.js', 'test:unit': 'node --test test/a.js' };
  const files = {
    'package.json': JSON.stringify({ scripts }),
    'test/a.js': "require('node:test')('adds', () => {});",
  };
  const onEvent = (event) => event.reason && reasons.push(event.reason);
  const { dataset } = await setUp(files, {}, { onEvent });
  expect(reasons).toEqual(['trying another test command']);
  expect(readRepoYaml(dataset, 'app')).toMatchObject({
    test: scripts['test:unit'],
    baseline: { tests: 1 },
  });
});

test("setting up in one sandbox gives no consent to another's Dockerfile", async () => {
  const dataset = emptyDataset();
  await addRepo(dataset, { from: writeFiles(scratch(), { 'a.txt': '' }), name: 'app' });
  writeFiles(dataset.root, { 'pairs/app/Dockerfile': 'FROM scratch\n' });
  const image = { dockerfile: 'Dockerfile' };
  editRepoFile(dataset, 'app', { image, requires: ['bash'], test: passes });
  expect(await setUpRepo(dataset, 'app', host)).toMatchObject({ ok: true });
  expect(listRepoReaches(loadRepo({ ...dataset }, 'app')).map(isTrusted)).toEqual([false]);
});

test('a repair adds a setup only to a repository that the user has added', async () => {
  const dataset = emptyDataset();
  const manifest = { scripts: { test: 'node --test' }, devDependencies: { eslint: '1' } };
  const from = writeFiles(scratch(), {
    'package.json': JSON.stringify(manifest),
    'test/a.js': "console.log('sh: eslint: not found'); process.exit(1);",
  });
  await addRepo(dataset, { from, name: 'app' });
  // Throwing here keeps the repair from installing anything.
  function onEvent({ reason }) {
    if (reason?.startsWith('installing')) throw new Error(reason);
  }
  const run = () => setUpRepo(dataset, 'app', { ...host, onEvent });
  await expect(run()).rejects.toThrow('installing a tool that was left out');
  revokeConsent(dataset.root);
  expect(await run()).toMatchObject({ ok: false });
  expect(readRepoYaml(dataset, 'app').setup).toBeUndefined();
});

test('one build makes the lock, which a later build gets and a new pin replaces', async () => {
  const log = join(scratch(), 'builds');
  const setup = `echo "build $(grep -c version "$PARANOIA_LOCK")" >>${log}\ncp lock "$HOME/.installed.json"`;
  const lock = (version) =>
    JSON.stringify({ version, resolved: 'https://example.com/a/-/a-1.tgz' });
  const { dataset } = await setUp({ lock: lock('1') }, { setup, test: passes });
  const load = () => loadRepo({ ...dataset }, 'app');
  const first = load();
  expect(JSON.parse(first.lock)).toEqual({ version: '1' });
  expect((await new Sandboxes(dataset, host).base(first)).cached).toBe(true);
  expect(readFileSync(log, 'utf8')).toBe('build 0\n');

  await new Sandboxes(dataset, host).base({
    ...first,
    spec: { ...first.spec, requires: ['node'] },
  });
  expect(readFileSync(log, 'utf8')).toBe('build 0\nbuild 1\n');

  await movePin({ ...dataset }, 'app', writeFiles(scratch(), { lock: lock('2') }), host);
  const second = load();
  expect(JSON.parse(second.lock)).toEqual({ version: '2' });
  writeFiles(dataset.root, { 'pairs/app/repo.lock': first.lock });
  expect(load().hash).not.toBe(second.hash);
});

test.for([
  ['tape', '# one\nok 1 x\n# two\nnot ok 2 x\nok 3 y\n1..3\n# tests 3'],
  ['ava', 'ok 1 - file › one\nnot ok 2 - file › two\n1..2'],
  ['tap', '# Subtest: one\n    ok 1 - x\nok 1 - one # time=1ms\n# Subtest: two\nnot ok 2 - two'],
])('%s reports its tests by name', async ([runner, output]) => {
  const program = `console.log(${JSON.stringify(output)}); process.exitCode = 3;`;
  const { dataset } = await setUp(
    { [`.bin/${runner}`]: program },
    { test: `node ./.bin/${runner}` },
  );
  const run = await runBaseTests(loadRepo({ ...dataset }, 'app'), new Sandboxes(dataset, host));
  expect(run.result.exitCode).toBe(3);
  expect(run.tests).toEqual([
    { name: 'one', outcome: 'passed' },
    { name: 'two', outcome: 'failed' },
  ]);
});
