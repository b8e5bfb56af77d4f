import { expect, test } from 'vitest';
import { claudeSessionReader } from '../../../../src/trajectory/vendors/claude-code/readers.js';
import { expectToSurviveDamage, jsonLines, read } from '../../logs/support.js';

let count = 0;
const line = (type, fields) => ({
  type,
  uuid: `u${++count}`,
  parentUuid: null,
  sessionId: 's',
  cwd: '/shop',
  ...fields,
});
const user = (content, fields = {}) => line('user', { message: { content }, ...fields });
const agent = (id, block, fields = {}) =>
  line('assistant', { message: { id, content: [block] }, ...fields });
const text = (words) => ({ type: 'text', text: words });
const bash = (id, command) => ({ type: 'tool_use', id, name: 'Bash', input: { command } });
const result = (id, content, is_error = false) =>
  user([{ type: 'tool_result', tool_use_id: id, content, is_error }]);
const queue = (operation, content = undefined) => ({ type: 'queue-operation', operation, content });
const queued = (prompt, commandMode = 'prompt') =>
  line('attachment', { attachment: { type: 'queued_command', prompt, commandMode } });
const slash = (name, args) =>
  user(`<command-name>${name}</command-name>\n<command-args>${args}</command-args>`);
const progress = (message) =>
  line('progress', { data: { type: 'agent_progress', agentId: 'scout', message } });
const readAll = (...records) => read(jsonLines(records), [claudeSessionReader]);

const work = [
  user('Fix the rounding.'),
  agent('m1', text('Looking.')),
  agent('m1', bash('t1', 'npm test')),
  result('t1', 'Exit code 2\n1 failed', true),
  agent('m1', { type: 'tool_use', id: 't2', name: 'Edit', input: { file_path: '/shop/a.js' } }),
  result('t2', 'edited'),
];

test('merges a reply that is spread over lines, and joins its results', () => {
  const { sessions, steps, calls } = readAll(...work);
  expect(sessions).toMatchObject([{ id: 's', cwd: '/shop' }]);
  expect(steps.map(({ key }) => key)).toEqual([work[0].uuid, work[1].uuid]);
  expect(calls).toMatchObject([
    { command: 'npm test', cwd: '/shop', exitCode: 2 },
    { wrote: ['/shop/a.js'], output: 'edited' },
  ]);
});

test('counts history that is written again once', () => {
  expect(readAll(...work, ...work).steps).toEqual(readAll(...work).steps);
});

test('keeps what the harness wrote as context', () => {
  const { steps } = readAll(
    user('How to release', { isMeta: true }),
    user('So far', { isCompactSummary: true }),
    user('Done', { origin: { kind: 'task-notification' } }),
    user('<task-notification>done</task-notification>'),
    user('<bash-input>pwd</bash-input>'),
    user([text('[Request interrupted by user]')]),
    queued('finished', 'task-notification'),
    line('attachment', {
      attachment: { type: 'nested_memory', content: { content: 'Test twice.' } },
    }),
    line('assistant', { message: { model: '<synthetic>', content: [text('API Error')] } }),
  );
  expect(steps.map(({ source }) => source)).toEqual(Array(9).fill('system'));
});

test("separates an editor's context from the prompt after it", () => {
  const { steps, prompts } = readAll(
    user([text('<ide_selection>x</ide_selection>'), text('Why?')]),
  );
  expect(prompts).toEqual(['Why?']);
  expect(new Set(steps.map(({ key }) => key)).size).toBe(2);
});

test('takes a slash command for a request only if the agent replies to it', () => {
  const { prompts } = readAll(
    slash('/model', 'small'),
    user('<local-command-stdout>Set</local-command-stdout>'),
    slash('/review', 'the cart'),
    user('Review with care.', { isMeta: true }),
    agent('m', text('Fine.')),
  );
  expect(prompts).toEqual(['/review the cart']);
});

test.each([
  ['the queue', [queue('remove')]],
  ['an attachment', [queued('Back it up.')]],
  ['both', [queue('remove'), queued('Back it up.')]],
])('keeps a prompt typed mid-turn once when it is in %s', (_, records) => {
  const { steps } = readAll(queue('enqueue', 'Back it up.'), ...work, ...records);
  expect(steps).toMatchObject([{}, {}, { source: 'user', message: 'Back it up.', midTurn: true }]);
});

test('reads a prompt that waited for the next turn from its own line', () => {
  const { steps } = readAll(
    queue('enqueue', 'Next.'),
    queue('dequeue'),
    user('Next.'),
    queue('remove'),
  );
  expect(steps.map(({ midTurn }) => midTurn)).toEqual([undefined]);
});

test('finds the feedback in a rejection, whose command never ran', () => {
  const refusal = "The user doesn't want to proceed. And the user said:\nNo copies.";
  const { prompts, calls } = readAll(agent('m', bash('t', 'cp a b')), result('t', refusal, true));
  expect(prompts).toEqual(['No copies.']);
  expect(calls.map(({ command }) => command)).toEqual([undefined]);
});

test('tells inline sub-agents apart by their chains', () => {
  const briefs = ['One', 'Two'].map((brief) => user(brief, { isSidechain: true }));
  const replies = briefs.map(({ uuid }) =>
    agent(uuid, text('Done'), { isSidechain: true, parentUuid: uuid }),
  );
  const { steps, prompts } = readAll(...briefs, ...replies);
  expect(prompts).toEqual([]);
  expect(steps.map(({ subagent }) => subagent)).toEqual(
    [...briefs, ...briefs].map(({ uuid }) => uuid),
  );
});

test("gives a sub-agent the same steps in its parent's progress and in its own file", () => {
  const own = readAll(
    ...work.map((record) => ({ ...record, isSidechain: true, agentId: 'scout' })),
  );
  expect(own.sessions[0].id).toBe('s/scout');
  expect(own.steps[0]).toMatchObject({ source: 'system', subagent: 'scout' });
  expect(readAll(...work.map(progress)).steps).toEqual(own.steps);
});

test('takes the last id in a resumed session as its id', () => {
  expect(readAll(...work, user('More.', { sessionId: 'next' })).sessions[0].id).toBe('next');
});

test('reports unknown records and results without a call, but not metadata', () => {
  const { problems } = readAll({ type: 'ai-title' }, ...work, { type: 'novel' }, result('x', ''));
  expect(problems).toEqual([
    'skipped 1 record: unknown record type "novel"',
    'skipped 1 record: a tool result with no call',
  ]);
});

test('survives damaged fields', () => {
  expectToSurviveDamage(claudeSessionReader, [
    ...work,
    queue('enqueue', 'x'),
    queue('remove'),
    queued('x'),
    progress(user('Go')),
  ]);
});
