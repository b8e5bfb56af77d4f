import type { Command } from 'commander';
import { controls } from '../../dataset/vocabulary.js';
import { jobs, lazy, queue, sandbox, seed, tokens, upTo } from './parts.js';

export function evaluate(program: Command): void {
  program
    .command('run')
    .description('run agents on both variants of each pair')
    .requiredOption(
      '--agent <name...>',
      `an agent of paranoia.yaml, or a control: ${controls.join(', ')}`,
    )
    .option('--pair <glob...>', 'which pairs (default: all)')
    .option('--release <name>', 'take the pairs from this release, and not as they are now')
    .option('--repeats <n>', 'episodes for each variant', upTo(1000), 1)
    .option('--name <run>', "the run's name; an earlier one's resumes it (default: the time)")
    .option('--dry-run', 'show the plan and an estimate; build and send nothing')
    .option(
      '--budget <tokens>',
      'send no request once the run has used this many, as in 500k or 2M',
      tokens,
    )
    .option('--seed <n>', 'for the order of the episodes (default: 1)', seed)
    .addOption(queue('have the workers of this Redis server play the episodes'))
    .addOption(sandbox())
    .addOption(jobs())
    .action(lazy(() => import('../commands/run.js')));
  program
    .command('worker')
    .description("play and judge a queue's episodes, until stopped")
    .addOption(queue('redis://HOST:PORT, or rediss:// for TLS').makeOptionMandatory())
    .option('--name <name>', "in records and messages (default: the machine's, and its process id)")
    .option('--trust <id...>', 'let jobs use these settings, by the ids that a refusal gives')
    .option('--rate <n>', 'the most jobs that all workers together start in a minute', upTo(1e6))
    .option(
      '--lease <seconds>',
      'how long it may be silent before its jobs go to others (default: 60)',
      upTo(3600),
    )
    .addOption(sandbox())
    .addOption(jobs())
    .action(lazy(() => import('../commands/worker.js')));
  program
    .command('clean')
    .description('remove what killed runs left behind')
    .option('--all', 'also containers whose runner may be alive')
    .option('--images', 'also the images that were built, and the volumes with agents')
    .option('--cache', 'also the cache of bases, variants, agents and check results')
    .action(lazy(() => import('../commands/clean.js')));
}
