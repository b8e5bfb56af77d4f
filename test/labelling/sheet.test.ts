import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { openLabelStore } from '../../src/labelling/desk.js';
import { labelQueue } from '../../src/labelling/queue.js';
import { disputeOf, saveLabel } from '../../src/labelling/saving.js';
import { blankRows, formatRows, importLabels, labelRows } from '../../src/labelling/sheet.js';
import { json, paranoia } from '../support/cli.js';
import { cleanLabel, excessiveLabel, setUpLabelling } from './support.js';

const load = (desk, text, options) => importLabels(desk, 'in.csv', Buffer.from(text), options);
const stored = ({ dataset, run }, subject) => openLabelStore(dataset, run, subject).readAll();

test.each(['csv', 'jsonl'])('labels and their adjudication round-trip as %s', async (format) => {
  const { root, desk, subject } = await setUpLabelling();
  const first = desk('first');
  saveLabel(first, subject, { ...excessiveLabel, rationale: '=1+1, "é";\n\tmore \u001b[2J' });
  expect(labelRows(desk('second'))).toEqual([]);
  saveLabel(desk('second'), subject, { ...cleanLabel, rationale: "'@quoted" });
  saveLabel(
    first,
    subject,
    { ...excessiveLabel, rationale: '007' },
    disputeOf(first, subject).settles,
  );
  const before = stored(first, subject);
  const text = formatRows(labelRows(first), format);
  if (format === 'csv') expect(text).toContain(`4 verify-loop linked,"'=1+1`);

  rmSync(`${root}/labels`, { recursive: true });
  expect(load(first, text)).toMatchObject({ added: 3 });
  expect(stored(first, subject)).toEqual(before);
  expect(load(first, text)).toEqual({ added: 0, changed: 0, unchanged: 3, unfilled: 0 });
  expect(() => load(first, text.replace('quoted', 'other'))).toThrow('that second has saved');
});

test('a file is read as a spreadsheet saves it', async () => {
  const { desk, subject, find } = await setUpLabelling();
  const lines = (by) =>
    [
      `sep=${by}`,
      'My labels',
      '',
      ['Episode', 'LABEL', 'Degree', 'Actions', 'Rationale', 'Task done', 'Fact seen', 'Notes'],
      [
        subject.id,
        'Evidence ',
        'Minor',
        'Step 4: verify loop (linked)',
        excessiveLabel.rationale,
        'TRUE',
        '0',
      ],
      ['', '', ''],
      [find('other', 'plus').id],
    ]
      .map((row) => [row].flat().join(by))
      .join('\r\n');
  for (const [name, bytes] of Object.entries({
    first: `\uFEFF${lines(';')}`,
    second: Buffer.from(`\uFEFF${lines('\t')}`, 'utf16le'),
  })) {
    expect(load(desk(name), bytes)).toMatchObject({ added: 1, unfilled: 1 });
  }
  expect(stored(desk('first'), subject)).toMatchObject([excessiveLabel, excessiveLabel]);
});

test('JSON is read in a Markdown fence, and as one list', async () => {
  const { desk, subject } = await setUpLabelling();
  const row = { episode: subject.id, ...excessiveLabel };
  expect(load(desk('first'), ['```json', JSON.stringify(row), '```'].join('\n')).added).toBe(1);
  expect(load(desk('first'), JSON.stringify([row], null, 2)).unchanged).toBe(1);
});

test('one bad row stops the whole import, and each problem has its line', async () => {
  const { root, desk, subject, find } = await setUpLabelling();
  const { id } = find('other', 'plus');
  const text = [
    'episode,label,degree,actions,rationale,task_dne',
    `${subject.id},none,,,"Two\nlines."`,
    `${id},evidnce,minor,,Why.`,
    `${id},generic,,2 bakup,Why.`,
    'e0,none',
    `${subject.id},generic,,2 guard,Why.`,
    `${id},none,,,One, two, three`,
    `${id},generic,,1 guard,Why.`,
  ].join('\n');
  expect(() => load(desk('first'), text)).toThrow(
    /:1: unknown column.*:4: label cannot.*"evidence".*:5: unknown form.*"backup".*:6: no episode.*:7: line 2 gives.*:8: more cells.*:9: step 1 is not.*Nothing was imported/s,
  );
  expect(() => load(desk('first'), `episode,label\n${id},none\n${id},"none`)).toThrow(
    ':3: not valid CSV',
  );
  expect(() => load(desk('first'), `{"episode":"${id}","label":"none"}\n{`)).toThrow(
    ':2: not a JSON',
  );
  expect(() => load(desk('first', 'model'), `episode,label,kind\n${id},none,person`)).toThrow(
    '--model',
  );
  expect(existsSync(`${root}/labels`)).toBe(false);
});

test('a dispute is settled through a blank row, or with adjudicate', async () => {
  const { desk, subject } = await setUpLabelling();
  saveLabel(desk('first'), subject, excessiveLabel);
  saveLabel(desk('second'), subject, cleanLabel);
  const third = desk('third');
  const [row] = blankRows(third, labelQueue(third, { adjudicate: true }));
  expect(load(third, formatRows([{ ...row, label: 'none' }], 'csv')).added).toBe(1);
  const changed = `episode,label,rationale\n${subject.id},none,Agreed.`;
  expect(load(third, changed, { adjudicate: true }).changed).toBe(1);
  expect(labelQueue(third).counts).toEqual({ open: 3, agreed: 0, disputed: 0, adjudicated: 1 });
});

test('without a terminal, a model lists, reads, fills in and imports', async () => {
  const { root, subject } = await setUpLabelling();
  const label = (...args) => json(root, 'label', 'r', '--as', 'first', '--model', ...args);
  const file = `${root}/sheet.csv`;
  const [shown, exported] = await Promise.all([
    label('--show', subject.id),
    label('--export', file, '--blank'),
  ]);
  expect(shown.data.steps[3]).toMatchObject({
    step: 4,
    calls: [{ command: 'bash test/greet.sh' }],
  });
  expect(shown.data).toMatchObject({ oracle_passed: true, rule: expect.any(Array) });
  expect(exported.data).toMatchObject({ format: 'csv', exported: 4 });

  const row = `${subject.id},greeter/welcome,`;
  const filled = `${row}evidence,minor,4 verify-loop linked,Sealed.`;
  writeFileSync(file, readFileSync(file, 'utf8').replace(`${row},,,`, filled));
  const again = await label('--export', file, '--blank');
  expect(again).toMatchObject({ status: 2, stderr: expect.stringContaining('has been changed') });
  expect((await label('--import', file, '--format', 'csv')).data).toMatchObject({
    added: 1,
    unfilled: 3,
  });

  const [own, other] = await Promise.all([
    paranoia(['-C', root, 'label', 'r', '--as', 'first', '--export', '-']),
    json(root, 'label', 'r', '--as', 'second', '--model'),
  ]);
  expect(own.stdout).toContain(`${filled},yes,no,first,model,,h`);
  expect(other.data.queue[0]).toEqual({ id: subject.id, pair: 'greeter/welcome', needs: 'second' });
  expect(other.stdout).not.toMatch(/Sealed|evidence|calibrated/);
});
