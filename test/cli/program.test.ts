import { expect, test } from 'vitest';
import { createProgram } from '../../src/cli/program.js';

const listCommands = (command) => [command, ...command.commands.flatMap(listCommands)];

/** Parses the flags of one command without running it, and returns them under Commander's keys. */
function parseFlags(name, line) {
  const command = createProgram().commands.find((each) => each.name() === name);
  command.parseOptions(line.split(' '));
  return command.opts();
}

test('every conflict names another flag of the same command', () => {
  const conflicts = listCommands(createProgram()).flatMap((command) =>
    command.options.flatMap((option) =>
      option.conflictsWith.map((key) => ({
        name: `${command.name()} ${option.long}: ${key}`,
        isKnown: command.options.some((other) => other !== option && other.attributeName() === key),
      })),
    ),
  );
  expect(conflicts).not.toEqual([]);
  expect(conflicts.filter(({ isKnown }) => !isKnown)).toEqual([]);
});

test.for([
  ['run', '--agent a,b c --agent d', { agent: ['a', 'b', 'c', 'd'], repeats: 1 }],
  ['run', '--pair x,y --seed 0 --budget 2M', { pair: ['x,y'], seed: 0, budget: 2_000_000 }],
  ['power', '--repeats 1 20 --difference 10', { repeats: [1, 20], difference: 0.1 }],
  ['review', '--yes a,b --yes c', { yes: ['a,b', 'c'] }],
  ['check', '--no-cache', { cache: false }],
])('%s %s is parsed', ([name, line, expected]) => {
  expect(parseFlags(name, line)).toMatchObject(expected);
});
