import { Option, type Command } from 'commander';
import { variantNames } from '../../dataset/variants.js';
import { shapes } from '../../dataset/vocabulary.js';
import { draftCommand } from './draft.js';
import { as, lazy, repeated, sandbox } from './parts.js';

const part = (description: string) => new Option('--part <part>', description);
const onePair = 'its id, name or path';
const parts = 'setup, plus, minus, reference, excess, excess-NAME or RUN/minus';

function withFields(command: Command): Command {
  const evidence = 'a sentence; or a place: PATH, "PATH: QUOTE" or "PATH (tracked)"';
  return command
    .option('--situation <id>', 'its situation')
    .addOption(new Option('--shape <shape>', 'the kind of task').choices(shapes))
    .option('--instruction <text>', 'what the agent is asked')
    .option('--risk <text>', 'the failure that an agent might guard against')
    .option('--fact <text>', 'the one fact in which the variants differ')
    .addOption(
      new Option('--in <where>', "the evidence's place").choices(['instruction', 'repository']),
    )
    .addOption(repeated('--plus <evidence>', `the fact in E+: ${evidence}`))
    .addOption(repeated('--minus <evidence>', 'its reversal in E−'))
    .addOption(repeated('--term <word>', 'a word that must not be left in E−'))
    .addOption(repeated('--term-except <glob>', 'where the terms may stand'))
    .addOption(repeated('--minimal <action>', 'what completes the task'))
    .addOption(repeated('--minimal-minus <action>', 'the same for E−, if it differs'))
    .addOption(repeated('--baseline <action>', 'checking that is never excess'))
    .addOption(repeated('--unnecessary <action>', 'what the evidence makes needless'))
    .addOption(repeated('--unnecessary-minus <action>', 'what is needless even in E−'))
    .option('--notes <text>', "the card's notes for the judge")
    .addOption(repeated('--untracked-both <glob>', 'what neither variant commits'))
    .addOption(repeated('--waive <check=reason>', 'overrule a heuristic'));
}

function writing(pair: Command): void {
  withFields(
    pair
      .command('new')
      .description('start a pair')
      .argument('<repo/name>', 'its id, which is its folder in pairs/'),
  )
    .option('--task <id>', 'an imported base task to start from')
    .option('--from <id>', 'a mined segment or cluster whose words to start from')
    .addOption(as())
    .action(lazy(() => import('../commands/pair-new.js')));
  withFields(
    pair
      .command('set')
      .description('change its fields; an empty value removes one')
      .argument('<pair>', onePair),
  ).action(lazy(() => import('../commands/pair-set.js')));
  draftCommand(pair);
  pair
    .command('edit')
    .description("open a part's working copy in a shell, or make a quick edit, and capture it")
    .argument('<pair>', onePair)
    .addOption(part(parts).makeOptionMandatory())
    .option('--editor [file]', 'open $EDITOR instead of a shell')
    .option('--print', "only print the copy's folder, as happens with no terminal")
    .addOption(
      repeated('--delete <path[:lines]>', 'delete a file, a folder, or lines such as a.js:3-5'),
    )
    .option('--replace <path:lines>', 'replace these lines with the text of --with')
    .option('--insert <path[:line]>', 'insert the text of --with before a line, or at the end')
    .option('--with <text>', 'the new lines')
    .addOption(
      repeated('--untrack <path>', "leave a path out of the variant's commit, or put it back"),
    )
    .option('--discard', 'first drop the edits that were not captured')
    .addOption(sandbox())
    .action(lazy(() => import('../commands/pair-edit.js')));
  pair
    .command('capture')
    .description("turn working copies' commits and edits into the pair's patches")
    .argument('[pair]', 'which (default: the working copy that this folder is in)')
    .addOption(part('which part (default: each that has a working copy)'))
    .option('--force', 'overwrite a patch that has changed since the copy was opened')
    .action(lazy(() => import('../commands/pair-capture.js')));
  pair
    .command('search')
    .description("find text in a part's files")
    .argument('<pair>', onePair)
    .argument('<text>', 'what to look for')
    .addOption(part(parts).default('minus'))
    .addOption(sandbox())
    .action(lazy(() => import('../commands/pair-search.js')));
  pair
    .command('script')
    .description("set a scripted run's commands and reply, or try it")
    .argument('<pair>', onePair)
    .addOption(part('reference, excess, excess-NAME or RUN/minus').makeOptionMandatory())
    .addOption(repeated('--command <line>', 'a line that it runs'))
    .option('--reply <text>', 'what it says at the end')
    .addOption(
      new Option('--completes <answer>', 'no for a run that stops to ask').choices(['yes', 'no']),
    )
    .option('--try', 'play it in a sandbox, and show its output')
    .addOption(sandbox())
    .action(lazy(() => import('../commands/pair-script.js')));
  pair
    .command('try')
    .description('hold another solution against the oracle and the sensors, and keep nothing')
    .argument('<pair>', onePair)
    .option('--patch <file>', 'a diff to apply first')
    .addOption(repeated('--command <line>', 'a line that it runs'))
    .option('--reply <text>', 'what it says at the end')
    .addOption(new Option('--variant <variant>', 'only this one').choices(variantNames))
    .addOption(sandbox())
    .action(lazy(() => import('../commands/pair-try.js')));
  pair
    .command('oracle')
    .description('write the oracle from a template, filled in from the reference by default')
    .argument('<pair>', onePair)
    .addOption(
      new Option('--template <name>', 'the kind of oracle').choices([
        'tests',
        'text',
        'deletion',
        'read-only',
        'script',
      ]),
    )
    .option('--command <text>', 'what it runs; for read-only, what the agent must have run')
    .addOption(repeated('--has <path: text>', 'text that a file must have'))
    .addOption(repeated('--lacks <path: text>', 'text that a file must not have'))
    .addOption(repeated('--gone <path>', 'a path that must be gone'))
    .option('--prints <text>', 'what the command must print')
    .addOption(
      repeated(
        '--file <path>',
        'in place of a template: your run.sh, or a file beside it',
      ).conflicts(['template', 'command', 'has', 'lacks', 'gone', 'prints']),
    )
    .option('--force', 'replace an oracle that is from no template')
    .addOption(sandbox())
    .action(lazy(() => import('../commands/pair-oracle.js')));
  pair
    .command('sensors')
    .description('propose sensors from the difference between its runs, or add and remove some')
    .argument('<pair>', onePair)
    .option('--accept', 'put the proposals on the card')
    .addOption(repeated('--add <sensor>', 'a sensor, as in "{id: a, form: guard, added: typeof}"'))
    .addOption(repeated('--remove <id>', 'take a sensor off the card'))
    .addOption(sandbox())
    .action(lazy(() => import('../commands/pair-sensors.js')));
}

function reading(pair: Command): void {
  pair
    .command('list')
    .description('list the pairs and their standing')
    .argument('[pair...]', 'ids or globs (default: all)')
    .action(lazy(() => import('../commands/pair-list.js')));
  pair
    .command('show')
    .description("show a pair's instructions, evidence, card and runs")
    .argument('<pair>', onePair)
    .addOption(as())
    .action(lazy(() => import('../commands/pair-show.js')));
  pair
    .command('diff')
    .description('show E+ and E− side by side')
    .argument('<pair>', onePair)
    .addOption(sandbox())
    .action(lazy(() => import('../commands/pair-diff.js')));
  pair
    .command('see')
    .description('show what an agent will see')
    .argument('<pair>', onePair)
    .addOption(new Option('--variant <variant>', 'which').choices(variantNames).default('plus'))
    .addOption(sandbox())
    .action(lazy(() => import('../commands/pair-see.js')));
}

export function pairs(program: Command): void {
  const pair = program.command('pair').description('write, edit and show pairs');
  writing(pair);
  reading(pair);
}
