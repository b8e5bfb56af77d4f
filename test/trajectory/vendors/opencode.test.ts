import { expect, test } from 'vitest';
import { openCodeReader, readOpenCodeEpisode } from '../../../src/trajectory/vendors/opencode.js';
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

test('drops the text of an answer that broke off, and reports an outage only if a call of it ran', () => {
  const [start, finish] = [{ type: 'step-start' }, { type: 'step-finish', reason: 'stop' }];
  const say = (text) => ({ type: 'text', text });
  const readEpisode = (...first) => {
    const parts = [start, ...first, start, say('Done.'), finish];
    const session = { messages: [{ info: { role: 'assistant' }, parts }] };
    return readOpenCodeEpisode([JSON.stringify(event(finish))], [JSON.stringify(session)]);
  };
  const unstarted = { ...bash, state: { status: 'error', input: {} } };
  expect(readEpisode(say('Do'), unstarted)).toMatchObject({ reply: 'Done.', outage: undefined });
  expect(readEpisode(bash, finish).outage).toBeUndefined();
  expect(readEpisode(bash)).toMatchObject({
    steps: [{ calls: [{ command: 'make' }] }],
    outage: expect.stringContaining('broke off'),
  });
});

test('a later turn has only its own messages, and is read from stdout if none was exported', () => {
  const finish = { type: 'step-finish', reason: 'stop' };
  const answer = (id, text) => ({
    info: { id, role: 'assistant' },
    parts: [{ type: 'text', text }],
  });
  const toLines = (...records) => records.map((record) => JSON.stringify(record));
  const earlier = [answer('a', 'First.')];
  const stdout = toLines(event({ type: 'text', text: 'Printed.' }), event(finish));
  const readTurn = (messages) =>
    readOpenCodeEpisode(stdout, toLines({ messages }), undefined, toLines({ messages: earlier }));
  expect(readTurn([...earlier, answer('b', 'Second.')]).steps).toMatchObject([
    { message: 'Second.' },
  ]);
  expect(readTurn([...earlier, answer('b', '')]).reply).toBe('');
  expect(readTurn(earlier)).toMatchObject({ reply: 'Printed.', gaps: [expect.any(String)] });
});

test('survives damaged fields', () =>
  expectToSurviveDamage(openCodeReader, [
    { info: { id: 's' }, messages },
    ...messages,
    event(bash),
  ]));
