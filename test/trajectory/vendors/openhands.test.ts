import { expect, test } from 'vitest';
import { joinObservations, openHandsReader } from '../../../src/trajectory/vendors/openhands.js';
import { expectToSurviveDamage, read } from '../logs/support.js';

const open = (log, name = 'log') => read(JSON.stringify(log), [openHandsReader], name);
const timestamp = '2026-01-01T00:00:00';
const v0 = [
  { source: 'user', action: 'message', args: { content: 'Serve it' } },
  { source: 'user', observation: 'null', content: '', cause: 0 },
  { source: 'agent', action: 'run', args: { command: 'serve', thought: 'Starting' } },
  {
    source: 'agent',
    observation: 'run',
    content: 'up',
    cause: 2,
    extras: { metadata: { exit_code: -1, working_dir: '/w' } },
  },
  { source: 'user', action: 'run', args: { command: 'ls' }, message: 'Running ls' },
].map((event, id) => ({ id, timestamp, ...event }));
const told = (text) => ({
  kind: 'MessageEvent',
  source: 'user',
  llm_message: { content: [{ text }] },
});
const v1 = [
  told('Test it'),
  { kind: 'ActionEvent', source: 'agent', tool_name: 'terminal', action: { command: 'make' } },
  {
    kind: 'ObservationEvent',
    source: 'environment',
    action_id: 'e1',
    observation: { content: [{ text: 'red' }], exit_code: 2 },
  },
  told('The task appears incomplete, so go on.'),
  { kind: 'ActionEvent', tool_name: 'file_editor', tool_call: { arguments: '{"path":"a"}' } },
  { kind: 'UserRejectObservation', action_id: 'e4', rejection_reason: 'No' },
].map((event, at) => ({ id: `e${at}`, timestamp, ...event }));

test('joins V0 observations by cause, and leaves out what the user ran', () => {
  const { prompts, calls, steps } = open(v0);
  expect(prompts).toEqual(['Serve it']);
  expect(calls).toMatchObject([{ command: 'serve', output: 'up', exitCode: null, cwd: '/w' }]);
  expect(steps).toHaveLength(3);
});

test('does not take a critic for a person, or a rejected edit for a write', () => {
  const { prompts, calls } = open(v1);
  expect(prompts).toEqual(['Test it']);
  expect(calls).toMatchObject([{ output: 'red', exitCode: 2 }, { output: 'No' }]);
  expect(calls[1].wrote).toBeUndefined();
});

test('unwraps events, and counts a repeated one once', () => {
  expect(open({ items: [...v1, ...v1] }).steps).toEqual(open(v1).steps);
  expect(open({ history: [v0.slice(0, 2), v0.slice(2)] }).steps).toEqual(open(v0).steps);
});

test('gives the files of one conversation its folder as id, and steps that can be joined', () => {
  const parts = v1.flatMap((event) => open(event, `talk/events/${event.id}.json`).sessions);
  expect([...new Set(parts.map(({ id }) => id))]).toEqual([expect.stringMatching(/\/talk$/)]);
  expect(joinObservations(parts.flatMap(({ steps }) => steps))).toEqual(open(v1).steps);
});

test('names an unknown kind, and leaves other events alone', () => {
  expect(open([...v1, { kind: 'NewEvent' }]).problems).toEqual([
    'skipped 1 record: unknown record type "NewEvent"',
  ]);
  expect(
    open({ items: [{ kind: 'Event', id: 'a', timestamp, source: 'kubelet' }] }).format,
  ).toBeNull();
});

test('survives damaged fields', () => expectToSurviveDamage(openHandsReader, [...v0, ...v1]));
