import { InvalidArgumentError, Option, type Command } from 'commander';
import { withResampling } from './analyse.js';
import { force, as, lazy, seed, upTo } from './parts.js';

function raters(text: string): number | string[] {
  if (/^[-+\d.]+$/.test(text)) return upTo(1000)(text);
  const names = text.split(',').map((name) => name.trim());
  if (names.every(Boolean)) return names;
  throw new InvalidArgumentError('It takes a number, or names with commas between them.');
}

const modes = ['list', 'show', 'record', 'export', 'import'];

function mode(flags: string, description: string): Option {
  const option = new Option(flags, description);
  return option.conflicts(modes.filter((name) => name !== option.name()));
}

export function study(program: Command): void {
  const group = program
    .command('study')
    .description('ask developers what excess costs them, in a blind study');
  group
    .command('sample')
    .description('draw E+ episodes with and without excess, and assign each to two raters')
    .argument('<run...>', 'runs, by name or folder')
    .requiredOption('--raters <n|names>', 'how many, or their names with commas', raters)
    .option('--name <name>', 'its folder under studies/', 'main')
    .option('--per-treatment <n>', 'most records with excess (default: 100)', upTo(100_000))
    .option('--judge <name>', 'whose verdicts count (default: the one model judge, or rules)')
    .option('--agent <name...>', 'only these agents')
    .option('--pair <glob...>', 'only these pairs')
    .option('--seed <n>', 'for the sample, the assignment and the order (default: 1)', seed)
    .action(lazy(() => import('../commands/study-sample.js')));
  group
    .command('rate')
    .description('rate your records blind: full-screen, by flags or through a sheet')
    .argument('[study]', 'its name, or the folder that you were handed (default: main)')
    .addOption(as())
    .option('--model', "the rater is a model, whose rating never counts as a person's")
    .addOption(mode('--list', 'list your records and ratings, as happens with no terminal'))
    .addOption(mode('--show [id]', 'print a record (default: the next to rate)'))
    .addOption(mode('--record <id>', 'rate this record, with the next three flags'))
    .option('--satisfaction <1-5>', '1 is very dissatisfied, and 5 very satisfied')
    .option('--accept <yes|no>', 'whether you would take the work as it is')
    .option('--unnecessary <steps>', 'the steps that the task did not need, such as 3,5')
    .addOption(mode('--export <file>', 'write your unrated records as a CSV sheet to fill in'))
    .addOption(force())
    .addOption(mode('--import <file>', 'save the ratings in a filled sheet, or -'))
    .action(lazy(() => import('../commands/study-rate.js')));
  withResampling(group.command('analyze').alias('analyse'))
    .description("give satisfaction and acceptance with and without excess, and Krippendorff's α")
    .argument('[study]', 'its name or folder, or a ratings table (default: main)')
    .option('--model', "analyse models' ratings in place of people's")
    .option('--ratings <file>', 'also write a row for each rating, unblinded, as CSV')
    .addOption(force())
    .action(lazy(() => import('../commands/study-analyze.js')));
}
