import { Option, type Command } from 'commander';
import { variantNames } from '../../dataset/variants.js';
import { jobs, lazy, queue, sandbox, seed, upTo } from './parts.js';

export function judge(program: Command): void {
  program
    .command('judge')
    .description("give each of a run's episodes a verdict")
    .argument('<run>', 'its name or folder')
    .option(
      '--judge <name>',
      'a judge of paranoia.yaml (default: rules, and renew all that is stale)',
    )
    .option('--agent <name...>', 'whose episodes (default: all)')
    .option('--pair <glob...>', 'which pairs (default: all)')
    .addOption(new Option('--variant <variant>', 'only this one').choices(variantNames))
    .option('--sample <n>', 'only this many pairs, drawn at random, as for an audit', upTo(1e6))
    .option('--seed <n>', 'for --sample (default: 1)', seed)
    .option('--replace', 'judge again what it decided with another prompt, memory or model')
    .option(
      '--release <name>',
      'grade the run by the cards and oracles of this release from now on',
    )
    .addOption(queue('have the workers of this Redis server do the judging'))
    .addOption(sandbox())
    .addOption(jobs())
    .action(lazy(() => import('../commands/judge.js')));
}

export function memory(program: Command): void {
  const group = program
    .command('memory')
    .description('the labelled examples that calibrate a judge')
    .helpCommand(false);
  group
    .command('sample')
    .description('draw the pairs to label, by what a judge with no memory flagged')
    .argument('<run...>', 'their names or folders')
    .option('--judge <name>', 'whose verdicts to go by (default: the one model judge, or rules)')
    .option('--per-pattern <n>', 'pairs for each treatment and pattern', upTo(1000), 2)
    .option('--seed <n>', 'for the draw', seed, 1)
    .option('--replace', 'in place of an earlier sample')
    .action(lazy(() => import('../commands/memory-sample.js')));
  group
    .command('freeze')
    .description("keep every consensus label as an example, and fix the memory's hash")
    .argument('[run...]', "take all of these runs' labels (default: those of the sample)")
    .option('--partial', 'leave out what has no consensus yet')
    .option('--model-labels', "use models' labels and not people's; every output then says so")
    .option('--replace', 'in place of an earlier memory')
    .action(lazy(() => import('../commands/memory-freeze.js')));
  group
    .command('show')
    .description('count what the memory holds')
    .action(lazy(() => import('../commands/memory-show.js')));
}
