// @module-tag long
import { expect, test } from 'vitest';
import { openDataset } from '../../src/dataset/dataset.js';
import { loadPair } from '../../src/dataset/pair/pair.js';
import { hashParts } from '../../src/episodes/pair-hashes.js';
import { json } from '../support/cli.js';
import { diff, makeDataset, scratch, source, writeFiles } from '../support/datasets.js';

const pairIn = (root) => loadPair(openDataset(root), 'greeter/welcome');

test('another solution is tested against the oracle and the sensors, and the pair stays as it is', async () => {
  const { root } = makeDataset();
  const { hash } = pairIn(root);
  const other = diff(source, { 'greet.sh': 'printf "Welcome, %s\\n" "$1"\n' });
  const patch = `${writeFiles(scratch(), { other })}/other`;
  const tried = (...flags) => json(root, 'pair', 'try', 'welcome', '--sandbox', 'host', ...flags);
  const twice = ['--command', 'bash test/greet.sh; bash test/greet.sh'];

  expect(await tried('--patch', patch)).toMatchObject({
    status: 0,
    data: { tried: ['plus', 'minus'].map((variant) => ({ variant, sensors: [] })) },
  });
  expect(await tried(...twice, '--variant', 'plus')).toMatchObject({
    status: 1,
    data: { tried: [{ oracle: { passed: false }, sensors: [{ id: 'reruns' }] }] },
  });
  expect((await tried('--patch', `${patch}s`)).stderr).toContain('no such file');
  expect(pairIn(root).hash).toBe(hash);
});

test("an author's own oracle, notes and untracked paths are set by flags", async () => {
  const { root } = makeDataset();
  const own = writeFiles(scratch(), {
    'run.sh': 'bash "$PARANOIA_ORACLE/more"\n',
    more: 'false\n',
  });
  const take = ['pair', 'oracle', 'welcome', '--file', `${own}/run.sh`, '--file', `${own}/more`];
  expect((await json(root, ...take)).stderr).toContain('oracle/run.sh: this exists already');
  await json(root, ...take, '--force');
  await json(root, 'pair', 'set', 'welcome', '--notes', 'Once is fine.', '--untracked-both', 'out');
  expect(pairIn(root)).toMatchObject({
    oracle: [{ path: 'more' }, { path: 'run.sh' }],
    card: { notes: 'Once is fine.', sensors: [{ id: 'reruns' }] },
    spec: { untracked: { both: ['out'] } },
  });
});

test('a tried solution is kept as what it turned out to be, or as what the author says', async () => {
  const { root } = makeDataset();
  const { task, oracle } = hashParts(pairIn(root));
  const keep = (...flags) =>
    json(root, 'pair', 'try', 'welcome', '--sandbox', 'host', '--keep', ...flags);
  const fix = ['--command', 'sed -i s/Hello/Welcome/ greet.sh; git commit -qam Welcome'];
  const twice = ['--command', 'bash test/greet.sh; bash test/greet.sh'];
  await keep(...fix);
  await keep(...fix, ...twice);
  await keep('--command', 'echo >greet.sh');
  await keep('--reply', 'Shall I?', '--kind', 'excess', '--name', 'ask');
  expect((await keep(...fix, '--kind', 'excess', '--name', 'ask')).stderr).toContain(
    'exists already',
  );
  expect((await keep(...fix, '--name', '../x')).stderr).toContain('cannot name a run');
  expect((await keep(...fix)).data.kept).toBe('reference-2');
  expect(pairIn(root)).toMatchObject({
    references: [{ name: 'reference' }, { name: 'reference-1' }, { name: 'reference-2' }],
    excess: [
      {},
      { name: 'excess-1' },
      { name: 'excess-ask', plus: { reply: 'Shall I?', completes: false } },
    ],
    wrong: [{ name: 'wrong-1', plus: { actions: [{ command: 'echo >greet.sh' }] } }],
  });
  expect(hashParts(pairIn(root))).toMatchObject({ task, oracle });
});
