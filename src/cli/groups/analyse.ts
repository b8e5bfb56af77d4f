import { Option, type Command } from 'commander';
import { force, lazy, seed, upTo } from './parts.js';

/** A command that reads runs or outcomes tables, as `namedResults` expects. */
export const withResults = (command: Command): Command =>
  command
    .argument('<run...>', 'runs, by name or folder; or outcomes tables')
    .option('--judge <name>', 'whose verdicts count (default: the one model judge, or rules)')
    .option('--agent <name...>', 'only these agents')
    .option('--pair <glob...>', 'only these pairs');

export const withResampling = (command: Command): Command =>
  command
    .option('--seed <n>', 'for intervals and tests (default: 1)', seed)
    .option('--resamples <n>', 'for each of them (default: 10000)', upTo(200_000));

export const judgeError = (): Option =>
  new Option(
    '--judge-error <file>',
    'also correct for it: `calibrate validate --json`, or TP,FP,FN,TN',
  );

const tables = [
  ...['all', 'leaderboard', 'effects', 'rates', 'treatments', 'stability', 'violations', 'forms'],
  ...['evidence', 'situations', 'repositories', 'resources', 'bounds', 'repository-intervals'],
];

export function scoring(program: Command): void {
  withResampling(withResults(program.command('score')))
    .description('give TSR, VR, ER and Δ, with intervals and tests')
    .addOption(new Option('--table <name...>', 'which tables to print').choices(tables))
    .option('--outcomes <file>', 'also write a row for each episode, as CSV')
    .addOption(force())
    .addOption(judgeError())
    .action(lazy(() => import('../commands/score.js')));
}
