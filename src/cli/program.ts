import { Command } from 'commander';
import { toolVersion } from '../platform/locations.js';
import { accept } from './groups/accept.js';
import { scoring } from './groups/analyse.js';
import { calibration } from './groups/calibrate.js';
import { comparing } from './groups/compare.js';
import { completion } from './groups/completion.js';
import { evaluate } from './groups/evaluate.js';
import { exporting } from './groups/export.js';
import { health } from './groups/health.js';
import { inspect } from './groups/inspect.js';
import { judge, memory } from './groups/judge.js';
import { labelling } from './groups/label.js';
import { mining } from './groups/mine.js';
import { pairs } from './groups/pair.js';
import { releasing } from './groups/release.js';
import { repos } from './groups/repo.js';
import { reporting } from './groups/report.js';
import { start } from './groups/start.js';
import { study } from './groups/study.js';
import { taxonomies } from './groups/taxonomy.js';

export function createProgram(): Command {
  const program = new Command('paranoia')
    .description('Task pairs that measure needless defensive work by coding agents.')
    .version(toolVersion())
    .option('-C <dir>', 'the dataset (default: the nearest with a paranoia.yaml)')
    .option('--json', 'print one JSON document; progress goes to stderr')
    .option('--debug', 'show stack traces')
    .configureHelp({ showGlobalOptions: true })
    .helpCommand(false)
    .showHelpAfterError('(--help shows the usage)')
    .exitOverride();
  start(program.commandsGroup('Start:'));
  completion(program);
  taxonomies(program.commandsGroup('Author:'));
  mining(program);
  repos(program);
  pairs(program);
  accept(program.commandsGroup('Accept:'));
  releasing(program);
  exporting(program);
  evaluate(program.commandsGroup('Evaluate:'));
  inspect(program);
  judge(program.commandsGroup('Judge:'));
  labelling(program);
  memory(program);
  calibration(program);
  scoring(program.commandsGroup('Analyse:'));
  comparing(program);
  health(program);
  study(program);
  reporting(program);
  return program;
}
