import { expect, test } from 'vitest';
import { geminiCliReader } from '../../../src/trajectory/vendors/gemini-cli/chat.js';
import { readGeminiEpisode } from '../../../src/trajectory/vendors/gemini-cli/episode.js';
import { expectToSurviveDamage, jsonLines, read } from '../logs/support.js';

const header = { sessionId: 's', projectHash: 'p', startTime: 'noon' };
const user = (id, text, fields = {}) => ({ id, type: 'user', content: [{ text }], ...fields });
const response = (id, output) => [{ functionResponse: { id, response: { output } } }];
const shell = (output, status = 'success') => ({
  id: 't1',
  name: 'run_shell_command',
  args: { command: 'npm test' },
  status,
  result: response('t1', output),
});
const agent = (...toolCalls) => ({ id: 'm-2', type: 'gemini', content: 'On it.', toolCalls });
const messages = [
  user('m-1', 'Fix it.'),
  agent(shell('Output: failed\nExit Code: 2'), {
    id: 't2',
    name: 'replace',
    args: { file_path: 'a.js' },
    status: 'success',
  }),
  { id: 'm-3', type: 'user', content: response('t2', 'edited') },
];
const readAll = (...records) => read(jsonLines(records), [geminiCliReader]);

test('reads the one document of older versions', () => {
  expect(read(JSON.stringify({ ...header, messages }, null, 2), [geminiCliReader])).toMatchObject({
    sessions: [{ id: 's' }],
    steps: [{ source: 'user', key: 'm-1' }, { source: 'agent' }],
    calls: [
      { command: 'npm test', exitCode: 2 },
      { wrote: ['a.js'], output: 'edited' },
    ],
  });
});

test('counts a message once though it is rewritten, rewound or in a snapshot', () => {
  const snapshot = { $set: { messages: [messages[0], agent()] } };
  const { steps, problems } = readAll(
    header,
    messages[0],
    agent(),
    ...messages,
    { $rewindTo: 'm-1' },
    { $patch: { removeIds: ['m-2'] } },
    snapshot,
  );
  expect(steps).toEqual(readAll(header, ...messages).steps);
  expect(problems).toEqual([]);
});

test('takes only what was typed for a prompt', () => {
  const { steps, prompts } = readAll(
    header,
    { $set: { messages: [user('fixed', '<session_context>Linux</session_context>')] } },
    user('m-1', 'Study the project.', { displayContent: [{ text: '/init' }] }),
    user('m-2', 'System: Please continue.'),
  );
  expect(prompts).toEqual(['/init']);
  expect(steps.map(({ key }) => key)).toEqual([undefined, 'm-1', 'm-1:context', 'm-2']);
});

test('gives no command to a call that the user turned down', () => {
  const { calls } = readAll(
    header,
    agent(shell('User did not allow it', 'cancelled'), shell('Output: ok')),
  );
  expect(calls.map(({ command, exitCode }) => [command, exitCode])).toEqual([
    [undefined, null],
    ['npm test', 0],
  ]);
});

const frame = (text) => `<untrusted_context>\n${text}\nProcess Group PGID: 7\n</untrusted_context>`;

test.for([
  [frame('Output: a\nb\nExit Code: 2'), 'a\nb', { output: 'a\nb', exitCode: 2 }],
  [frame('Output: Exit Code: 1'), 'Exit Code: 1', { output: 'Exit Code: 1', exitCode: 0 }],
  [
    frame('Output: (empty)\nExit Code: 1'),
    'Command exited with code: 1',
    { output: '', exitCode: 1 },
  ],
  [frame('Output: (empty)\nSignal: 9'), undefined, { output: '', exitCode: null }],
  ['Command: x\nOutput: a\nError: (none)\nExit Code: 4\nSignal: (none)', 'a', { exitCode: 4 }],
  ['Command is running in background. PID: 7.', undefined, { exitCode: null }],
  [
    `Output too large. Showing the ends. For full output see: /a.txt\n${frame('Output: a\nExit Code: 2')}`,
    undefined,
    { output: 'a', exitCode: 2, cut: true },
  ],
])('separates the output and the exit code in %j', ([output, resultDisplay, expected]) => {
  expect(readAll(header, agent({ ...shell(output), resultDisplay })).calls).toMatchObject([
    expected,
  ]);
});

const said = (content) => ({ type: 'message', role: 'assistant', content });
const success = { type: 'result', status: 'success' };

test.for([
  [
    'an empty answer',
    [success],
    [...messages, { id: 'm-4', type: 'gemini', content: [] }],
    { finished: true, reply: '' },
  ],
  [
    'no answer',
    [success],
    messages,
    { finished: false, error: expect.stringContaining('full context') },
  ],
  [
    'an error',
    [{ type: 'result', status: 'error', error: { message: 'No.' } }],
    messages,
    { finished: false, error: 'No.' },
  ],
  [
    'no chat file',
    [said('On it.'), { type: 'tool_result' }, said('Do'), said('ne.'), success],
    undefined,
    { reply: 'Done.', gaps: [expect.stringContaining('missing')] },
  ],
])('reads an episode that ends with %s', ([, events, chat, expected]) => {
  const toLines = (records) => records.map((record) => JSON.stringify(record));
  const files = { main: chat && toLines([header, ...chat]), subagents: [] };
  expect(readGeminiEpisode(toLines(events), files, () => undefined)).toMatchObject(expected);
});

test('a later turn has neither the earlier answers nor the copies that compression makes', () => {
  const toLines = (records) => records.map((record) => JSON.stringify(record));
  const answer = (id, content) => ({ id, type: 'gemini', content });
  const first = [header, ...messages, answer('m-8', 'First.')];
  const readTurn = (...added) => {
    const files = {
      main: toLines([...first, ...added]),
      earlierMain: toLines(first),
      subagents: [],
    };
    return readGeminiEpisode(toLines([success]), files, () => undefined);
  };
  const copy = answer('m-9', [{ text: 'First.' }]);
  expect(readTurn(copy, user('m-10', 'Go.'), answer('m-11', 'Second.'))).toMatchObject({
    steps: [{ message: 'Second.' }],
    reply: 'Second.',
  });
  expect(readTurn()).toMatchObject({ steps: [], finished: false });
});

test("keeps a sub-agent's file apart from its parent's", () => {
  const { sessions, steps } = readAll({ ...header, kind: 'subagent' }, ...messages);
  expect(sessions[0].id).toBe('s/noon');
  expect(steps[0]).toMatchObject({ source: 'system', subagent: 's/noon' });
});

test('names unknown messages, but not notices', () => {
  const { problems } = readAll(
    header,
    ...messages,
    { id: 'a', type: 'info' },
    { id: 'b', type: 'novel' },
  );
  expect(problems).toEqual(['skipped 1 record: unknown record type "novel"']);
});

test('survives damaged fields', () =>
  expectToSurviveDamage(geminiCliReader, [header, ...messages]));
