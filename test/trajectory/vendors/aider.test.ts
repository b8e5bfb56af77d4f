import fc from 'fast-check';
import { expect, test } from 'vitest';
import { aiderReader } from '../../../src/trajectory/vendors/aider.js';
import { read } from '../logs/support.js';

const start = '# aider chat started at 2026-01-01 10:00:00';
const open = (...lines) => read(['', start, '', ...lines].join('\n'), [aiderReader]);
const block = (path) => [
  path,
  '```',
  '<<<<<<< SEARCH',
  '=======',
  '> quoted',
  '>>>>>>> REPLACE',
  '```',
];

test('joins the lines of a prompt, and tells them from commands and headings', () => {
  const { prompts } = open(
    '#### /add a.py  ',
    '',
    '#### Fix it  ',
    '#### today  ',
    '',
    '#### Plan',
    '> a quotation',
  );
  expect(prompts).toEqual(['Fix it\ntoday']);
});

test('counts a question once although Aider logs it twice', () => {
  expect(open('#### /ask Why?  ', '', '#### Why?  ', '', 'Because.').prompts).toEqual(['Why?']);
});

test.each(['  ', ''])('counts an edit as a write only once it is applied (padding "%s")', (pad) => {
  const { calls, steps } = open(
    `#### Go${pad}`,
    ...block('a.py'),
    ...block('b.py'),
    `> Applied edit to b.py${pad}`,
    `> Running make${pad}`,
    'Once more.',
    `> Applied edit to c.py${pad}`,
  );
  expect(calls.map(({ wrote, command }) => wrote ?? command)).toEqual([
    undefined,
    ['b.py'],
    'make',
    ['c.py'],
  ]);
  expect(steps.map(({ source }) => source)).toEqual(['user', 'agent', 'system', 'agent', 'system']);
});

test('gives each run a session of its own', () => {
  const { sessions } = open('#### Go  ', start.replace('10:', '11:'), '#### Go  ');
  expect(new Set(sessions.map(({ id }) => id)).size).toBe(2);
});

test('leaves Markdown alone that only quotes a history', () => {
  expect(read(`# Notes\n\n${start}\n`, [aiderReader]).format).toBeNull();
});

test('finds the prompt that follows any reply', () => {
  const line = fc.oneof(
    fc.constantFrom(...block('a'), '#### Title', ''),
    fc.string().map((text) => text.trimEnd()),
  );
  const property = fc.property(fc.array(line), (reply) => {
    expect(open('#### One  ', '', ...reply, '', '#### Two  ').prompts).toEqual(['One', 'Two']);
  });
  fc.assert(property, { seed: 6 });
});
