import { expect, test } from 'vitest';
import { fail, untested, warn, warnOfEach } from '../../src/checks/check.js';
import { applyWaivers, findWaiverProblem } from '../../src/checks/waivers.js';

const doubts = [
  { key: 'a', text: 'the first' },
  { key: 'b', text: 'the second' },
];
const finding = warnOfEach('two things', doubts, { hint: 'Mend them.' });
const apply = (waivable, waivers, found = finding) =>
  applyWaivers({ id: 'own', waivable }, found, waivers);

test('a doubt that is waived leaves the others standing', () => {
  expect(apply('each-doubt', { 'own/a': 'It is harmless.' })).toMatchObject({
    status: 'warn',
    message: 'two things\n  [b] the second\nMend them.',
    doubts: [doubts[1]],
    waived: 'It is harmless.',
  });
});

test('a warning passes once all of its doubts are waived, and still shows them', () => {
  const result = apply('each-doubt', { 'own/a': 'One.', 'own/b': 'Two.' });
  expect(result).toMatchObject({ status: 'pass', waived: 'One. Two.' });
  expect(result.message).toContain('[b] the second');
});

test.for([
  ['each-doubt', finding, 'warn'],
  ['warnings', finding, 'pass'],
  ['warnings', fail('no'), 'fail'],
  ['everything', fail('no'), 'pass'],
  ['everything', untested('nothing'), 'untested'],
  [undefined, warn('hm'), 'warn'],
])('a whole waiver of a check that allows %s', ([waivable, found, status]) => {
  expect(apply(waivable, { own: 'Because.' }, found).status).toBe(status);
});

test('a whole waiver of a check that wants each doubt waived is an error with the way out', () => {
  const checks = [{ id: 'own', waivable: 'each-doubt' }];
  expect(findWaiverProblem('own', checks).hint).toContain('own/KEY');
  expect(findWaiverProblem('own/a', checks)).toBeUndefined();
  expect(findWaiverProblem('onw/a', checks).message).toContain('no check "onw"');
});
