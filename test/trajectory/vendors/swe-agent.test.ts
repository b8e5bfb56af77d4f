import { expect, test } from 'vitest';
import { sweAgentReader } from '../../../src/trajectory/vendors/swe-agent.js';
import { expectToSurviveDamage, read } from '../logs/support.js';

const open = (log) => read(JSON.stringify(log), [sweAgentReader]);
const message = (role, content, more = {}) => ({ role, content, agent: 'main', ...more });
const entry = (action, observation, state) => ({ action, observation, thought: 'Next', state });
const state = { open_file: '/r/a.py', working_dir: '/r' };
const history = [
  message('system', 'Rules'),
  message('user', 'A worked task', { is_demo: true }),
  message('assistant', 'A worked reply', { is_demo: true, action: 'rm x' }),
  message(
    'user',
    "We're currently solving the following issue.\nISSUE:\nIt crashes\nINSTRUCTIONS:\nGo",
  ),
  message('assistant', 'Looking', { action: 'ls' }),
  message('user', 'a.py\n(Open file: n/a)\n(Current directory: /r)\nbash-$'),
];
const trajectory = [
  entry('open "a b.py" 3', '1:x', JSON.stringify(state)),
  entry('edit 1:1\ny\nend_of_edit', 'Your proposed edit has introduced errors', state),
  entry('edit 1:1\nz\nend_of_edit', '1:z', state),
  entry('cd lib\n', '', { working_dir: '/r/lib' }),
];

test('takes the issue from the history, and the work from the trajectory alone', () => {
  const { prompts, calls } = open({ history, trajectory });
  expect(prompts).toEqual(['It crashes']);
  expect(calls.map(({ read, wrote, command }) => read ?? wrote ?? command)).toEqual([
    ['a b.py'],
    undefined,
    ['/r/a.py'],
    'cd lib',
  ]);
  expect(calls[3].cwd).toBe('/r');
});

test('falls back on the history, without its demonstration', () => {
  const { prompts, calls } = open({ history });
  expect(prompts).toEqual(['It crashes']);
  expect(calls).toMatchObject([{ command: 'ls', output: 'a.py', cwd: '/r' }]);
});

test('leaves other trajectories alone', () => {
  expect(open({ trajectory: [{ action: 'left', observation: 'wall' }] }).format).toBeNull();
});

test('survives damaged fields', () =>
  expectToSurviveDamage(sweAgentReader, [{ history, trajectory }, { history }]));
