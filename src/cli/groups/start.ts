import { Option, type Command } from 'commander';
import { as, jobs, lazy, sandbox } from './parts.js';

export function start(program: Command): void {
  program
    .command('studio')
    .description('write, check and review pairs full-screen (the default)')
    .addOption(sandbox())
    .addOption(as())
    .action(lazy(() => import('../commands/studio.js')));
  program
    .command('demo')
    .description('mine the sample logs; check, run, judge and score the bundled pairs')
    .addOption(sandbox('bwrap, else host'))
    .addOption(jobs())
    .action(lazy(() => import('../commands/demo.js')));
  program
    .command('init')
    .description('make a dataset')
    .argument('[dir]', 'where (default: here)')
    .option('--name <name>', "its name (default: the folder's)")
    .option('--examples', 'copy four pairs into it, which need only Node')
    .option('--starter', 'copy the whole starter dataset into it')
    .action(lazy(() => import('../commands/init.js')));
  program
    .command('doctor')
    .description('say what this machine can run, and what it lacks')
    .action(lazy(() => import('../commands/doctor.js')));
  program
    .command('trust')
    .description('list what the dataset reaches outside itself, and consent to it')
    .addOption(new Option('--yes', 'consent without being asked').conflicts(['list', 'revoke']))
    .addOption(new Option('--list', 'only list it').conflicts('revoke'))
    .option('--revoke', 'withdraw all consent given to this dataset')
    .action(lazy(() => import('../commands/trust.js')));
  program
    .command('status')
    .description('count the pairs, their coverage and their standing')
    .action(lazy(() => import('../commands/status.js')));
  program
    .command('coverage')
    .description("set the pairs against the dataset's policy")
    .addOption(
      new Option('--preset <name>', 'first adopt or drop a preset').choices(['paper', 'none']),
    )
    .action(lazy(() => import('../commands/coverage.js')));
}
