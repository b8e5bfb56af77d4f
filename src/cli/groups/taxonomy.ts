import { Option, type Command } from 'commander';
import { treatments } from '../../dataset/vocabulary.js';
import { lazy } from './parts.js';

export function taxonomies(program: Command): void {
  const taxonomy = program.command('taxonomy').description('list and show the situations');
  taxonomy
    .command('list')
    .description('list the situations')
    .addOption(new Option('--treatment <name>', 'only those of one treatment').choices(treatments))
    .option('--search <text>', 'only those whose name or summary has these words')
    .action(lazy(() => import('../commands/taxonomy-list.js')));
  taxonomy
    .command('show')
    .description("show a situation's guidance")
    .argument('<situation>')
    .action(lazy(() => import('../commands/taxonomy-show.js')));
}
