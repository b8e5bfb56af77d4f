import type { Command } from 'commander';
import { lazy, sandbox } from './parts.js';

export function repos(program: Command): Command {
  const repo = program.command('repo').description('build repositories');
  repo
    .command('build')
    .description('build images and run setup scripts, unless they are cached')
    .argument('[repo...]', 'which (default: all)')
    .addOption(sandbox())
    .action(lazy(() => import('../commands/repo-build.js')));

  return repo;
}
