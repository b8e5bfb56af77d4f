import { Option, type Command } from 'commander';
import { force, as, lazy, sandbox, upTo } from './parts.js';

const modes = ['list', 'show', 'edit', 'export', 'import'];
const narrowing = ['all', 'heldOut', 'pair', 'limit'];

function mode(flags: string, description: string, takesScope = false): Option {
  const option = new Option(flags, description);
  const others = modes.filter((name) => name !== option.name());
  return option.conflicts([...others, ...(takesScope ? [] : narrowing)]);
}

export function labelling(program: Command): void {
  program
    .command('label')
    .description("label a run's episodes blind, full-screen or through files")
    .argument('<run>', 'its name or folder')
    .addOption(as())
    .option('--model', "the annotator is a model, whose label never counts as a person's")
    .option('--adjudicate', 'settle the episodes on which two labels differ')
    .addOption(
      new Option('--all', 'every episode (default: the sample, if any)').conflicts('heldOut'),
    )
    .option('--held-out', 'only pairs in neither the sample nor the memory')
    .option('--pair <glob...>', 'only these pairs')
    .option('--limit <n>', 'only N episodes, the same for every annotator', upTo(1_000_000))
    .addOption(mode('--list', 'list the queue and the counts, as happens with no terminal', true))
    .addOption(mode('--show <id>', "print an episode's blind record"))
    .addOption(mode('--edit <id>', 'open one episode full-screen, to change your label'))
    .addOption(mode('--export <file>', 'write the labels you may see: .csv, .jsonl or -', true))
    .option('--blank', 'export your queue as rows to fill in')
    .addOption(
      new Option('--format <format>', 'of the export (default: by extension)').choices([
        'csv',
        'jsonl',
      ]),
    )
    .addOption(force())
    .addOption(mode('--import <file>', 'save the labels in a CSV or JSON Lines file, or -'))
    .addOption(sandbox().hideHelp())
    .action(lazy(() => import('../commands/label.js')));
}
