#!/usr/bin/env node
import { CommanderError } from 'commander';
import { exitStatus, hasTerminal } from './invocation.js';
import { createProgram } from './program.js';

const program = createProgram();
const args = process.argv.slice(2);

/** With no command it opens the studio, or prints the help where there is no terminal. */
function withDefault(): string[] {
  const isValue = (at: number) => /^(-C|--sandbox|--as)$/.test(args[at - 1] ?? '');
  const [command] = args.filter(
    (arg, at) => !isValue(at) && !/^(-C|--(sandbox|as|debug|json)\b)/.test(arg),
  );
  if (command !== undefined && command !== 'studio') return args;
  if (!hasTerminal() || args.includes('--json')) return command ? ['studio', '--help'] : ['--help'];
  return command ? args : ['studio', ...args];
}

program.parseAsync(withDefault(), { from: 'user' }).catch((error: unknown) => {
  if (!(error instanceof CommanderError)) throw error;
  if (error.exitCode !== 0) {
    process.exitCode = exitStatus.input;
    const message = error.code === 'commander.help' ? 'a command is missing' : error.message;
    if (args.includes('--json')) console.log(JSON.stringify({ error: { message, problems: [] } }));
  }
});
