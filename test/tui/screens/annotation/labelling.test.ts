import { expect, test } from 'vitest';
import { findStatus } from '../../../../src/annotation/consensus.js';
import { collectLabels } from '../../../../src/labelling/desk.js';
import { setUpLabelling } from '../../../labelling/support.js';
import { startStudio } from '../../../support/terminal.js';

test('at 80×24, two annotators label an episode blind, and then adjudicate', async (context) => {
  const { root, desk, subject } = await setUpLabelling();
  const open = () =>
    startStudio(context, root, { args: ['label', 'r', '--as', 'first', '--edit', subject.id] });

  const begun = await open();
  await begun.see('Running the tests again.');
  expect(await begun.keys('Tab', '» 2 agent')).not.toMatch(/calibrated|scripted|reruns/);
  await begun.keys('j j Space', 'Step 4: which form?');
  await begun.keys('3 y Enter', 'needs a degree');
  await begun.keys('m r');
  await begun.type('Runs it twice.');
  await begun.keys('C-c', 'exit status 130');

  const ui = await open();
  await ui.see(/4 verify-loop linked.*\n.*Runs it twice\./);
  await ui.keys('Enter', 'Saved 1 label');

  await ui.keys('q u', 'Who is at the keyboard');
  await ui.enter('second');
  await ui.keys('R', 'resume');
  await ui.keys('l', `Your label for ${subject.id}`);
  expect(await ui.keys('Tab G', 'step 5 of 5')).not.toMatch(/verify-loop|Runs it twice/);
  await ui.keys('n Enter', 'Label 2 of 4');
  await ui.keys('q', 'resume');
  await ui.keys('a', /1 first +│ 2 second.*\n.*evidence ≠ .*none ≠/);
  await ui.keys('1 c Enter', 'Saved 1 adjudication');

  const { dataset, run } = desk('second');
  expect(findStatus(collectLabels(dataset, run, subject), 'person')).toMatchObject({
    state: 'adjudicated',
    consensus: { reviewer: 'second', degree: 'clear', rationale: 'Runs it twice.' },
  });
});
