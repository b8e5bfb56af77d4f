import { existsSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { builtInChecks } from '../../../src/checks/built-in.js';
import { json, paranoia } from '../../support/cli.js';
import {
  instruction,
  makeDataset,
  markdown,
  scratch,
  task,
  writeFiles,
} from '../../support/datasets.js';

const host = ['--sandbox', 'host'];

test('demo checks, runs, judges and scores the bundled pairs', { tags: 'long' }, async () => {
  const { status, stdout, stderr } = await paranoia(['demo', '--json']);
  const { check, score, folder } = JSON.parse(stdout);
  expect([status, check.pairs.length, check.passed]).toEqual([0, 4, true]);
  // A check may have nothing to test in one pair, but each has something in one of the four.
  const tested = check.pairs
    .flatMap(({ checks }) => checks)
    .filter((result) => result.status !== 'untested');
  expect(tested.filter((result) => result.status !== 'pass' || result.waived)).toEqual([]);
  expect(new Set(tested.map(({ id }) => id))).toEqual(new Set(builtInChecks.map(({ id }) => id)));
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

test(
  'a pair is accepted when it passes and two people other than its author approve this content',
  { tags: 'long' },
  async () => {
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
  },
);

test('taxonomy list and show work outside a dataset', async () => {
  const list = JSON.parse(
    (await paranoia(['taxonomy', 'list', '--treatment', 'transfer', '--json'])).stdout,
  );
  expect(list.situations).toHaveLength(8);
  expect((await paranoia(['taxonomy', 'show', 'deletion'])).stdout).toContain('Building E−');
});
