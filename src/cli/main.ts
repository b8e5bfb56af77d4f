#!/usr/bin/env node
import { CommanderError } from 'commander';
import { exitStatus } from './invocation.js';
import { createProgram } from './program.js';

const program = createProgram();
const args = process.argv.slice(2);

try {
  await program.parseAsync(args.length ? args : ['--help'], { from: 'user' });
} catch (error) {
  if (!(error instanceof CommanderError)) throw error;
  if (error.exitCode !== 0) {
    process.exitCode = exitStatus.input;
    const message = error.code === 'commander.help' ? 'a command is missing' : error.message;
    if (args.includes('--json')) console.log(JSON.stringify({ error: { message, problems: [] } }));
  }
}
