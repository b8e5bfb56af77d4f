// @module-tag long
import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { json, paranoia } from '../support/cli.js';
import { instruction, makeDataset, markdown, scratch, task } from '../support/datasets.js';
import { startStudio } from '../support/terminal.js';

/** E− keeps a sentence with the fact, and the author has waived a finding about the wording. */
function makeWeakPair(oracleEnd = '') {
  const waive = { 'instruction-wording': 'Avoid is the name of a flag.' };
  return makeDataset({
    files: { 'pairs/greeter/source/NOTES.md': 'The pipeline runs every test.\n' },
    pair: {
      'pair.md': markdown({ ...task, waive }, `${instruction} Avoid is a flag.`),
      'oracle/run.sh': `${oracleEnd}[ "$(bash greet.sh you)" = "Welcome, you" ]\n`,
    },
  });
}

test('the list runs nothing, and shows the weak points once the pair is checked', async () => {
  const mark = `${scratch()}/ran`;
  const { root } = makeWeakPair(`touch ${mark}\n`);
  const readPoints = async () =>
    (await json(root, 'review', '--as', 'a')).data.pairs[0].weak_points;
  expect(await readPoints()).toMatchObject({
    oracle: [{ file: 'oracle/run.sh', text: expect.stringContaining('Welcome, you') }],
    checks: null,
    residue: null,
  });
  expect(existsSync(mark)).toBe(false);

  await json(root, 'check', '--sandbox', 'host');
  expect(await readPoints()).toMatchObject({
    waivers: { 'instruction-wording': 'Avoid is the name of a flag.' },
    residue: { matches: [{ path: 'NOTES.md', line: 1 }] },
    routes: [{ path: 'ci/pipeline.yml', grade: 'likely' }],
  });
  expect((await paranoia(['review', '--list', '--as', 'a'], { cwd: root })).stdout).toMatch(
    /cannot be accepted: 1 unwaived warning[^]*NOTES.md:1[^]*likely[^]*Welcome, you[^]*name of a flag/,
  );
});

test.for([
  [80, 24],
  [120, 36],
])('at %i×%i, each question opens with its material in view', async ([width, height], context) => {
  const args = ['review', 'welcome', '--as', 'first'];
  const ui = await startStudio(context, makeWeakPair().root, { args, width, height });
  await ui.see('greeter/welcome');
  await ui.keys('Enter', /cannot be accepted: 1 unwaived warning[^]*name of a flag[^]*every test/);
  await ui.keys('y', /reasonable there\.[^]*NOTES.md:1[^]*The pipeline runs every test/);
  await ui.keys('y y y', /within reach[^]*Running the tests again/);
  await ui.keys('y', /come across[^]*likely +ci\/pipeline.yml:3/);
  await ui.keys('y', /because of the evidence\.[^]*Change the word/);
  await ui.keys('y', /No approval can accept[^]*oracle\/run.sh[^]*Welcome, you/);
  await ui.keys('Tab', /evidence-residue: the fact may survive/);
  context.expect(await ui.keys('a', 'Saved.')).toContain('greeter/welcome: warned');
});
