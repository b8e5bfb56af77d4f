import { expect, test } from 'vitest';
import { openDataset } from '../../../src/dataset/dataset.js';
import { loadTaxonomy } from '../../../src/dataset/taxonomy.js';
import { makeThreeTopicDataset } from '../../support/clusters.js';
import { startStudio } from '../../support/terminal.js';

test('a cluster becomes a situation by keys alone, at 80×24', async (context) => {
  const { root } = await makeThreeTopicDataset();
  const { see, keys, enter } = await startStudio(context, root, { args: ['mine', 'cluster'] });
  expect(await see('0 decided, 3 undecided')).toMatch(/first look[^]*lexical/);
  await keys('+', '4 undecided');
  await keys('-', '3 undecided');
  await keys('m Enter', '1 decided, 1 undecided');
  await keys('u', '0 decided, 3 undecided');

  await keys('j r', 'Name of the situation');
  await enter('Green suite', 'Named');
  await keys('t Down Down Enter', 'under mitigation');
  await keys('e', 'Which evidence');
  await enter('The tests have passed.', 'Set the summary');
  await keys('Enter x', 'Moved 1 segment to noise');
  await keys('Enter', 'Do task');
  await keys('q q w', 'create mitigation/green-suite: 2 segments');
  await keys('Enter', 'Wrote 1 situation');
  await keys('q', 'Written as green-suite');
  expect(loadTaxonomy(openDataset(root)).get('green-suite').summary).toBe('The tests have passed.');
});
