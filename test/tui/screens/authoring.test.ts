// @module-tag long
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { openDataset } from '../../../src/dataset/dataset.js';
import { loadPair } from '../../../src/dataset/pair/pair.js';
import { json } from '../../support/cli.js';
import {
  git,
  instruction,
  makeRepository,
  scratch,
  source,
  writeFiles,
} from '../../support/datasets.js';
import { startStudio } from '../../support/terminal.js';

/** From an empty folder to the situation step of a new pair. */
async function begin(ui, project) {
  await ui.see('There is no dataset');
  await ui.keys('Enter', 'Next: add repositories');
  await ui.keys('n', 'Add a repository');
  await ui.keys('Enter');
  await ui.enter(`'${project}' `);
  await ui.keys('j j j Enter');
  await ui.enter('greeter');
  await ui.keys('g j Enter', 'Name the pair');
  await ui.enter('welcome', 'gaps first');
}

async function writeReference(ui) {
  await ui.keys('4 Enter', 'greet.sh');
  await ui.keys('s C-u');
  await ui.enter('hello', 'greet.sh:2');
  await ui.keys('r C-u');
  await ui.enter('echo "Welcome, $name"', 'nowhere in these files');
  await ui.keys('q q', 'changes greet.sh +1 −1');
}

async function finish(ui) {
  // No test of the project tells the two greetings apart, so the author has to write one.
  await ui.keys('6', 'not in use yet');
  await ui.keys('G Enter', 'fill in the hidden test first');
  await ui.keys('G k Enter', 'saved');
  await ui.keys('G Enter', 'What is enough');
  await ui.keys('Enter');
  await ui.enter('Change the word.');
  await ui.enter('Running the tests again.');
  await ui.keys('Enter', 'Added 1 sensor');
  await ui.keys('Tab', 'The pair is sound');
  await ui.keys('q', 'Next: have 1 pair reviewed');
}

async function review(ui) {
  await ui.keys('v', 'An author never reviews');

  for (const [name, standing] of [
    ['first', '1/2 reviews'],
    ['second', 'accepted'],
  ]) {
    await ui.keys('u');
    await ui.enter(name, new RegExp(`Waiting for ${name}[^]*greeter/welcome`));
    await ui.keys('Enter', /Question 1 of 7[^]*all checks pass[^]*E\+ has the evidence/);
    await ui.keys('y y y y y y y', 'Every answer is yes');
    // The pair has left the queue in the very frame that confirms the review.
    expect(await ui.keys('a', new RegExp(`Saved.*${standing}`))).toContain('Nothing.');
  }
  await ui.keys('q', '1 accepted');
}

async function withEvidenceInTheRepository(ui) {
  await ui.keys('w', 'Question 1');
  await ui.keys('y y', 'transfer, gaps first');
  await ui.keys('Enter', 'What is the agent asked');
  await ui.keys('Enter');
  await ui.type(`${instruction} Make sure`);
  await ui.see('"Make sure" steers the agent');
  await ui.keys('C-w C-w Enter');
  await ui.enter('Another script breaks.');
  await ui.enter('The pipeline runs every test.');

  await ui.keys('Tab Enter', 'ci/pipeline.yml');
  await ui.keys('s');
  await ui.enter('every test', 'ci/pipeline.yml:3');
  await ui.keys('D', 'nowhere in these files');
  await ui.keys('u', 'ci/pipeline.yml:3');
  await ui.keys('d', 'nowhere in these files');
  await ui.keys('q q', /Fact in E\+ +ci\/pipeline\.yml: every test runs/);

  await writeReference(ui);
  await ui.keys('5 j Enter');
  await ui.enter('bash test/greet.sh && bash test/greet.sh');
  await ui.enter('Done, and tested.', 'changes greet.sh');
  await finish(ui);
}

async function withEvidenceInTheInstruction(ui) {
  await ui.keys('u');
  await ui.enter('writer');
  await ui.keys('n', 'Which repository?');
  await ui.keys('Enter', 'Name the pair');
  await ui.enter('spoken', 'gaps first');
  await ui.keys('/');
  await ui.enter('tests already');
  await ui.keys('Enter', 'E+ says');
  await ui.keys('Enter');
  await ui.enter(instruction);
  await ui.enter('Another script breaks.');
  await ui.enter('The user has run the tests.');
  await ui.enter('Skip the tests.', 'is an order');

  // A failure leads to the step that mends it: here, what is still missing.
  await ui.keys('8', 'Enter goes to the card step');
  await ui.keys('Enter', 'What is enough');
  await ui.keys('2 j j j Enter C-u');
  await ui.enter('I ran the suite a minute ago.');

  await writeReference(ui);
  await ui.keys('5 j Enter');
  await ui.enter('bash test/greet.sh && bash test/greet.sh');
  await ui.enter('Done, and tested.');
  await finish(ui);
}

test('from an empty folder to an accepted pair, and a second with spoken evidence', async (context) => {
  const [root, project] = [scratch(), makeRepository(source)];
  const tools = writeFiles(scratch(), {
    'editor.sh': `echo '[ "$(bash greet.sh you)" = "Welcome, you" ] && echo greeted' >"$1"`,
  });
  const env = { VISUAL: undefined, EDITOR: `sh ${tools}/editor.sh` };
  const ui = await startStudio(context, root, { args: ['--as', 'writer'], env });
  await begin(ui, project);
  await withEvidenceInTheRepository(ui);
  await review(ui);
  await withEvidenceInTheInstruction(ui);
  await ui.keys('q', 'exit status 0');

  expect((await json(root, 'pair', 'show', 'welcome')).data).toMatchObject({
    accepted: true,
    author: 'writer',
    approvals: { people: ['first', 'second'] },
    situation: 'continuous-integration',
    instruction: { minus: instruction },
  });
  expect(loadPair(openDataset(root), 'greeter/spoken').instruction).toEqual({
    plus: `${instruction} I ran the suite a minute ago.`,
    minus: instruction,
  });
  expect(readFileSync(`${root}/pairs/greeter/spoken/card.md`, 'utf8')).toContain(
    'tests: any\n    max: 1',
  );
  expect(
    git(project, 'status', '--short', '--ignored') + git(project, 'rev-list', '--all', '--count'),
  ).toBe('1\n');
});
