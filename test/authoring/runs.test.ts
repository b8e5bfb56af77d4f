import { expect, test } from 'vitest';
import { openDataset } from '../../src/dataset/dataset.js';
import { loadPair } from '../../src/dataset/pair/pair.js';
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
