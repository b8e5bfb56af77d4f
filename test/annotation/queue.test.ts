import { expect, test } from 'vitest';
import { findStatus, hashDispute } from '../../src/annotation/consensus.js';
import { buildQueue, findSaveRefusal } from '../../src/annotation/queue.js';

const person = (reviewer) => ({ reviewer, kind: 'person' });
const by = (reviewer, answer, fields = {}) => ({
  ...person(reviewer),
  content_hash: 'current',
  answer,
  ...fields,
});
const makeSet = (annotations, barred = []) => ({
  annotations,
  hash: 'current',
  barred,
  pickAnswer: ({ answer }) => answer,
});

const disputed = [by('first', 'yes'), by('second', 'no')];
const settles = hashDispute(disputed);
const sets = {
  untouched: makeSet([]),
  outdated: makeSet([by('third', 'yes', { content_hash: 'older' })]),
  begun: makeSet([by('first', 'yes'), by('third', 'yes', { kind: 'model' })]),
  own: makeSet([by('Third ', 'yes')]),
  barred: makeSet([], ['THIRD']),
  agreed: makeSet([by('first', 'yes'), by('second', 'yes')]),
  disputed: makeSet(disputed),
  adjudicated: makeSet([...disputed, by('first', 'no', { settles })]),
};
const queueFor = (name, options?) =>
  buildQueue(Object.keys(sets), (subject) => sets[subject], person(name), options);

test("a queue puts second annotations first, and ignores older versions and models' work", () => {
  expect(queueFor('third')).toEqual({
    waiting: [
      { subject: 'begun', needs: 'second' },
      { subject: 'untouched', needs: 'first' },
      { subject: 'outdated', needs: 'first' },
    ],
    done: ['own'],
    counts: { open: 5, agreed: 1, disputed: 1, adjudicated: 1 },
    barred: 1,
  });
  expect(queueFor('first', { adjudicate: true })).toMatchObject({
    waiting: [{ subject: 'disputed', needs: 'adjudication' }],
    done: ['adjudicated'],
  });
});

test('an adjudication no longer counts once either annotation has changed', () => {
  const [first, , adjudication] = sets.adjudicated.annotations;
  const changed = makeSet([first, by('second', 'maybe'), adjudication]);
  expect(findStatus(sets.adjudicated, 'person').consensus).toBe(adjudication);
  expect(findStatus(changed, 'person').state).toBe('disputed');
});

test.for([
  ['barred', undefined, 'barred'],
  ['agreed', undefined, 'full'],
  ['begun', settles, 'open'],
  ['agreed', settles, 'agreed'],
  ['disputed', 'another hash', 'changed'],
  ['adjudicated', settles, 'adjudicated'],
  ['disputed', settles, undefined],
  ['own', undefined, undefined],
])('a save on a subject that is %s gets the right answer (%#)', ([subject, hash, reason]) => {
  const refusal = findSaveRefusal(sets[subject], { ...person('third'), settles: hash });
  expect(refusal?.reason).toBe(reason);
});
