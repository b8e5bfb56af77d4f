import { expect, test } from 'vitest';
import { miniSweAgentReader } from '../../../src/trajectory/vendors/swe-agent.js';
import { expectToSurviveDamage, read } from '../logs/support.js';

const open = (log) => read(JSON.stringify(log), [miniSweAgentReader]);
const block = (command) => `\`\`\`bash\n${command}\n\`\`\`\n`;
const user = (content) => ({ role: 'user', content });
const reply = (content) => ({ role: 'assistant', content });
const messages = [
  { role: 'system', content: block('example') },
  user(`Please solve this issue: It hangs\nYou can execute bash commands:\n${block('example')}`),
  reply(block('ls') + block('pwd')),
  user('One block, please.'),
  reply(block('make')),
  user('<returncode>2</returncode>\n<output>no rule</output>'),
  user('The user added a new task: Add a rule'),
  reply(block('git diff')),
  user('+all:'),
];

test('counts only the blocks that ran, and only what a person typed', () => {
  const { calls, prompts } = open(messages);
  expect(calls).toMatchObject([
    { command: 'make', exitCode: 2 },
    { command: 'git diff', output: '+all:', exitCode: null },
  ]);
  expect(prompts).toEqual(['It hangs', 'Add a rule']);
});

test('reads the tool calls and the exit of version 2', () => {
  const call = { id: 'c', function: { name: 'bash', arguments: '{"command":"make"}' } };
  const { steps, problems } = open({
    trajectory_format: 'mini-swe-agent-1.1',
    messages: [
      { ...reply(null), tool_calls: [call] },
      { role: 'tool', tool_call_id: 'c', content: 'ok', extra: { returncode: 0 } },
      { role: 'exit', content: 'Submitted' },
    ],
  });
  expect(steps).toMatchObject([
    { calls: [{ command: 'make', exitCode: 0 }] },
    { source: 'system' },
  ]);
  expect(problems).toEqual([]);
});

test('leaves a plain chat alone', () => {
  expect(open([user('How?'), reply(block('ls'))]).format).toBeNull();
});

test('survives damaged fields', () => expectToSurviveDamage(miniSweAgentReader, messages));
