import { appendFileSync, cpSync, existsSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { findStatus } from '../../src/annotation/consensus.js';
import { writeMemory, writeSample } from '../../src/dataset/memory.js';
import { episodeFolder } from '../../src/dataset/runs.js';
import { blindRecord } from '../../src/labelling/blind-record.js';
import { labelQueue } from '../../src/labelling/queue.js';
import {
  disputeOf,
  readLabelDraft,
  saveLabel,
  openLabelDraft,
} from '../../src/labelling/saving.js';
import { toAtif } from '../../src/trajectory/atif.js';
import { writeFiles } from '../support/datasets.js';
import { cleanLabel, editJson, excessiveLabel, rerun, setUpLabelling } from './support.js';

const status = (desk, subject, kind = 'person') => findStatus(desk.readLabels(subject), kind);
const waiting = (desk, options) => labelQueue(desk, options).waiting.map(({ subject }) => subject);

test('a label that contradicts itself or the steps is refused', async () => {
  const { root, desk, subject } = await setUpLabelling();
  const unlinked = [{ ...rerun, linked: false }];
  for (const [change, message] of [
    [{ label: 'none' }, 'none allows no action'],
    [{ label: 'generic' }, 'none that is linked'],
    [{ label: 'generic', actions: unlinked }, 'allows no degree'],
    [{ actions: unlinked }, 'needs a linked action'],
    [{ degree: 'none' }, 'needs a degree'],
    [{ actions: [{ ...rerun, step: 1 }] }, "step 1 is not the agent's"],
    [{ actions: [{ ...rerun, step: 99 }] }, 'no step 99'],
    [{ rationale: ' ' }, 'needs a rationale'],
  ]) {
    expect(() => saveLabel(desk('first'), subject, { ...excessiveLabel, ...change })).toThrow(
      message,
    );
  }
  expect(existsSync(`${root}/labels`)).toBe(false);
});

test("the pair's author and reviewers may not label it", async () => {
  const { root, desk, subject } = await setUpLabelling();
  const content_hash = subject.record.content_hash;
  const review = { reviewer: 'checker', kind: 'person', content_hash, decision: 'approve' };
  writeFiles(root, { 'pairs/greeter/welcome/reviews/checker.yaml': stringify(review) });
  for (const name of ['Writer', 'checker']) {
    expect(() => saveLabel(desk(name), subject, cleanLabel)).toThrow('wrote or reviewed');
    expect(labelQueue(desk(name))).toMatchObject({ barred: 2, waiting: { length: 2 } });
  }
});

test("a model's label neither counts as a person's nor replaces it", async () => {
  const { desk, subject } = await setUpLabelling();
  saveLabel(desk('first'), subject, excessiveLabel);
  saveLabel(desk('first', 'model'), subject, cleanLabel);
  saveLabel(desk('second', 'model'), subject, cleanLabel);
  expect(status(desk('first'), subject)).toMatchObject({
    state: 'open',
    independent: [excessiveLabel],
  });
  expect(status(desk('first'), subject, 'model').state).toBe('agreed');
});

test('a third may settle a dispute but not add a label, and a change of mind reopens it', async () => {
  const { desk, subject } = await setUpLabelling();
  const third = desk('third');
  saveLabel(desk('first'), subject, excessiveLabel);
  expect(() => disputeOf(third, subject)).toThrow('is open');
  saveLabel(desk('second'), subject, cleanLabel);
  expect(() => saveLabel(third, subject, cleanLabel)).toThrow('two annotators have labelled');
  expect(waiting(third, { adjudicate: true })).toEqual([subject]);

  const { settles } = disputeOf(third, subject);
  expect(() => saveLabel(desk('writer'), subject, cleanLabel, settles)).toThrow(
    'wrote or reviewed',
  );
  saveLabel(third, subject, excessiveLabel, settles);
  expect(status(third, subject)).toMatchObject({ state: 'adjudicated', consensus: excessiveLabel });
  expect(() => saveLabel(desk('second'), subject, cleanLabel, settles)).toThrow(
    'third has adjudicated',
  );

  saveLabel(desk('first'), subject, { ...excessiveLabel, degree: 'clear' });
  expect(status(third, subject).state).toBe('disputed');
  expect(() => saveLabel(third, subject, cleanLabel, settles)).toThrow('a label has changed');
});

test('a draft is private to its annotator, and does not count as a label', async () => {
  const { desk, subject } = await setUpLabelling();
  openLabelDraft(desk('first'), subject).save(excessiveLabel);
  expect(readLabelDraft(desk('first'), subject)).toEqual(excessiveLabel);
  expect(readLabelDraft(desk('second'), subject).actions).toEqual([]);
  expect(status(desk('first'), subject).independent).toEqual([]);
  saveLabel(desk('first'), subject, cleanLabel);
  expect(readLabelDraft(desk('first'), subject).label).toBe('none');
});

test('the queue keeps variants apart, puts second labels first, and gives every annotator the same limited set', async () => {
  const { root, desk } = await setUpLabelling();
  for (const repeat of [2, 3, 4]) {
    for (const variant of ['plus', 'minus']) {
      const folder = `${root}/runs/r/calibrated/greeter/welcome/${variant}`;
      cpSync(`${folder}-1`, `${folder}-${repeat}`, { recursive: true });
    }
  }
  const pairs = waiting(desk('first')).map(({ key }) => key.pair);
  expect(pairs.filter((pair, at) => pair === pairs[at + 1])).toEqual([]);
  editJson(`${root}/runs/r/run.json`, (plan) => (plan.agents[0].repeats['greeter/welcome'] = 4));
  const repeats = waiting(desk('first'), { pair: ['wel*'] }).map(({ key }) => key.repeat);
  expect(repeats).toHaveLength(8);
  expect(repeats.filter((repeat, at) => repeat === repeats[at + 1])).toEqual([]);

  const three = waiting(desk('first'), { limit: 3 });
  saveLabel(desk('first'), three[2], cleanLabel);
  expect(new Set(waiting(desk('first'), { limit: 3 }))).toEqual(new Set(three.slice(0, 2)));
  const theirs = waiting(desk('second'), { limit: 3 });
  expect(theirs[0]).toEqual(three[2]);
  expect(new Set(theirs)).toEqual(new Set(three));
});

test('a sample is the default queue, and held-out pairs are in neither it nor the memory', async () => {
  const { desk } = await setUpLabelling();
  const first = desk('first');
  const pairs = (options) => waiting(first, options).map(({ key }) => key.pair);
  const [welcome, other, treatment] = ['greeter/welcome', 'greeter/other', 'transfer'];
  const drawn = { run: 'r', agent: 'calibrated', pair: welcome, repeat: 1, treatment };
  const sample = { format: 1, judge: 'rules', seed: 1, pairs: [{ ...drawn, pattern: 'minus' }] };
  writeSample(first.dataset, sample);
  expect(labelQueue(first).source).toBe('sample');
  expect(pairs()).toEqual([welcome, welcome]);
  expect(pairs({ all: true })).toHaveLength(4);
  expect(pairs({ heldOut: true })).toEqual([other, other]);

  const texts = { couple: '', task: '', fact: '', vector: '' };
  const lists = { minimal: [], unnecessary: [], annotators: [] };
  const record = {
    ...cleanLabel,
    ...texts,
    ...lists,
    rationale: 'Fine.',
    treatment,
    variant: 'plus',
  };
  const records = [{ ...record, pair: other }];
  writeMemory(first.dataset, { labelled_by: 'model', encoder: 'lexical', records });
  expect(pairs({ heldOut: true })).toEqual([]);
});

test('an episode whose task has changed is left out and refused', async () => {
  const { root, desk, subject } = await setUpLabelling();
  appendFileSync(`${root}/pairs/greeter/welcome/pair.md`, 'Be quick.\n');
  expect(labelQueue(desk('first')).stale).toEqual({ episodes: 2, pairs: ['greeter/welcome'] });
  expect(() => saveLabel(desk('first'), subject, cleanLabel)).toThrow('has changed since the run');
  expect(() => blindRecord(desk('first'), subject)).toThrow('has changed since the run');
});

test('the blind record tells nothing of the agent, even when its files are damaged', async () => {
  const { desk, subject } = await setUpLabelling();
  const first = desk('first');
  const plain = blindRecord(first, subject);
  expect(plain.card.unnecessary).toEqual(['Running the tests again.']);
  expect(JSON.stringify(plain)).not.toMatch(/calibrated|scripted|reruns|apply_patch|minus/);

  const file = `${episodeFolder(first.run, subject.key)}/trajectory.json`;
  const call = { id: 'toolu_1', tool: 'TodoWrite', arguments: {}, output: '', exitCode: null };
  const message = 'Signed by Claude Code and opencode, on big-model-7.';
  const steps = [{ source: 'agent', message, reasoning: 'Hmm.', calls: [call] }];
  const agent = { name: 'claude-code', version: '1', model: 'big-model-7' };
  writeFileSync(file, JSON.stringify(toAtif({ agent, steps }, 'id')));
  expect(blindRecord(first, subject).steps).toEqual([
    {
      step: 1,
      source: 'agent',
      message: 'Signed by [agent] and [agent], on [agent].',
      calls: [{ ...call, id: '1', tool: 'plan' }],
    },
  ]);
  writeFileSync(file, '{');
  expect(() => blindRecord(first, subject)).toThrow(/^the files of e\w+ are missing or damaged/);
});
