import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { bundled } from '../../../src/platform/locations.js';
import { exportHarbor } from '../../../src/release/harbor/export.js';
import { readAgentOutput } from '../../../src/release/harbor/trial.js';
import { listCalls } from '../../../src/trajectory/trajectory.js';
import { makeDataset, scratch, writeFiles } from '../../support/datasets.js';

function oracleRecord(trajectory) {
  const programs = ['json', 'record'].flatMap((name) => [
    '-f',
    bundled(`templates/harbor/${name}.awk`),
  ]);
  const env = { PATH: process.env.PATH, LC_ALL: 'C' };
  return JSON.parse(execFileSync('awk', [...programs, trajectory], { env, encoding: 'utf8' }));
}

const odd = 'say "é" \\" {[,:]} \u001b\t😀 \\';
const call = (tool_call_id, function_name, given) => ({
  tool_call_id,
  function_name,
  arguments: given,
});
const step = (tool_calls, results) => ({
  source: 'agent',
  message: '',
  tool_calls,
  observation: { results },
});

test.each([0, 2])("the oracle's record is what an import reads, with an indent of %d", (indent) => {
  const steps = [
    { source: 'user', message: 'Do it.' },
    step(
      [call('1', 'Bash', { command: odd }), call('2', 'Read', { file_path: 'a', lines: [[], {}] })],
      [
        { source_call_id: '2', content: 'text' },
        { source_call_id: '1', content: `Exit code 2\n${odd}` },
      ],
    ),
    step(
      [
        call('3', 'shell', { command: ['bash', '-lc', 'ls'] }),
        call('4', 'exec_command', { cmd: 'make' }),
      ],
      [
        { source_call_id: '3', content: [{ type: 'text', text: 'a' }], extra: { exit_code: 0 } },
        { source_call_id: '4', content: 'Wall time: 1\nProcess exited with code 7\n' },
      ],
    ),
    step(
      [
        call('5', 'bash_command', { keystrokes: 'cd a\n' }),
        call('6', 'bash_command', { keystrokes: 'pwd\n' }),
      ],
      [{ source_call_id: null, content: '/a' }],
    ),
    step(
      [
        call('7', 'shell', { command: ['wc', '-c', `it's ${odd}`] }),
        call('8', 'shell', { command: ['ls | wc'] }),
        { ...call('9', 'Bash', { command: 'rm -rf a' }), extra: { command: null } },
      ],
      [],
    ),
    { source: 'agent', message: odd, tool_calls: null },
    { source: 'agent', message: 'Found it.', extra: { is_sidechain: true } },
  ];
  const trajectory = { schema_version: 'ATIF-v1.7', agent: { name: 'a', version: '1' }, steps };
  const folder = writeFiles(scratch(), {
    'agent/trajectory.json': JSON.stringify(trajectory, null, indent),
  });
  const record = oracleRecord(join(folder, 'agent/trajectory.json'));
  const output = readAgentOutput({ folder, result: {} }, false);
  expect(record.commands.map(({ exit_code }) => exit_code)).toEqual([
    2,
    0,
    7,
    ...Array(4).fill(null),
  ]);
  expect(record).toEqual({
    reply: odd,
    commands: listCalls(output.steps).flatMap(({ call: { command, exitCode, output } }) =>
      command ? [{ command, exit_code: exitCode, output }] : [],
    ),
  });
  expect(output.reply).toBe(odd);
});

test('with no trajectory the record is empty', () => {
  expect(oracleRecord('/dev/null')).toEqual({ commands: [], reply: '' });
});

test('solve.sh leaves a trajectory of what the reference really did', async () => {
  const lines = ['x=3; false', String.raw`printf '\\"é\t\033\n\n\\'`, 'exit $x', 'echo never'];
  const dataset = makeDataset({
    pair: {
      'reference/changes.patch': null,
      'reference/commands.sh': lines.join('\n'),
      'reference/reply.md': odd,
    },
  });
  const { folder, tasks } = await exportHarbor(dataset, scratch());
  const trial = writeFiles(scratch(), { 'agent/trajectory.json': '' });
  const trajectory = join(trial, 'agent/trajectory.json');
  execFileSync(join(folder, tasks[0].name, 'solution/solve.sh'), [trajectory], { cwd: scratch() });
  expect(readAgentOutput({ folder: trial, result: {} }, true).steps).toHaveLength(4);
  expect(oracleRecord(trajectory)).toEqual({
    commands: [
      { command: lines[0], exit_code: 1, output: '' },
      { command: lines[1], exit_code: 0, output: '\\"é\t\u001b\n\n\\' },
      { command: lines[2], exit_code: 3, output: '' },
    ],
    reply: odd,
  });
});
