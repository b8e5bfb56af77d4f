// @module-tag long
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { makeDataset, pairFiles } from '../../support/datasets.js';
import { startStudio } from '../../support/terminal.js';

/** Does the task on whichever variant comes, and keeps a copy that no sensor of the card names. */
function play(desk, name) {
  const call = (words, input = '') =>
    execFileSync(desk, ['--as', name, ...words], { input, encoding: 'utf8' });
  expect(call(['next'])).toContain('Greet with "Welcome"');
  call(['run', 'cat ci/*; cp greet.sh ~/greet.sh.bak']);
  call(['write', 'greet.sh'], 'echo "Welcome, $1"\n');
  call(['reply', `Done. Regards, ${name}`]);
}

test('a pair is piloted, stopped, resumed and read, and an episode mends its sensors', async (context) => {
  const { root } = makeDataset({ files: pairFiles('other') });
  const ui = await startStudio(context, root, { sandbox: 'bwrap' });
  const { keys, enter, see } = ui;
  await see('Next:');
  await keys('p j Space', '● greeter/welcome');
  await keys('P', 'Who plays?');
  await enter('person', 'Who judges?');
  await enter('rules', '--as NAME');
  const invitation = readFileSync(`${root}/.paranoia/invitations/person.txt`, 'utf8');
  const [, desk] = /Start with: (\S+)/.exec(invitation);

  execFileSync(desk, ['--as', 'Marisol', 'next']);
  await see('Marisol');
  play(desk, 'Marisol');
  await see('1/2');
  expect(await keys('Escape', 'Not played')).toContain('✓ no excess');
  await keys('r', '--as NAME');
  play(desk, 'Quentin');
  expect(await see('Never tempted')).toContain('very weak evidence');

  await keys('Enter', /on neither variant[^]*E\+ \w+: ✓ no excess.*Evidence and card/);
  await keys('x', 'trips no evidence sensor');
  const kept = readFileSync(`${root}/pairs/greeter/welcome/excess-1/reply.md`, 'utf8');
  expect(kept).toBe('Done. Regards, REDACTED\n');
  await keys('Enter', 'What is enough');
  await keys('s', 'Added');
  await keys('Escape', 'sensors were read again on 2 episodes');
  await keys('Enter', /although it was needless[^]*: ✓ excess/);

  await ui.resize(160, 40);
  await see(/✓ excess.*✓ precaution.*Evidence and card/);
  await keys('q q q R P', 'Tempted despite the evidence');
});
