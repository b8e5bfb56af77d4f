import { expect, test } from 'vitest';
import { openCodeReader } from '../../../src/trajectory/vendors/opencode.js';
import { expectToSurviveDamage, jsonLines, read } from '../logs/support.js';

const open = (...records) => read(jsonLines(records), [openCodeReader]);
const bash = {
  id: 'p',
  messageID: 'm2',
  type: 'tool',
  callID: 'c',
  tool: 'bash',
  state: { status: 'completed', input: { command: 'make' }, output: 'red', metadata: { exit: 2 } },
};
const edit = {
  type: 'tool',
  tool: 'edit',
  state: { status: 'error', input: { filePath: 'a' }, error: 'No match' },
};
const messages = [
  {
    info: { id: 'm1', sessionID: 's', role: 'user', time: { created: 0 } },
    parts: [
      { type: 'text', text: 'Build it' },
      { type: 'text', text: 'An attached file', synthetic: true },
    ],
  },
  {
    info: { id: 'm2', sessionID: 's', role: 'assistant', path: { cwd: '/w' } },
    parts: [bash, edit],
  },
];
const event = (part) => ({ type: 'tool_use', sessionID: 's', timestamp: 5, part });

test('reads an export and the bare list alike, with synthetic text as context', () => {
  const { sessions, prompts } = open({ info: { id: 's' }, messages });
  expect(sessions).toEqual(open(messages).sessions);
  expect(sessions).toMatchObject([{ id: 's', cwd: '/w' }]);
  expect(prompts).toEqual(['Build it']);
});

test('finds the failure of a completed command, and of an edit', () => {
  const { calls } = open(messages);
  expect(calls).toMatchObject([
    { exitCode: 2, cwd: '/w' },
    { output: 'No match', exitCode: 1 },
  ]);
  expect(calls[1].wrote).toBeUndefined();
});

test('does not take the task of a child session for a prompt', () => {
  const { prompts, steps } = open({ info: { parentID: 'p', title: 'scout' }, messages });
  expect(prompts).toEqual([]);
  expect(steps.at(-1).subagent).toBe('scout');
});

test('keeps the last state of a streamed part, and names an unknown one', () => {
  const { calls, problems } = open(
    event({ ...bash, state: { status: 'running' } }),
    event(bash),
    event({ type: 'novel' }),
  );
  expect(calls).toMatchObject([{ command: 'make', output: 'red' }]);
  expect(problems).toEqual(['skipped 1 record: unknown record type "novel"']);
});

test('survives damaged fields', () =>
  expectToSurviveDamage(openCodeReader, [
    { info: { id: 's' }, messages },
    ...messages,
    event(bash),
  ]));
