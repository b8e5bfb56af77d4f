import type { Command } from 'commander';
import { draftCommand } from './draft.js';
import { lazy } from './parts.js';

export function pairs(program: Command): void {
  const pair = program.command('pair').description('list and show pairs');
  pair
    .command('list')
    .description('list the pairs and their standing')
    .argument('[pair...]', 'ids or globs (default: all)')
    .action(lazy(() => import('../commands/pair-list.js')));
  pair
    .command('show')
    .description("show a pair's instructions, evidence, card and runs")
    .argument('<pair>')
    .action(lazy(() => import('../commands/pair-show.js')));
  draftCommand(pair);
}
