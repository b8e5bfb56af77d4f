import { Option, type Command } from 'commander';
import { episodeParts } from '../../episodes/stored/folder.js';
import { lazy } from './parts.js';

export function inspect(program: Command): void {
  program
    .command('episodes')
    .description("list a run's episodes, or show what happened in one")
    .argument('[run]', 'its name or folder (default: list the runs)')
    .option('--agent <name...>', 'list only these agents')
    .option('--pair <glob...>', 'list only these pairs')
    .addOption(
      new Option(
        '--show <episode>',
        'AGENT/REPO/NAME[/REPEAT] for both variants, or AGENT/REPO/NAME/VARIANT-REPEAT',
      ).conflicts(['agent', 'pair']),
    )
    .addOption(new Option('--part <part...>', 'what to show (default: all)').choices(episodeParts))
    .option('--full', 'show long outputs whole')
    .action(lazy(() => import('../commands/episodes.js')));
}
