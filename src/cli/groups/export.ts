import type { Command } from 'commander';
import { force, lazy } from './parts.js';

const release = ['--release <name>', 'a release (default: the pairs as they are now)'] as const;

export function exporting(program: Command): void {
  const exported = program.command('export').description('write the pairs for another tool');
  exported
    .command('harbor')
    .description('write each variant as a Harbor task')
    .argument('<dir>', 'a new or empty folder, or an earlier export')
    .option(...release)
    .option('--pair <glob...>', 'only these pairs')
    .option('--base-image <name>', 'for repositories that name no image, and for BASE_IMAGE')
    .option('--open-network', 'leave the network on, where Harbor cannot restrict it')
    .addOption(force())
    .action(lazy(() => import('../commands/export-harbor.js')));
  exported
    .command('hf')
    .description('write a Hugging Face dataset folder')
    .argument('<dir>', 'a new or empty folder, or an earlier export')
    .option(...release)
    .option('--pair <glob...>', 'only these pairs')
    .option('--license <id>', "the Hub's id of the dataset's licence, such as mit")
    .addOption(force())
    .action(lazy(() => import('../commands/export-hf.js')));
  program
    .command('import')
    .description("make a run of another tool's results")
    .command('harbor')
    .description('make a run of a finished Harbor job')
    .argument('<job>', "the job's folder")
    .option('--name <run>', "the run's name (default: the job's)")
    .action(lazy(() => import('../commands/import-harbor.js')));
}
