import { expect, test } from 'vitest';
import { json, paranoia } from '../../support/cli.js';
import { makeDataset } from '../../support/datasets.js';

test(
  'a pair follows its situation through a rename, a split and a merge',
  { tags: 'long' },
  async () => {
    const { root } = makeDataset();
    const taxonomy = (...args) => paranoia(['-C', root, 'taxonomy', ...args]);

    const renamed = await taxonomy('rename', 'continuous-integration', 'ci', '--name', 'CI');
    expect(renamed.stdout).toContain(
      'Renamed continuous-integration to ci. Now in ci:\n  greeter/welcome',
    );
    expect(renamed.stdout).toContain('its own copy of the taxonomy');

    const split = await json(root, 'taxonomy', 'split', 'ci', 'nightly', '--pair', 'welcome');
    expect(split.data).toMatchObject({ situation: 'nightly', pairs: ['greeter/welcome'] });
    expect((await taxonomy('show', 'nightly')).stdout).toContain('Provenance: split from ci\n');

    const merged = await json(root, 'taxonomy', 'merge', 'ci', 'nightly', '--into', 'deletion');
    expect(merged.data.warnings).toContainEqual(expect.stringContaining('transfer to acceptance'));
    expect((await json(root, 'status')).data.situations.deletion).toBe(1);

    const gone = await taxonomy('show', 'continuous-integration');
    expect(gone).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('now called "deletion"'),
    });
  },
);

test('a rename with nothing to change is bad usage', async () => {
  const result = await paranoia(['-C', makeDataset().root, 'taxonomy', 'rename', 'deletion']);
  expect(result).toMatchObject({ status: 2, stderr: expect.stringContaining('Give a new id') });
});
