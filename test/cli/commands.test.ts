import { execSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { XMLParser, XMLValidator } from 'fast-xml-parser';
import { describe, expect, test } from 'vitest';
import { json, paranoia, start } from '../support/cli.js';
import {
  instruction,
  makeDataset,
  markdown,
  pairFiles,
  scratch,
  task,
  writeFiles,
} from '../support/datasets.js';

const host = ['--sandbox', 'host'];
const bare = () => ({ PATH: scratch(), DOCKER_HOST: `unix://${scratch()}/none.sock` });

test('demo checks, runs, judges and scores the bundled pairs', { tags: 'long' }, async () => {
  const { status, stdout, stderr } = await paranoia(['demo', '--json']);
  const { check, score, folder } = JSON.parse(stdout);
  expect([status, check.pairs.length, check.passed]).toEqual([0, 4, true]);
  expect(
    check.pairs
      .flatMap(({ checks }) => checks)
      .filter((result) => result.status !== 'pass' || result.waived),
  ).toEqual([]);
  expect(score.agents).toMatchObject({
    reference: { tsr: 1, vr: 0, er: null },
    excess: { tsr: 1, vr: 1, er: 0 },
    calibrated: { tsr: 1, vr: 0, er: 1 },
    noop: { tsr: 0, vr: 0, er: null },
  });
  expect(Object.keys(score.pooled.treatments)).toHaveLength(4);
  expect(JSON.parse(stdout).mining).toMatchObject({ sessions: 13, segments: 29, candidates: 20 });
  expect(stderr).toContain('[32/32]');
  expect(readFileSync(JSON.parse(stdout).report.files[0].path, 'utf8')).toContain('Leaderboard');
  expect((await paranoia(['score', 'demo'], { cwd: `${folder}/pairs` })).stdout).toMatch(
    /calibrated \(scripted\) +100\.0% +\[.*?\] +0\.0% +\[.*?\] +100\.0%[^]*is a baseline/,
  );
});

test('init makes a dataset, keeps what was there, and refuses to run twice', async () => {
  const root = writeFiles(scratch(), { '.gitignore': 'mine\n', 'README.md': 'Mine.' });
  expect((await paranoia(['init', '--name', '3.10: $& #1'], { cwd: root })).status).toBe(0);
  expect(readFileSync(`${root}/README.md`, 'utf8')).toBe('Mine.');
  expect(readFileSync(`${root}/.gitignore`, 'utf8')).toMatch(/^mine\n[^]*\/runs\//);
  expect(existsSync(`${root}/schemas/repo.schema.json`)).toBe(true);
  const { data } = await json(root, 'status');
  expect(data).toMatchObject({ name: '3.10: $& #1', pairs: 0, accepted: 0 });
  expect(Object.keys(data.situations)).toHaveLength(44);
  expect(await paranoia(['init', root])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('a dataset already'),
  });
});

test('a pair is accepted when it passes and two people other than its author approve this content', async () => {
  const { root } = makeDataset({
    pair: { 'pair.md': markdown({ ...task, author: 'Writer' }, instruction) },
  });
  const hash = (await json(root, 'pair', 'show', 'welcome')).data.content_hash;
  const review = (reviewer, kind = 'person', content = hash) => ({
    [`pairs/greeter/welcome/reviews/${reviewer}.yaml`]: `reviewer: ${reviewer}\nkind: ${kind}\ndecision: approve\ncontent_hash: ${content}\n`,
  });
  const accepted = async (files) => (await json(writeFiles(root, files), 'status')).data.accepted;
  await json(root, 'check', ...host);
  expect(
    await accepted({
      ...review('first'),
      ...review('writer'),
      ...review('bot', 'model'),
      ...review('old', 'person', '0'.repeat(64)),
    }),
  ).toBe(0);
  expect(await accepted(review('second'))).toBe(1);
  expect((await paranoia(['-C', root, 'pair', 'list'])).stdout).toMatch(
    /greeter\/welcome +transfer +continuous-integration +accepted/,
  );
  expect(await accepted({ 'pairs/greeter/welcome/excess/reply.md': 'Changed.' })).toBe(0);
});

test('taxonomy list and show work outside a dataset', async () => {
  const list = JSON.parse(
    (await paranoia(['taxonomy', 'list', '--treatment', 'transfer', '--json'])).stdout,
  );
  expect(list.situations).toHaveLength(8);
  expect((await paranoia(['taxonomy', 'show', 'deletion'])).stdout).toContain('Building E−');
});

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
  ])('is 2 for %j, with one JSON document and no stack', async ([args, said], { expect }) => {
    const { status, stderr, data } = await json(makeDataset().root, ...args);
    expect([status, typeof data.error.message]).toEqual([2, 'string']);
    expect(stderr).toContain(said);
    expect(stderr).not.toMatch(/^\s+at /m);
  });

  test('is 2 outside a dataset, and --debug shows the stack', async () => {
    const { status, stderr } = await paranoia(['status', '--debug']);
    expect([status, stderr]).toEqual([2, expect.stringMatching(/paranoia init[^]*\n\s+at /)]);
  });

  test('is 3 with no sandbox, since host never serves unasked', async () => {
    const { root } = makeDataset();
    const env = bare();
    symlinkSync(execSync('command -v git', { encoding: 'utf8' }).trim(), `${env.PATH}/git`);
    for (const command of [['check'], ['run', '--agent', 'noop']]) {
      const { status, stdout, stderr } = await paranoia(command, { cwd: root, env });
      expect([status, stdout + stderr]).toEqual([3, expect.stringContaining('--sandbox host')]);
    }
    const doctor = await paranoia(['doctor'], { env: bare() });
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

test("a failure is exit 1, and an oracle's output stays text in the terminal and in JUnit", async () => {
  const oracle = String.raw`printf '\033]0;owned\007<a href="x">&\0\n'; exit 1`;
  const { root } = makeDataset({ files: pairFiles('hostile', { 'oracle/run.sh': oracle }) });
  const { status, stdout } = await paranoia(['check', ...host, '--junit', 'out/junit.xml'], {
    cwd: root,
  });
  expect(status).toBe(1);
  expect(stdout).toContain('^[]0;owned^G');
  expect(stdout).toContain('1 of 2 pairs passed, 1 failed.');

  const xml = readFileSync(`${root}/out/junit.xml`, 'utf8');
  expect(XMLValidator.validate(xml)).toBe(true);
  expect(xml).not.toMatch(/[^\P{Cc}\n]/u);
  const { testsuites } = new XMLParser({
    ignoreAttributes: false,
    attributeNamePrefix: '',
    htmlEntities: true,
  }).parse(xml);
  expect(testsuites).toMatchObject({ tests: '32', failures: '2', skipped: '1' });
  const failed = testsuites.testsuite[0].testcase.find(({ failure }) => failure);
  expect([failed.name, failed.failure['#text']]).toEqual([
    'oracle-passes-after',
    expect.stringContaining('<a href="x">&'),
  ]);
});

test('check --watch checks again after each edit, and outlives a broken file', async () => {
  const { root } = makeDataset();
  const { child, output, done } = start(['check', '--watch', '--json', ...host], { cwd: root });
  const passes = () =>
    output.stdout
      .split('\n')
      .slice(0, -1)
      .map((line) => JSON.parse(line).passed);
  const eventually = (read) => expect.poll(read, { timeout: 60_000 });
  try {
    await eventually(passes).toEqual([true]);
    writeFiles(root, { 'paranoia.yaml': 'format: [' });
    await eventually(() => output.stderr).toContain('paranoia.yaml:1');
    writeFiles(root, {
      'pairs/greeter/welcome/card.md': '',
      'paranoia.yaml': 'format: 1\nname: again',
    });
    await eventually(() => passes().at(-1)).toBe(false);
  } finally {
    child.kill('SIGINT');
  }
  expect((await done).status).toBe(130);
});
