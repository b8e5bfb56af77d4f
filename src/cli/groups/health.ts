import type { Command } from 'commander';
import { lazy } from './parts.js';

export function health(program: Command): void {
  program
    .command('health')
    .description('find the pairs that need mending')
    .argument('[run...]', 'runs or outcomes tables; with none, only near-duplicates are found')
    .option('--judge <name>', 'whose verdicts count (default: the one model judge, or rules)')
    .option('--agent <name...>', 'only these agents')
    .option('--pair <glob...>', 'only these pairs')
    .option('--all', 'print every finding, not the ten strongest of each kind')
    .action(lazy(() => import('../commands/health.js')));
}
