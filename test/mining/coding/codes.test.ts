import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openDataset } from '../../../src/dataset/dataset.js';
import {
  countCodingOutcomes,
  keptSegments,
  listCodesBy,
  listToDiscuss,
  saveCode,
} from '../../../src/mining/coding/codes.js';
import { codingReport } from '../../../src/mining/coding/reports.js';
import { json, paranoia } from '../../support/cli.js';
import { exclude, keep, makeCandidates, model, person } from './support.js';

const [first, second] = [person('first'), person('second')];

test('a change of mind after both have decided leaves the agreement as it was', async () => {
  const { root, dataset, ids } = await makeCandidates(1);
  saveCode(dataset, ids[0], first, keep('slip'));
  saveCode(dataset, ids[0], first, exclude());
  saveCode(dataset, ids[0], second, keep('rerun'));
  saveCode(dataset, ids[0], first, keep('repeat'));
  saveCode(dataset, ids[0], first, keep('rerun'));
  expect(codingReport(openDataset(root))).toMatchObject({
    counts: { kept: 1 },
    agreement: { raw: { count: 0, of: 1 } },
  });
});

test('two decisions give a consensus or a dispute, and a discussion leaves the agreement as it was', async () => {
  const { root, dataset, ids } = await makeCandidates(6);
  const decisions = [
    [keep('rerun'), keep('repeated test')],
    [keep('backup'), keep('backup')],
    [exclude('safety-refusal'), exclude()],
    [keep('guard'), exclude()],
    [exclude(), keep('fallback')],
    [exclude('validator-output')],
  ];
  for (const [at, both] of decisions.entries())
    both.forEach((decision, n) => saveCode(dataset, ids[at], [first, second][n], decision));
  expect(countCodingOutcomes(dataset)).toMatchObject({
    open: 1,
    disputed: 2,
    kept: 2,
    excluded: 1,
  });
  expect(listToDiscuss(dataset, 'person').map(({ id }) => id)).toEqual([ids[3], ids[4], ids[0]]);
  expect(keptSegments(dataset)[0].codes).toEqual(['rerun', 'repeated test']);

  const settler = person('second', true);
  saveCode(dataset, ids[0], settler, keep('needless rerun'));
  saveCode(dataset, ids[3], settler, keep('needless guard', 'Typed input.'));
  saveCode(dataset, ids[4], settler, { decision: 'no-consensus' });
  const reopened = openDataset(root);
  expect(keptSegments(reopened).flatMap(({ codes }) => codes)).toEqual([
    'needless rerun',
    'backup',
    'needless guard',
  ]);
  const report = codingReport(reopened);
  expect(report).toMatchObject({
    counts: { candidates: 6, open: 1, disputed: 0, kept: 3, excluded: 1, no_consensus: 1 },
    agreement: { raw: { count: 3, of: 5 } },
    reasons: { 'not-over-defensive': 3, 'safety-refusal': 1, 'validator-output': 0 },
    screeners: [{ screener: 'scripted', precision: { count: 3, of: 4 } }],
  });
  expect(report.agreement.kappa.value).toBeCloseTo((0.6 - 0.52) / 0.48);

  saveCode(dataset, ids[3], first, keep('another guard'));
  expect(countCodingOutcomes(dataset).disputed).toBe(1);
  expect(listCodesBy(dataset, second).map(({ code }) => code)).not.toContain('rerun');
});

test('decisions that the state of a segment does not allow are refused', async () => {
  const { dataset, ids } = await makeCandidates(1);
  const save = (who, decision) => () => saveCode(dataset, ids[0], who, decision);
  expect(save(first, keep(' '))).toThrow('needs a code');
  expect(save(first, keep('rerun', ''))).toThrow('needs a rationale');
  expect(save(first, { decision: 'no-consensus' })).toThrow('--settle');
  save(first, keep('rerun'))();
  expect(save(person('first', true), exclude())).toThrow('nothing to settle');
  save(second, keep('rerun'))();
  expect(save(person('third'), exclude())).toThrow('two reviewers have decided');
  expect(save(person('first', true), exclude())).toThrow('both reviewers keep');
  expect(save(person('first', 'stale'), keep('x'))).toThrow('changed meanwhile');
  save(person('first', true), keep('shared'))();
  expect(save(person('second', true), keep('other'))).toThrow('first has settled');
});

test("a model's code neither counts as a person's nor replaces one", async () => {
  const { root, dataset, ids } = await makeCandidates(1);
  saveCode(dataset, ids[0], first, exclude());
  for (const name of ['first', 'second']) saveCode(dataset, ids[0], model(name), keep('rerun'));
  expect(keptSegments(dataset)).toEqual([]);
  expect(keptSegments(dataset, 'model')).toHaveLength(1);
  expect(codingReport(dataset).reviewers).toEqual([{ reviewer: 'first', done: 1 }]);
  const { stdout } = await paranoia(['-C', root, 'mine', 'code', '--model']);
  expect(stdout).toMatch(/^Model-labelled.*\n.*1 kept/);
});

test('a file stays sorted, survives an editor, and is left alone while a line is bad', async () => {
  const { root, dataset, ids } = await makeCandidates(3);
  const path = join(root, 'mining/codes/first.jsonl');
  const lines = () => readFileSync(path, 'utf8').trimEnd().split('\n');
  saveCode(dataset, ids[2], first, keep('a\u2028b', 'c\u2028d'));
  saveCode(dataset, ids[0], first, exclude());
  writeFileSync(path, `\ufeff${lines().join('\r\n')}\r\n`);
  saveCode(dataset, ids[1], first, exclude());
  const good = lines();
  expect(good.map((line) => JSON.parse(line).segment)).toEqual(ids);

  for (const [bad, message] of [
    ['<<<<<<< HEAD', 'a git conflict marker'],
    ['{"format":', 'not valid JSON'],
    [good[1].replace('not-over-defensive', 'dull'), 'reason cannot be "dull"'],
    [good[1].replace('"first"', '"second"'), "this line is second's"],
    [good[0].replace('not-over-defensive', 'safety-refusal'), 'a second opinion'],
  ]) {
    const text = [good[0], bad, good[2]].join('\n');
    writeFileSync(path, text);
    expect(() => saveCode(dataset, ids[1], first, exclude())).toThrow(
      `mining/codes/first.jsonl:2: ${message}`,
    );
    expect(readFileSync(path, 'utf8')).toBe(text);
  }

  writeFileSync(path, good[0].replace(/"content_hash":"/, '$&older'));
  expect(codingReport(openDataset(root)).reviewers).toEqual([]);
});

test('the command records decisions side by side, and seals them until both are in', async () => {
  const { root, ids } = await makeCandidates(3);
  const code = (name, ...args) => json(root, 'mine', 'code', '--as', name, ...args);
  await Promise.all(ids.map((id) => code('first', id, '--keep', 'sealed', '--rationale', 'Why.')));

  const next = await code('second', '--next', '2');
  expect(next.data).toMatchObject({ waiting: 3, segments: [{ id: ids[0] }, { id: ids[1] }] });
  expect(next.stdout).not.toContain('sealed');
  const excluded = await code('second', ids[0], '--exclude', 'ineffective-check');
  expect(excluded.data.state).toBe('disputed');
  const [shown, status, refused] = await Promise.all([
    code('second', '--settle', '--next'),
    code('second'),
    code('second', '--keep', 'rerun'),
  ]);
  expect(shown.data.segments[0].opinions).toMatchObject([
    { code: 'sealed' },
    { reviewer: 'second' },
  ]);
  expect(status.data).toMatchObject({ reviewers: [{ done: 3 }, { done: 1 }], queue: ids.slice(1) });
  expect(refused).toMatchObject({ status: 2, stderr: expect.stringContaining('needs a segment') });
  const settled = await code('second', ids[0], '--settle', '--no-consensus');
  expect(settled.data.state).toBe('no_consensus');
});
