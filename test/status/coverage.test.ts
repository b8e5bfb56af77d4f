import { expect, test } from 'vitest';
import { json } from '../support/cli.js';
import { makeDataset } from '../support/datasets.js';

test("coverage is set against the paper's policy", async () => {
  const { root } = makeDataset();
  expect((await json(root, 'coverage')).data.short_situations).toHaveLength(43);
  const { data } = await json(root, 'coverage', '--preset', 'paper');
  expect([data.met, data.short_situations.length, data.uneven_repositories.length]).toEqual([
    false,
    44,
    3,
  ]);
});
