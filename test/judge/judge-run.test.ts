import { expect, test } from 'vitest';
import { judgeRun, openDataset, openRun, plannedEpisodes, readVerdict } from '../../src/index.js';
import { playWithCopiedPairs } from './support.js';

test('a sample has the same pairs for every agent, and a larger sample includes a smaller one', async () => {
  const run = openRun(
    openDataset(await playWithCopiedPairs(['a', 'b'], ['noop', 'reference'])),
    'r',
  );
  for (const sample of [1, 2]) {
    await judgeRun(run, { sample, variant: 'plus' });
    const judged = plannedEpisodes(run.manifest).filter((key) => readVerdict(run, key, 'rules'));
    expect([judged.length, new Set(judged.map(({ pair }) => pair)).size]).toEqual([
      2 * sample,
      sample,
    ]);
  }
});
