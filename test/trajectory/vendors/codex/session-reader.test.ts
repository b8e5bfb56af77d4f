import { expect, test } from 'vitest';
import { codexSessionReader } from '../../../../src/trajectory/vendors/codex/session-reader.js';
import { expectToSurviveDamage, jsonLines, read } from '../../logs/support.js';

const line = (type, payload) => ({ timestamp: '2026-01-01T00:00:00Z', type, payload });
const meta = (id, fields = {}) => line('session_meta', { id, cwd: '/shop', ...fields });
const item = (payload) => line('response_item', payload);
const event = (type, fields = {}) => line('event_msg', { type, ...fields });
const message = (role, text) => ({ type: 'message', role, content: [{ text }] });
const promptRecords = (text) => [
  item(message('user', text)),
  event('user_message', { message: text }),
];
const completedPromptRecords = (text) =>
  event('item_completed', { item: { type: 'UserMessage', content: [{ text }] } });
const turn = (turn_id, text) => [
  event('task_started', { turn_id }),
  ...promptRecords(text),
  item(message('assistant', 'Done.')),
  event('task_complete'),
];
const call = (name, given, output) => [
  { type: 'function_call', call_id: 'c', name, arguments: JSON.stringify(given) },
  { type: 'function_call_output', call_id: 'c', output },
];
const jsonResult = (exit_code, output) => JSON.stringify({ output, metadata: { exit_code } });
const patch = '*** Begin Patch\n*** Update File: a.js\n-1\n+2\n*** End Patch';
const readAll = (...records) => read(jsonLines(records), [codexSessionReader]);

const flat = [
  { id: 'old', timestamp: '2025-06-01T00:00:00Z', instructions: null },
  { record_type: 'state' },
  message('user', '<environment_context><cwd>/shop</cwd></environment_context>'),
  message('user', 'Fix it.'),
  ...call(
    'shell',
    { command: ['bash', '-lc', 'npm test'], workdir: 'web' },
    jsonResult(1, 'failed'),
  ),
  ...call(
    'shell',
    { command: ['apply_patch', patch] },
    jsonResult(0, 'Success. Updated the following files:\nM a.js'),
  ),
];

test('reads the flat layout, with its shell tool and its patches', () => {
  expect(readAll(...flat)).toMatchObject({
    problems: [],
    sessions: [{ id: 'old', cwd: '/shop' }],
    prompts: ['Fix it.'],
    calls: [
      { command: 'npm test', cwd: '/shop/web', exitCode: 1, output: 'failed' },
      { tool: 'apply_patch', exitCode: 0, wrote: ['a.js'] },
    ],
  });
});

test.each([
  ['shell', { command: ['rg', 'a b'] }, 'hit', ["rg 'a b'", null, 'hit']],
  [
    'shell_command',
    { command: 'ls' },
    'Exit code: 3\nTotal output lines: 9\nOutput:\nx',
    ['ls', 3, 'x'],
  ],
  [
    'shell',
    { command: ['ls'] },
    'exec command rejected by user',
    [undefined, 1, 'exec command rejected by user'],
  ],
  ['exec_command', { cmd: 'ls' }, 'Process exited with code 0\nOutput:\nx', ['ls', 0, 'x']],
])('reads %s with %j', (name, given, answer, expected) => {
  const [{ command, exitCode, output }] = readAll(
    meta('1'),
    ...call(name, given, answer).map(item),
  ).calls;
  expect([command, exitCode, output]).toEqual(expected);
});

test('finds the commands in a code-mode script', () => {
  const input = 'await tools.exec_command({cmd: "ls"})';
  const cell = item({ type: 'custom_tool_call', call_id: 'c', name: 'exec', input });
  expect(readAll(meta('1'), cell).calls).toMatchObject([{ command: 'ls', cwd: '/shop' }]);
});

test.each([
  ['an item and an event', promptRecords('Go.')],
  ['an event and an item', promptRecords('Go.').reverse()],
  ['an item and a page', [item(message('user', 'Go.')), completedPromptRecords('Go.')]],
])('counts a prompt that is %s once, and an item alone as context', (_, records) => {
  const { steps } = readAll(
    meta('1'),
    item(message('developer', 'Rules')),
    item(message('user', 'A hook')),
    ...records,
    ...records,
  );
  expect(steps.map(({ source }) => source)).toEqual(['system', 'system', 'user', 'user']);
});

test("separates an editor's context from the request", () => {
  const { steps } = readAll(
    meta('1'),
    ...promptRecords('# Context from my IDE setup:\na.js\n## My request for Codex:\nWhy?'),
  );
  expect(steps).toMatchObject([{ source: 'system' }, { source: 'user', message: 'Why?' }]);
});

test('marks a prompt typed mid-turn', () => {
  const { steps } = readAll(
    meta('1'),
    ...turn('2-a', 'Go.').slice(0, -1),
    ...promptRecords('Also this.'),
    ...turn('3-a', 'Next.'),
  );
  const prompts = steps.filter(({ source }) => source === 'user');
  expect(prompts.map(({ midTurn }) => midTurn)).toEqual([undefined, true, undefined]);
});

test.each([
  ['2-a', '4-a'],
  [undefined, undefined],
])("gives a fork's copies their keys in the parent (turn %s)", (first, second) => {
  const history = [meta('1'), ...turn(first, 'One.')];
  const parent = readAll(...history, ...turn(first && '5-a', 'Other.'));
  const fork = readAll(meta('3', { forked_from_id: '1' }), ...history, ...turn(second, 'Two.'));
  const keys = parent.steps.map(({ key }) => key);
  expect(fork.sessions[0].id).toBe('3');
  expect(fork.steps.slice(0, 3).map(({ key }) => keys.includes(key))).toEqual([true, true, false]);
});

test("leaves a parent's history out of a sub-agent's, whose task is not a prompt", () => {
  const own = meta('3', { forked_from_id: '1', parent_thread_id: '1', agent_nickname: 'scout' });
  const { steps } = readAll(own, meta('1'), ...turn('2-a', 'One.'), ...turn('4-a', 'Look.'));
  expect(steps).toMatchObject([{ source: 'system', message: 'Look.', subagent: 'scout' }, {}]);
});

test('does not count the prompts that a compaction repeats, and names unknown records', () => {
  const compacted = line('compacted', {
    message: 'So far',
    replacement_history: [message('user', 'Go.')],
  });
  const { prompts, steps, problems } = readAll(
    meta('1'),
    ...turn('2-a', 'Go.'),
    compacted,
    line('novel', {}),
    item({ type: 'novel' }),
  );
  expect(prompts).toEqual(['Go.']);
  expect(steps.at(-1)).toMatchObject({ source: 'system', message: 'So far' });
  expect(problems).toEqual(['skipped 2 records: unknown record type "novel"']);
});

test('survives damaged fields', () => {
  expectToSurviveDamage(codexSessionReader, [
    meta('1'),
    ...turn('2-a', 'Go.'),
    completedPromptRecords('x'),
    ...flat,
  ]);
});
