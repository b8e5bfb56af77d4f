import { expect, test } from 'vitest';
import { openDataset } from '../../../../src/dataset/dataset.js';
import { keptSegments, saveCode } from '../../../../src/mining/coding/codes.js';
import { drawHoldout, readHoldout, saveAssignment } from '../../../../src/mining/coding/holdout.js';
import { holdoutReport } from '../../../../src/mining/coding/reports.js';
import { keep, makeCandidates, makeKeptSegments, person } from '../../../mining/coding/support.js';
import { writeFiles } from '../../../support/datasets.js';
import { startStudio } from '../../../support/terminal.js';

test('at 80×24, a reviewer codes blind, goes back and settles, and a late holdout is marked', async (context) => {
  const { root, dataset, ids } = await makeCandidates(3);
  for (const id of ids) saveCode(dataset, id, person('first'), keep('sealed \u001b[2J'));
  writeFiles(root, { 'mining/settings.yaml': 'format: 1\nprivacy: { names: [task] }\n' });
  const ui = await startStudio(context, root, { args: ['studio', '--as', 'second'] });
  await ui.see('Next:');
  await ui.keys('m', '3 to code');
  expect(await ui.keys('c', 'Code 1 of 3')).toMatch(
    /Do [A-Z]+_[\da-f]{8} [^]*! flagged[^]*6 output is a validator/,
  );
  await ui.keys('r', 'no codes yet');
  expect(await ui.keys('y', 'Code: what')).not.toContain('sealed');
  await ui.keys('Enter', 'needs a code');
  await ui.enter('own rerun', 'Rationale for');
  await ui.enter('Nothing had changed.', 'Code 2 of 3');
  expect(await ui.keys('y', '1  own rerun')).not.toContain('sealed');
  await ui.enter('1', 'Rationale for “own rerun”');
  await ui.enter('Again.', 'Code 3 of 3');
  expect(await ui.keys('4 p', 'Yours: exclude, safety-refusal')).not.toContain('sealed');
  await ui.keys('1', /1 disputed, 2 kept[^]*not-over-defensive +1/);

  await ui.keys('d', /a first: keep as “sealed \^\[\[2J”.*\n.*b second: exclude/);
  await ui.keys('d', 'Both keep it');
  await ui.keys('b s', /1 left[^]*1 no consensus/);
  expect(keptSegments(openDataset(root)).map(({ codes }) => codes.length)).toEqual([1, 2]);
  await ui.keys('p n', 'New pair');

  await ui.keys('Escape q q q u', 'Who is at the keyboard');
  await ui.enter('third');
  await ui.keys('m', 'hold out a sample');
  const consolidated = JSON.stringify({ basis: 'codes', builders: ['first'] });
  writeFiles(root, { 'mining/consolidation.json': consolidated });
  await ui.keys('o', 'f draw anyway');
  await ui.keys('f', 'Assign 1 of 1');
  expect(readHoldout(dataset).late).toBe(true);
});

test('at 80×24, an outsider assigns the holdout blind, and then settles', async (context) => {
  const { root, dataset } = await makeKeptSegments(3);
  for (const id of drawHoldout(dataset, { size: 2 }).segments)
    saveAssignment(dataset, id, person('third'), 'continuous-integration');
  const ui = await startStudio(context, root, { args: ['mine', 'holdout', '--as', 'fourth'] });
  expect(await ui.see('Assign 1 of 2')).not.toMatch(/third|continuous|rerun/);
  await ui.keys('/');
  await ui.enter('continuous-int', /! flagged[^]*› continuous-integration/);
  await ui.keys('Enter', 'Assign 2 of 2');
  await ui.keys('x', /coverage +50.0%/);
  await ui.keys('d', /a fourth: no situation.*\n.*b third: continuous-integration/);
  await ui.keys('b', /after discussion +100.0%/);
  expect(holdoutReport(openDataset(root)).pending.disputed).toEqual([]);
});
