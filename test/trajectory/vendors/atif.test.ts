import { expect, test } from 'vitest';
import { findSchemaProblems } from '../../../src/dataset/validation.js';
import { atifSchema, fromAtif, toAtif } from '../../../src/trajectory/atif.js';
import { atifReader } from '../../../src/trajectory/vendors/atif.js';
import { expectToSurviveDamage, read } from '../logs/support.js';

const run = (steps, more = {}) => ({
  schema_version: 'ATIF-v1.7',
  session_id: 's',
  agent: { name: 'a' },
  steps,
  ...more,
});
const open = (log) => read(JSON.stringify(log), [atifReader]);
const task = { source: 'user', message: [{ type: 'text', text: 'Tidy up' }] };
const keystrokeCall = (id, keystrokes) => ({
  tool_call_id: id,
  function_name: 'bash_command',
  arguments: { keystrokes },
});
const agentStep = (message, content, tool_calls = undefined) => ({
  source: 'agent',
  message,
  tool_calls,
  observation: { results: [{ content }] },
});

test('reads back what Paranoia writes', () => {
  const call = {
    id: 'c',
    tool: 'js',
    arguments: {},
    output: 'all',
    shown: 'a',
    cut: true,
    exitCode: 2,
    command: 'make',
    cwd: '/w',
    wrote: ['x'],
  };
  const steps = [
    { source: 'agent' as const, message: 'Building', calls: [call], subagent: 'builder' },
  ];
  expect(open(toAtif({ agent: { name: 'a', version: '1' }, steps }, 'id')).steps).toMatchObject(
    steps,
  );
});

/** Returns the first command as mining reads it, and as an episode's reader does. */
function findFirstCommands(trajectory) {
  const stored = JSON.parse(JSON.stringify(trajectory));
  expect(findSchemaProblems(atifSchema, stored)).toEqual([]);
  return [open(stored), fromAtif(stored)].map(({ steps }) => steps[0].calls[0].command);
}
const agent = { name: 'a', version: '1' };

test('a command that the harness refused is not read back as one that ran', () => {
  const call = {
    id: 'c',
    tool: 'exec_command',
    arguments: { cmd: 'make' },
    output: 'rejected',
    exitCode: 1,
  };
  const steps = [{ source: 'agent', message: '', calls: [call] }];
  expect(findFirstCommands(toAtif({ agent, steps }, 'id'))).toEqual([undefined, undefined]);
});

test.for([
  [['bash', '-lc', 'make; ls'], 'make; ls'],
  [['make test'], 'make test'],
  [['wc', '-c', 'pytest'], 'wc -c pytest'],
  [['grep', 'a > b', 'notes'], "grep 'a > b' notes"],
])('the arguments %j are the command %j', ([command, text]) => {
  const call = { tool_call_id: 'c', function_name: 'shell', arguments: { command } };
  expect(findFirstCommands(run([agentStep('', '', [call])], { agent }))).toEqual([text, text]);
});

test('gives one unnamed result to the last of the commands that it covers', () => {
  const { calls } = open(
    run([agentStep('', 'screen', [keystrokeCall('1', 'cd a\n'), keystrokeCall('2', 'ls\n')])]),
  );
  expect(calls).toMatchObject([
    { command: 'cd a', output: '' },
    { command: 'ls', output: 'screen' },
  ]);
});

test('finds calls in text, but not those that the harness could not parse', () => {
  const json = JSON.stringify({ commands: [{ keystrokes: 'ls\n' }] });
  const tags = '<function=execute_bash>\n<parameter=command>pwd</parameter>\n</function>';
  const { calls } = open(
    run([
      { source: 'system', message: tags },
      agentStep(json, 'Previous response had parsing errors'),
      agentStep(json, 'a'),
      agentStep(tags, '/w'),
    ]),
  );
  expect(calls).toMatchObject([
    { command: 'ls', output: 'a' },
    { command: 'pwd', output: '/w' },
  ]);
});

test('separates the task from its template, and does not take a hand-off for a prompt', () => {
  const messages = [
    'You are an AI assistant tasked with solving command-line tasks.\nTask Description:\nTidy up\nCurrent terminal state:\n$',
    'Here are the answers the other agent provided. None.',
  ];
  const { steps, prompts } = open(run(messages.map((message) => ({ source: 'user', message }))));
  expect(prompts).toEqual(['Tidy up']);
  expect(steps.map(({ source }) => source)).toEqual(['system', 'user', 'system']);
});

test('a continuation drops copied context, and shares its id only with its own run', () => {
  const next = open(
    run([
      { ...task, is_copied_context: true },
      { source: 'agent', message: 'Done' },
    ]),
  );
  expect(next.steps).toMatchObject([{ message: 'Done' }]);
  expect(next.sessions[0].id).toBe(open(run([task])).sessions[0].id);
  expect(next.sessions[0].id).not.toBe(open(run([{ ...task, message: 'Other' }])).sessions[0].id);
});

const nested = run(
  [
    task,
    {
      source: 'agent',
      message: 'Asking',
      tool_calls: [keystrokeCall('1', 'ask')],
      observation: {
        results: [{ source_call_id: '1', subagent_trajectory_ref: [{ trajectory_id: 'k' }] }],
      },
    },
    { source: 'agent', message: 'Done' },
  ],
  { subagent_trajectories: [run([task], { trajectory_id: 'k', agent: { name: 'scout' } })] },
);

test('puts a sub-agent after the step that started it', () => {
  expect(open(nested).steps).toMatchObject([
    { source: 'user' },
    { message: 'Asking' },
    { source: 'system', subagent: 'scout' },
    { message: 'Done' },
  ]);
});

test('joins an off-spec result that comes before its call', () => {
  const result = {
    source: 'system',
    message: 'Tool result for t',
    observation: { content: 'denied', result: { success: false } },
  };
  const step = {
    source: 'agent',
    tool_calls: [{ id: 't', name: 'Write', arguments: { file_path: 'x' } }],
  };
  const { steps, calls, problems } = open(
    run([result, step, { source: 'critic' }], { schema_version: '1.4' }),
  );
  expect(steps).toHaveLength(1);
  expect(calls).toMatchObject([{ output: 'denied', exitCode: 1 }]);
  expect(calls[0].wrote).toBeUndefined();
  expect(problems).toEqual(['skipped 1 record: unknown record type "critic"']);
});

test('leaves other JSON with steps alone', () => {
  expect(open({ agent: { label: 'ci' }, steps: [{ run: 'make' }] }).format).toBeNull();
});

test('survives damaged fields', () => expectToSurviveDamage(atifReader, [nested]));
