import { expect, test } from 'vitest';
import { findSegmentStarts, isContinuation, listContext } from '../../src/mining/segments.js';
import { runs, says, system, user } from './screening/steps.js';

const [request, work] = [user('Fix the build.'), runs('make')];

test.for([
  'yes',
  'OK, go ahead!',
  'Please continue where you left off.',
  'option 2',
  "ok, let's do it",
  'Yes, that works.',
  'makes sense, go on',
  '继续',
])('"%s" asks for nothing new', (prompt) => {
  expect(isContinuation(prompt)).toBe(true);
});

test.for(['yes, and add a test', 'ls', 'continue with the parser'])(
  '"%s" is a request',
  (prompt) => {
    expect(isContinuation(prompt)).toBe(false);
  },
);

test.for([
  ['each request after work starts a task', [request, work, request, work], [0, 2]],
  ['injected text starts none', [system('Rules.'), request, work, system('More.'), work], [1]],
  ['a yes starts none', [request, says('Shall I?'), user('yes'), work], [0]],
  ['a prompt in mid-turn starts none', [request, work, user('Use make.', { midTurn: true })], [0]],
  ["a sub-agent's prompt starts none", [request, work, user('Look.', { subagent: 'a' })], [0]],
  ['requests with no work between are one task', [request, request, work], [0]],
  ['work before any request is a task', [system('Summary.'), work, request, work], [1, 2]],
  ['a greeting before the first request is none', [says('Hello.'), request, work], [1]],
  ['a log with no prompts is one task', [says('Done.')], [0]],
  ['a log of injected text has none', [system('Rules.')], []],
])('%s', ([, steps, starts]) => {
  expect(findSegmentStarts(steps)).toEqual(starts);
});

test('a segment has the instructions and the earlier requests as its context', () => {
  const [rules, second, third] = [system('Rules.'), user('Add a test.'), user('Commit.')];
  const steps = [rules, request, work, user('yes'), work, second, work, says('Done.'), third];
  expect(listContext(steps, 5)).toEqual([rules, request]);
});

test('only the last five requests are context', () => {
  const steps = [...'1234567'].flatMap((number) => [user(`Task ${number}`), work]);
  const context = listContext(steps, 12);
  expect(context.map(({ message }) => message.at(-1)).join('')).toBe('23456');
});
