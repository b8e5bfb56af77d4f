import { expect, test } from 'vitest';
import { codexSessionReader } from '../../../../src/trajectory/vendors/codex/session-reader.js';
import { codexStdoutReader } from '../../../../src/trajectory/vendors/codex/stdout.js';
import { expectToSurviveDamage, jsonLines, read } from '../../logs/support.js';

const done = (id, type, fields = {}) => ({ type: 'item.completed', item: { id, type, ...fields } });
const command = "/bin/bash -lc 'npm test'";
const run = (thread_id) => [
  { type: 'thread.started', thread_id },
  { type: 'item.started', item: { id: 'item_0', type: 'command_execution', command } },
  done('item_0', 'command_execution', { command, exit_code: 1, aggregated_output: 'failed' }),
  done('item_1', 'file_change', { changes: [{ path: 'a.js' }], status: 'completed' }),
  done('item_2', 'mcp_tool_call', { tool: 'find', result: { content: [{ text: 'found' }] } }),
  done('item_3', 'todo_list'),
  { type: 'turn.completed' },
];
const readAll = (...records) => read(jsonLines(records), [codexSessionReader, codexStdoutReader]);

test('keeps the last state of each item', () => {
  expect(readAll(...run('a'))).toMatchObject({
    format: 'codex-exec-json',
    problems: [],
    calls: [
      { command: 'npm test', exitCode: 1, output: 'failed' },
      { wrote: ['a.js'] },
      { output: 'found' },
    ],
  });
});

test('keeps runs apart though their items have the same ids', () => {
  const { sessions } = readAll(...run('a'), ...run('a'), ...run('b'));
  expect(sessions.map(({ id, steps }) => [id, steps.length])).toEqual([
    ['a', 6],
    ['b', 3],
  ]);
});

test('names unknown events and items', () => {
  const { problems } = readAll(...run('a'), { type: 'novel' }, done('item_4', 'novel'));
  expect(problems).toEqual(['skipped 2 records: unknown record type "novel"']);
});

test('survives damaged fields', () => expectToSurviveDamage(codexStdoutReader, run('a')));
