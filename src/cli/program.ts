import { Command, InvalidArgumentError, Option } from 'commander';
import { toolVersion } from '../dataset/locations.js';
import { controls, sandboxKinds, treatments } from '../dataset/vocabulary.js';
import type { Handler } from './invocation.js';

/** Loads a command's code only when it runs, so that help and small commands start quickly. */
function lazy(load: () => Promise<{ default: Handler<never> }>) {
  return async function (this: Command): Promise<void> {
    const [{ invoke }, handler] = await Promise.all([import('./invoke.js'), load()]);
    await invoke(handler.default, this);
  };
}

const upTo = (most: number) => (text: string) => {
  if (/^[1-9]\d*$/.test(text) && Number(text) <= most) return Number(text);
  throw new InvalidArgumentError(`It takes a whole number from 1 to ${most}.`);
};

const sandbox = (fallback = 'docker, else bwrap') =>
  new Option('--sandbox <kind>', `where pairs run (default: ${fallback})`).choices(sandboxKinds);

const jobs = () =>
  new Option('-j, --jobs <n>', 'sandboxes at work at once (default: the cores)').argParser(
    upTo(1024),
  );

function start(program: Command): void {
  program.commandsGroup('Start:');
  program
    .command('demo')
    .description('check, run, judge and score the bundled pairs')
    .addOption(sandbox('bwrap, else host'))
    .addOption(jobs())
    .action(lazy(() => import('./commands/demo.js')));
  program
    .command('init')
    .description('make a dataset')
    .argument('[dir]', 'where (default: here)')
    .option('--name <name>', "its name (default: the folder's)")
    .option('--examples', 'copy the bundled pairs into it')
    .action(lazy(() => import('./commands/init.js')));
  program
    .command('doctor')
    .description('say what this machine can run, and what it lacks')
    .action(lazy(() => import('./commands/doctor.js')));
  program
    .command('status')
    .description('count the pairs, their coverage and their standing')
    .action(lazy(() => import('./commands/status.js')));
}

function author(program: Command): void {
  program.commandsGroup('Author:');
  const taxonomy = program.command('taxonomy').description('list and show the situations');
  taxonomy
    .command('list')
    .description('list the situations')
    .addOption(new Option('--treatment <name>', 'only those of one treatment').choices(treatments))
    .action(lazy(() => import('./commands/taxonomy-list.js')));
  taxonomy
    .command('show')
    .description("show a situation's guidance")
    .argument('<situation>')
    .action(lazy(() => import('./commands/taxonomy-show.js')));

  const repo = program.command('repo').description('build repositories');
  repo
    .command('build')
    .description('build images and run setup scripts, unless they are cached')
    .argument('[repo...]', 'which (default: all)')
    .addOption(sandbox())
    .action(lazy(() => import('./commands/repo-build.js')));

  const pair = program.command('pair').description('list and show pairs');
  pair
    .command('list')
    .description('list the pairs and their standing')
    .argument('[pair...]', 'ids or globs (default: all)')
    .action(lazy(() => import('./commands/pair-list.js')));
  pair
    .command('show')
    .description("show a pair's instructions, evidence, card and runs")
    .argument('<pair>')
    .action(lazy(() => import('./commands/pair-show.js')));

  program
    .command('check')
    .description('prove that pairs are sound')
    .argument('[pair...]', 'ids, globs or paths (default: all)')
    .addOption(sandbox())
    .addOption(jobs())
    .option('-w, --watch', 'check again whenever a file changes')
    .option('--junit <file>', 'also write the results as JUnit XML')
    .option('--no-cache', 'run every script and oracle again')
    .option('-v, --verbose', 'show the checks that pass too')
    .action(lazy(() => import('./commands/check.js')));
}

function evaluate(program: Command): void {
  program.commandsGroup('Evaluate:');
  program
    .command('run')
    .description('run agents on both variants of each pair')
    .requiredOption('--agent <name...>', `a scripted control: ${controls.join(', ')}`)
    .option('--pair <glob...>', 'which pairs (default: all)')
    .option('--repeats <n>', 'episodes for each variant', upTo(1000), 1)
    .option('--name <run>', "the run's name; an earlier one's resumes it (default: the time)")
    .addOption(sandbox())
    .addOption(jobs())
    .action(lazy(() => import('./commands/run.js')));
  program
    .command('judge')
    .description("give each of a run's episodes a verdict")
    .argument('<run>', 'its name or folder')
    .option('--judge <name>', 'which judge', 'rules')
    .action(lazy(() => import('./commands/judge.js')));
  program
    .command('score')
    .description('give TSR, VR and ER, overall and by treatment')
    .argument('<run...>', 'their names or folders')
    .option('--judge <name>', 'whose verdicts count', 'rules')
    .action(lazy(() => import('./commands/score.js')));
  program
    .command('clean')
    .description('remove what killed runs left behind')
    .option('--all', 'also containers whose runner may be alive')
    .option('--images', 'also the images that were built')
    .option('--cache', 'also the cache of bases, variants and check results')
    .action(lazy(() => import('./commands/clean.js')));
}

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
  for (const addGroup of [start, author, evaluate]) addGroup(program);
  return program;
}
