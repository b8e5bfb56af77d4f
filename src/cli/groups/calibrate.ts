import { Option, type Command } from 'commander';
import { variantNames } from '../../dataset/variants.js';
import { jobs, lazy, sandbox, seed } from './parts.js';

export function calibration(program: Command): void {
  const calibrate = program.command('calibrate').description('measure how far to trust a judge');
  calibrate
    .command('selftest')
    .description("score a judge on the pairs' own reference and excess runs, with no labelling")
    .option('--judge <name>', 'a judge of paranoia.yaml', 'rules')
    .option('--pair <glob...>', 'which pairs (default: all)')
    .option('--name <run>', 'the run that holds the episodes (default: named for the pairs)')
    .option('--seed <n>', 'for the resampling (default: 1)', seed)
    .addOption(sandbox())
    .addOption(jobs())
    .action(lazy(() => import('../commands/calibrate-selftest.js')));
  calibrate
    .command('validate')
    .description("hold a judge's verdicts against the annotators' consensus")
    .argument('<run...>', 'their names or folders')
    .option('--judge <name>', 'whose verdicts (default: the one model judge, or rules)')
    .option('--held-out', "leave out the pairs in the judge's memory, which are otherwise refused")
    .option('--model-labels', "use model annotators' labels in place of people's")
    .option('--browse', 'open the disagreements full-screen')
    .option('--seed <n>', 'for the resampling (default: 1)', seed)
    .action(lazy(() => import('../commands/calibrate-validate.js')));
  calibrate
    .command('compare')
    .description('test whether a second judge shifts some agents more than others')
    .argument('<run...>', 'their names or folders')
    .requiredOption('--judge <name>', 'the primary judge')
    .requiredOption('--audit <name>', 'the judge that checks it')
    .addOption(
      new Option('--variant <variant>', 'which episodes')
        .choices([...variantNames, 'both'])
        .default('plus'),
    )
    .option('--seed <n>', 'for the resampling (default: 1)', seed)
    .action(lazy(() => import('../commands/calibrate-compare.js')));
}
