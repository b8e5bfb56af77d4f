import { CommanderError } from 'commander';
import { exitStatus } from './command.js';
import { createProgram } from './program.js';
import { hasTerminal } from './terminal.js';

/** Finds the command's name, skipping the flags that `paranoia` accepts without a command. */
function findCommandName(words: string[]): string | undefined {
  return words.find((word, index) => {
    const isFlag = /^(-C|--(sandbox|as|debug|json)\b)/.test(word);
    const isFlagValue = /^(-C|--sandbox|--as)$/.test(words[index - 1] ?? '');
    return !isFlag && !isFlagValue;
  });
}

/** `paranoia` alone opens the studio. Where the studio cannot open, it prints the help. */
function addDefaultCommand(words: string[]): string[] {
  const name = findCommandName(words);
  const canOpenStudio = hasTerminal() && !words.includes('--json');
  if (name === undefined) return canOpenStudio ? ['studio', ...words] : ['--help'];
  if (name === 'studio' && !canOpenStudio) return ['studio', '--help'];
  return words;
}

/** Commander has already printed the help or its complaint. This adds the status and the JSON. */
function reportUsageError(error: unknown): void {
  if (!(error instanceof CommanderError)) throw error;
  if (error.exitCode === 0) return;
  process.exitCode = exitStatus.input;
  const message = error.code === 'commander.help' ? 'a command is missing' : error.message;
  if (process.argv.includes('--json')) {
    console.log(JSON.stringify({ error: { message, problems: [] } }));
  }
}

createProgram()
  .parseAsync(addDefaultCommand(process.argv.slice(2)), { from: 'user' })
  .catch(reportUsageError);
