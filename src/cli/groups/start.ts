import type { Command } from 'commander';
import { jobs, lazy, sandbox } from './parts.js';

export function start(program: Command): void {
  program
    .command('demo')
    .description('check, run, judge and score the bundled pairs')
    .addOption(sandbox('bwrap, else host'))
    .addOption(jobs())
    .action(lazy(() => import('../commands/demo.js')));
  program
    .command('init')
    .description('make a dataset')
    .argument('[dir]', 'where (default: here)')
    .option('--name <name>', "its name (default: the folder's)")
    .option('--examples', 'copy the bundled pairs into it')
    .action(lazy(() => import('../commands/init.js')));
  program
    .command('doctor')
    .description('say what this machine can run, and what it lacks')
    .action(lazy(() => import('../commands/doctor.js')));
  program
    .command('status')
    .description('count the pairs, their coverage and their standing')
    .action(lazy(() => import('../commands/status.js')));
}
