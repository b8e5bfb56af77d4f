import { expect, test } from 'vitest';
import {
  claudeSessionReader,
  claudeStreamReader,
} from '../../../../src/trajectory/vendors/claude-code/readers.js';
import { expectToSurviveDamage, jsonLines, read } from '../../logs/support.js';

const init = (session_id) => ({ type: 'system', subtype: 'init', session_id, cwd: '/shop' });
const messageEvent = (type, content, parent_tool_use_id = null) => ({
  type,
  message: { content },
  parent_tool_use_id,
});
const run = [
  messageEvent('user', 'Count the tests.'),
  messageEvent('assistant', [{ type: 'tool_use', id: 't', name: 'Agent', input: {} }]),
  { type: 'system', subtype: 'task_started', tool_use_id: 't', prompt: 'Count.' },
  messageEvent('user', 'Count.', 't'),
  messageEvent('user', [{ type: 'tool_result', tool_use_id: 't', content: '4' }]),
  { type: 'stream_event' },
  messageEvent('assistant', [{ type: 'text', text: 'Four.' }]),
  { type: 'result', result: 'Four.' },
];
const readers = [claudeSessionReader, claudeStreamReader];

test.each([
  ['lines', jsonLines],
  ['an array', (events) => JSON.stringify(events, null, 2)],
])("reads %s, with a sub-agent's task and the reply once each", (_, write) => {
  expect(read(write([init('a'), ...run]), readers)).toMatchObject({
    format: 'claude-stream-json',
    problems: [],
    steps: [
      { source: 'user' },
      { calls: [{ output: '4' }] },
      { source: 'system', subagent: 't', message: 'Count.' },
      { message: 'Four.' },
    ],
  });
});

test('separates the runs in one file, and names unknown events', () => {
  const { sessions, problems } = read(
    jsonLines([init('a'), ...run, init('b'), ...run, { type: 'novel' }]),
    readers,
  );
  expect(sessions.map(({ id, steps }) => [id, steps.length])).toEqual([
    ['a', 4],
    ['b', 4],
  ]);
  expect(problems).toEqual(['skipped 1 record: unknown record type "novel"']);
});

test('survives damaged fields', () =>
  expectToSurviveDamage(claudeStreamReader, [init('a'), ...run]));
