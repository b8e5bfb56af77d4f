import { expect, test } from 'vitest';
import { findCommand } from '../../src/trajectory/tool-calls.js';

test.for([
  ['sh', { command: 'make' }, 'make'],
  ['bash', { script: 'make' }, 'make'],
  ['run_shell', { code: 'make' }, 'make'],
  ['terminal', { input: 'make' }, 'make'],
  ['execute', { commands: ['make', 'make test'] }, 'make\nmake test'],
  ['do_it', { script: 'make' }, 'make'],
  ['do_it', { command: ['make', 'test'] }, 'make test'],
  ['do_it', { commands: ['make'] }, 'make'],
  ['do_it', { cmd: 'make' }, 'make'],
  ['do_it', { command_line: 'make' }, 'make'],
])('the tool %s with %j runs the command %j', ([tool, args, command]) => {
  expect(findCommand(tool, args)).toBe(command);
});

test.for([
  ['do_it', { text: 'make' }],
  ['execute_python', { code: 'print(1)' }],
  ['run_python', { script: 'print(1)' }],
  ['editor', { command: 'view' }],
  ['edit', { command: 'insert', path: 'a' }],
  ['task_tracker', { command: 'plan' }],
  ['SlashCommand', { command: '/review' }],
  ['exec', { script: 'text(1 + 1)' }],
  ['update_plan', { script: 'await tools.update_plan({})' }],
])('the tool %s with %j runs no command', ([tool, args]) => {
  expect(findCommand(tool, args)).toBeUndefined();
});
