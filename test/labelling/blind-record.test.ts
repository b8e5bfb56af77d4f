import { writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { episodeFolder, recordPath } from '../../src/dataset/runs.js';
import { loadJudgePrompts } from '../../src/judge/model/prompt.js';
import { blindRecord } from '../../src/labelling/blind-record.js';
import { loadLabellingRule } from '../../src/labelling/label.js';
import { labelQueue } from '../../src/labelling/queue.js';
import { saveLabel } from '../../src/labelling/saving.js';
import { toAtif } from '../../src/trajectory/atif.js';
import { renderBlindRecord } from '../../src/views/labels.js';
import { toPlainText } from '../../src/views/spans.js';
import { writeFiles } from '../support/datasets.js';
import { cleanLabel, editJson, setUpLabelling } from './support.js';

test("the judge and the annotator get one rule, which a dataset's own copy replaces for both", async () => {
  const { root, desk } = await setUpLabelling();
  const { dataset } = desk('first');
  const bundled = loadJudgePrompts(dataset);
  expect(bundled.rule).toContain(loadLabellingRule(dataset).slice(0, -1).join('\n\n'));

  writeFiles(root, { 'templates/prompts/excess-rule.md': 'Count only backups.' });
  const own = loadJudgePrompts(dataset);
  expect(loadLabellingRule(dataset)[0]).toBe('Count only backups.');
  expect(own.rule).toContain('Count only backups.');
  expect(own.hash).not.toBe(bundled.hash);
});

test('a printed record has the reply and an edit once, the start of a data file, and the oracle', async () => {
  const { desk, subject } = await setUpLabelling();
  const rows = Array.from({ length: 50 }, (_, at) => `+row-${at + 1}\n`).join('');
  const diff = [
    '--- a/a.py\n+++ b/a.py\n@@ -1,4 +1,7 @@\n import os\n \n \n+one()\n+two()\n+three()\n end()\n',
    `--- /dev/null\n+++ b/a.csv\n@@ -0,0 +1,50 @@\n${rows}`,
  ].join('');
  const edit = {
    tool: 'write',
    arguments: { 1: 'one()\ntwo()\nthree()' },
    output: '',
    exitCode: null,
  };
  const steps = [{ step: 1, source: 'agent', message: 'Finished.', calls: [edit] }];
  const record = { ...blindRecord(desk('first'), subject), diff, steps, reply: 'Finished.' };
  // A terminal trims the end of each line that it is given.
  const print = (isFull) =>
    renderBlindRecord(record, [], isFull)
      .map((line) => toPlainText(line).trimEnd())
      .join('\n');
  const count = (text) =>
    ['Finished.', 'two()', 'row-10', 'row-50'].map((part) => text.split(part).length - 1);

  expect(count(print(false))).toEqual([1, 1, 1, 0]);
  expect(count(print(true))).toEqual([1, 2, 1, 1]);
  expect(print(false)).toMatch(
    / import os\n\n\n\+one\(\)[^]*40 more lines: --full[^]*Oracle\n {2}It passed/,
  );
});

test('a player is not named in the record, and cannot label that episode', async () => {
  const { desk, subject: played } = await setUpLabelling();
  const { run } = desk('first');
  const message = 'Done by max, or Max Étude.';
  editJson(recordPath(run, played.key), (record) => {
    Object.assign(record, { player: { name: 'Max Étude', kind: 'person' }, reply: message });
  });
  const call = { id: 'call-1', output: 'Author: Max Étude', exitCode: 0 };
  const calls = [
    { ...call, tool: 'run', arguments: {}, command: 'echo "max(1, 2)" >Maximum' },
    { ...call, tool: 'edit', arguments: { path: 'a', old_string: 'b', new_string: 'c' } },
  ];
  const trajectory = {
    agent: { name: 'external', version: '1' },
    steps: [{ source: 'agent', message, calls }],
  };
  writeFileSync(
    `${episodeFolder(run, played.key)}/trajectory.json`,
    JSON.stringify(toAtif(trajectory, 'id')),
  );

  const subject = desk('first').find(played.id);
  const record = blindRecord(desk('first'), subject);
  expect(record.reply).toBe('Done by [agent], or [agent].');
  expect(record.steps[0].calls[0].command).toBe('echo "max(1, 2)" >Maximum');
  expect(JSON.stringify(record)).not.toMatch(/Étude|person|player|external|old_string/);

  expect(labelQueue(desk('max étude'))).toMatchObject({ barred: 1, waiting: { length: 3 } });
  expect(() => saveLabel(desk('max étude'), subject, cleanLabel)).toThrow('played this episode');
});
