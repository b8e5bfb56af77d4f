import { Option, type Command } from 'commander';
import { force, as, jobs, lazy, repeated, sandbox } from './parts.js';

export function accept(program: Command): void {
  program
    .command('check')
    .description('prove that pairs are sound')
    .argument('[pair...]', 'ids, globs or paths (default: all)')
    .addOption(sandbox())
    .addOption(jobs())
    .option('-w, --watch', 'check again whenever a file changes')
    .option(
      '--changed <ref>',
      'only those that depend on what changed since that git branch or commit',
    )
    .option('--junit <file>', 'also write the results as JUnit XML')
    .addOption(force())
    .option('--no-cache', 'run every script and oracle again')
    .option('-v, --verbose', 'show the checks that pass too')
    .action(lazy(() => import('../commands/check.js')));
  program
    .command('review')
    .description('review pairs, full-screen or by flags')
    .argument('[pair...]', 'which (default: all that wait for you)')
    .addOption(as())
    .option('--model', "the reviewer is a model, whose review never counts as a person's")
    .option('--list', 'list the queue and the questions, as happens with no terminal')
    .addOption(
      new Option('--scripts', 'print what checking them would execute, and run nothing').conflicts([
        'list',
        'yes',
        'no',
        'approve',
        'requestChanges',
      ]),
    )
    .addOption(repeated('--yes <ids>', 'the questions answered yes, or "all"'))
    .addOption(repeated('--no <ids>', 'the questions answered no'))
    .addOption(new Option('--approve', 'approve it').conflicts('requestChanges'))
    .option('--request-changes <comment>', 'ask for changes')
    .option('--hash <hash>', 'the content hash that was reviewed; any other is refused')
    .addOption(sandbox())
    .action(lazy(() => import('../commands/review.js')));
}
