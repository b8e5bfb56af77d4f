import { Option, type Command } from 'commander';
import { reportFormats } from '../../report/format-names.js';
import { judgeError, withResampling, withResults } from './analyse.js';
import { force, lazy } from './parts.js';

export function reporting(program: Command): void {
  withResampling(withResults(program.command('report')))
    .description('write a page to explore, and tables and figures to publish')
    .option('-o, --out <path>', 'a folder, or FILE.html (default: in .paranoia/reports/)')
    .addOption(
      new Option('--format <name...>', 'what to write (default: html)').choices([
        ...reportFormats,
        'all',
      ]),
    )
    .option('--study <name>', "add a developer study's ratings")
    .addOption(judgeError())
    .option('--no-episodes', 'leave the trajectories out of the page')
    .addOption(force())
    .action(lazy(() => import('../commands/report.js')));
}
