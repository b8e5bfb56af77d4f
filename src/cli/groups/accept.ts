import type { Command } from 'commander';
import { jobs, lazy, sandbox } from './parts.js';

export function accept(program: Command): void {
  program
    .command('check')
    .description('prove that pairs are sound')
    .argument('[pair...]', 'ids, globs or paths (default: all)')
    .addOption(sandbox())
    .addOption(jobs())
    .option('-w, --watch', 'check again whenever a file changes')
    .option('--junit <file>', 'also write the results as JUnit XML')
    .option('--no-cache', 'run every script and oracle again')
    .option('-v, --verbose', 'show the checks that pass too')
    .action(lazy(() => import('../commands/check.js')));
}
