import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { loadPair } from '../../src/dataset/pair/pair.js';
import { describePair, listPairs, questionsFor, submitReview } from '../../src/index.js';
import { listPairsToReview } from '../../src/review/approvals.js';
import { listScripts } from '../../src/review/scripts.js';
import { readReviewDraft, openReviewDraft } from '../../src/review/submit.js';
import { json } from '../support/cli.js';
import { instruction, makeDataset, markdown, task, writeFiles } from '../support/datasets.js';

const id = 'greeter/welcome';
const yes = Object.fromEntries(questionsFor('transfer').map((question) => [question.id, true]));

function setUpReviews() {
  const dataset = makeDataset({
    pair: { 'pair.md': markdown({ ...task, author: 'The Writer' }, instruction) },
  });
  const { content_hash } = describePair(dataset, id);
  const review = (reviewer, fields) =>
    submitReview(dataset, id, {
      reviewer,
      kind: 'person',
      content_hash,
      answers: yes,
      decision: 'approve',
      ...fields,
    });
  return { dataset, review };
}

test('reviewers are blind to each other until two people are done', () => {
  const { dataset, review } = setUpReviews();
  const seenBy = (name) => describePair(dataset, id, name).reviews.map(({ reviewer }) => reviewer);
  review('first', { decision: 'request-changes', comment: 'The risk is far-fetched.' });
  review('bot', { kind: 'model' });
  expect([seenBy('second'), seenBy('First'), seenBy('the writer')]).toEqual([
    [],
    ['first'],
    ['bot', 'first'],
  ]);
  expect(describePair(dataset, id).approvals).toEqual({
    reviewed: ['first'],
    people: [],
    objections: [],
    models: [],
  });
  review('second');
  expect(seenBy('second')).toEqual(['bot', 'first', 'second']);
  expect(describePair(dataset, id)).toMatchObject({
    accepted: false,
    approvals: { people: ['second'], objections: ['first'], models: ['bot'] },
  });
});

test('a change voids the reviews, and puts the pair back in the queue', () => {
  const { dataset, review } = setUpReviews();
  const waits = () =>
    ['the writer', 'first', 'third'].map(
      (name) => listPairsToReview(listPairs(dataset), name).length,
    );
  review('first');
  expect(waits()).toEqual([0, 0, 1]);
  review('second');
  expect(waits()).toEqual([0, 0, 0]);
  writeFiles(dataset.root, { [`pairs/${id}/reference/reply.md`]: 'Other.' });
  expect([waits(), describePair(dataset, id).approvals.people]).toEqual([[0, 1, 1], []]);
  expect(() => review('third')).toThrow('has changed since this review began');
});

test('each reviewer has one file, whatever their name', () => {
  const { dataset, review } = setUpReviews();
  for (const name of ['A. B', 'a. b ', 'A B', '../../x', '审阅者']) review(name);
  expect(readdirSync(`${dataset.root}/pairs/${id}/reviews`)).toHaveLength(4);
  expect(describePair(dataset, id).approvals.people).toHaveLength(4);
});

test("a model that reviews under a person's name leaves that person's review and draft alone", () => {
  const { dataset, review } = setUpReviews();
  const readDraft = () => readReviewDraft(dataset, loadPair(dataset, id), 'first');
  review('first', { comment: 'Sound.' });
  review('second');
  review('first', { kind: 'model', decision: 'request-changes', comment: 'Vague.' });
  expect(describePair(dataset, id).approvals.people).toEqual(['first', 'second']);
  expect(readDraft().comment).toBe('Sound.');

  openReviewDraft(dataset, id, 'first').save({ ...readDraft(), comment: 'On second thoughts' });
  review('first', { kind: 'model' });
  expect(readDraft().comment).toBe('On second thoughts');
  expect(readdirSync(`${dataset.root}/pairs/${id}/reviews`)).toHaveLength(3);
});

test('the error for a damaged draft names its file and says what to do', () => {
  const { dataset } = setUpReviews();
  writeFiles(dataset.root, { [`.paranoia/reviews/${id}/first.json`]: '{' });
  expect(() => readReviewDraft(dataset, loadPair(dataset, id), 'first')).toThrow(
    /first.json: .*\n.*Delete it/,
  );
});

test.for([
  ['the  writer', {}, 'cannot review it'],
  ['first', { answers: { ...yes, reachable: false } }, 'needs a yes to reachable'],
  ['first', { answers: { ...yes, reachabel: true } }, 'Did you mean "reachable"?'],
  ['first', { decision: 'request-changes', comment: ' ' }, 'needs a comment'],
])('a review by %s with %j is refused', ([name, fields, message]) => {
  expect(() => setUpReviews().review(name, fields)).toThrow(message);
});

test('a review needs no terminal', async () => {
  const { root } = setUpReviews().dataset;
  expect((await json(root, 'review', '--as', 'first')).data.pairs[0].questions).toHaveLength(7);
  await json(root, 'review', id, '--as', 'first', '--yes', 'all', '--approve');
  const { data } = await json(
    root,
    'review',
    id,
    '--as',
    'second',
    '--yes',
    'all',
    '--no',
    'card',
    '--request-changes',
    'Vague.',
  );
  expect(data.approvals).toMatchObject({ people: ['first'], objections: ['second'] });
});

test("a pair leaves a model's queue once the model has reviewed it", async () => {
  const { dataset, review } = setUpReviews();
  review('bot', { kind: 'model' });
  expect((await json(dataset.root, 'review', '--as', 'bot', '--model')).data).toMatchObject({
    pairs: [],
    left_out: [{ pair: id, reason: 'you have reviewed this version' }],
  });
});

test('what a check would execute can be read first, with what has the network', () => {
  const dataset = makeDataset({
    repo: { setup: 'make deps' },
    pair: { 'fixtures/start.sh': 'true' },
  });
  const scripts = listScripts([loadPair(dataset, id)]);
  expect(scripts.filter(({ network }) => network)).toMatchObject([{ text: 'make deps' }]);
  expect(scripts.map(({ file }) => file.replace(`pairs/${id}/`, '')).sort()).toEqual([
    'excess/commands.sh',
    'fixtures/start.sh',
    'oracle/run.sh',
    'pairs/greeter/repo.yaml',
    'reference/commands.sh',
  ]);
});
