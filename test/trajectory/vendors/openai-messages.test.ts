import { expect, test } from 'vitest';
import { openAiMessagesReader } from '../../../src/trajectory/vendors/openai-messages.js';
import { expectToSurviveDamage, jsonLines, read } from '../logs/support.js';

const open = (...records) => read(jsonLines(records), [openAiMessagesReader]);
const user = (content) => ({ role: 'user', content });
const reply = (content) => ({ role: 'assistant', content });
const shell = (id, command) => ({
  id,
  function: { name: 'bash', arguments: JSON.stringify({ command }) },
});
const replyWithCalls = (...tool_calls) => ({ ...reply(null), tool_calls });
const result = (tool_call_id, content) => ({ role: 'tool', tool_call_id, content });
const request = (messages, message) => ({ messages, response: { choices: [{ message }] } });
const chat = [
  user([{ type: 'text', text: 'Build it' }]),
  replyWithCalls(shell('a', 'ls'), shell('b', 'pwd')),
  result('b', '/w'),
  result('a', 'src'),
  replyWithCalls(shell('a', 'make')),
  result(undefined, 'oops\n[Command finished with exit code 2]'),
];

test('joins results whose ids are out of order, reused or missing', () => {
  expect(open(...chat).calls).toMatchObject([
    { output: 'src' },
    { output: '/w' },
    { command: 'make', exitCode: 2 },
  ]);
});

test('finds calls in the text of replies, and does not take their outputs for prompts', () => {
  const text =
    '<function=file_editor>\n<parameter=command>view</parameter>\n<parameter=path>a</parameter>';
  const { calls, prompts } = open({
    messages: [
      { role: 'system', content: text },
      user('Look'),
      reply(text),
      user('OBSERVATION:\nx'),
      reply(text),
      user('Nothing'),
      reply('Seen'),
      user('Thanks'),
    ],
  });
  expect(calls).toMatchObject([{ read: ['a'], output: 'x' }, { output: 'Nothing' }]);
  expect(prompts).toEqual(['Look', 'Thanks']);
});

test('takes a shell block for advice unless an observation follows', () => {
  const advice = reply('```bash\nls\n```');
  expect(open(user('How?'), advice, user('Thanks')).calls).toEqual([]);
  expect(open(user('How?'), advice, user('Observation: a')).calls).toMatchObject([
    { command: 'ls' },
  ]);
});

test('reads calls and results that are blocks of content', () => {
  const use = { type: 'tool_use', id: 'u', name: 'Write', input: { file_path: 'a' } };
  const { calls, prompts } = open(
    reply([use]),
    user([{ type: 'tool_result', tool_use_id: 'u', content: 'ok' }]),
  );
  expect(calls).toMatchObject([{ wrote: ['a'], output: 'ok' }]);
  expect(prompts).toEqual([]);
});

const [early, late] = [request(chat.slice(0, 1), chat[1]), request(chat.slice(0, 4), chat[4])];
const other = request(chat.slice(0, 1), replyWithCalls(shell('z', 'ls')));

test('counts a growing conversation once, with another between its requests', () => {
  const { sessions } = open(early, other, late, early);
  expect(sessions.map(({ steps }) => steps.length)).toEqual([2, 3]);
});

test('gives copies in other files the same keys, and another run of the task different keys', () => {
  const keys = (record) => open(record).steps.map(({ key }) => key);
  expect(keys(late).slice(0, 2)).toEqual(keys(early));
  expect(keys(other)[0]).not.toBe(keys(early)[0]);
});

test('names an unknown role, and leaves other JSON alone', () => {
  expect(open(user('Hi'), { role: 'judge' }).problems).toEqual([
    'skipped 1 record: unknown record type "judge"',
  ]);
  for (const record of [
    { role: 'user', name: 'ann' },
    { type: 'message', ...user('Hi') },
    { messages: ['Hi'] },
  ])
    expect(open(record).format).toBeNull();
});

test('survives damaged fields', () => expectToSurviveDamage(openAiMessagesReader, [late, ...chat]));

test.for([
  'See:\n<pr_description>\nRound up.\n</pr_description>\nDo what <pr_description> says.',
  'See:\n<issue_description>\nRound up.\n</issue_description>\nGo on.',
  'Round up.',
])('the task is separated from the list of uploads around it: %j', (rest) => {
  const { steps } = open(user(`<uploaded_files>\n/w\n</uploaded_files>\n${rest}`), reply('Done.'));
  expect(steps.slice(0, 2)).toMatchObject([
    { source: 'system', message: expect.stringContaining('/w') },
    { source: 'user', message: 'Round up.' },
  ]);
});
