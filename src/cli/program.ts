// Lists every command, and builds Commander's program from their definitions.
import { Argument, Command, Option } from 'commander';
import { toolVersion } from '../platform/locations.js';
import type { CommandDefinition, Input } from './command.js';
import { checkCommand } from './commands/check.js';
import { compareCommand, powerCommand } from './commands/compare.js';
import { completionCommand, defineCompleteCommand } from './commands/completion.js';
import { demoCommand } from './commands/demo.js';
import { episodesCommand } from './commands/episodes.js';
import { healthCommand } from './commands/health.js';
import { calibrateCommand, judgeCommand, memoryCommand } from './commands/judge.js';
import { labelCommand } from './commands/label.js';
import { mineCommand } from './commands/mine.js';
import { pairCommand } from './commands/pair.js';
import { exportCommand, importCommand, releaseCommand } from './commands/release.js';
import { repoCommand } from './commands/repo.js';
import { reviewCommand } from './commands/review.js';
import { cleanCommand, playCommand, runCommand, workerCommand } from './commands/run.js';
import { reportCommand, scoreCommand } from './commands/score.js';
import {
  coverageCommand,
  doctorCommand,
  initCommand,
  statusCommand,
  studioCommand,
  trustCommand,
} from './commands/start.js';
import { studyCommand } from './commands/study.js';
import { taxonomyCommand } from './commands/taxonomy.js';
import { invoke, type GlobalOptions } from './invoke.js';

/** The commands under each heading of `paranoia --help`. A new command goes here. */
const commands: Record<string, CommandDefinition[]> = {
  Start: [
    studioCommand,
    demoCommand,
    initCommand,
    doctorCommand,
    trustCommand,
    statusCommand,
    coverageCommand,
    completionCommand,
  ],
  Author: [taxonomyCommand, mineCommand, repoCommand, pairCommand],
  Accept: [checkCommand, reviewCommand, releaseCommand, exportCommand, importCommand],
  Evaluate: [runCommand, playCommand, workerCommand, cleanCommand, episodesCommand],
  Judge: [judgeCommand, labelCommand, memoryCommand, calibrateCommand],
  Analyse: [scoreCommand, compareCommand, powerCommand, healthCommand, studyCommand, reportCommand],
};

/** The key under which Commander stores a flag's value, such as `dryRun` for `--dry-run`. */
const toCommanderKey = (syntax: string): string => new Option(syntax).attributeName();

/** `modes` are the command's flags that exclude each other. */
function toOption(input: Input, modes: string[] = []): Option {
  const { parse = (word: string) => word, separator, conflicts = [] } = input;
  const option = new Option(input.syntax, input.description)
    .default(input.defaultValue)
    .preset(input.preset)
    .makeOptionMandatory(input.isRequired ?? false)
    .hideHelp(input.hidden ?? false);
  const otherModes = modes.filter((mode) => mode !== option.long);
  const isMode = otherModes.length < modes.length;
  option.conflicts([...(isMode ? otherModes : []), ...conflicts].map(toCommanderKey));
  if (input.choices) return option.choices(input.choices as string[]);
  if (option.variadic || input.isRepeatable) {
    return option.argParser((word: string, earlier?: unknown[]) => {
      const words = separator ? word.split(separator) : [word];
      return [...(earlier ?? []), ...words.map(parse)];
    });
  }
  return input.parse ? option.argParser(input.parse) : option;
}

function toArgument({ syntax, description, choices }: Input): Argument {
  const positional = new Argument(syntax, description);
  return choices ? positional.choices(choices as string[]) : positional;
}

/** Collects the parsed values under the definition's own keys. A flag that was not given has no key. */
function readValues(command: Command, { args = {}, flags, parentFlags }: CommandDefinition) {
  const parsedFlags = command.optsWithGlobals<Record<string, unknown>>();
  const parsedArgs: unknown[] = command.processedArgs;
  const options = Object.entries({ ...parentFlags, ...flags })
    .map(([key, { syntax }]) => [key, parsedFlags[toCommanderKey(syntax)]] as const)
    .filter(([, value]) => value !== undefined);
  return {
    args: Object.fromEntries(Object.keys(args).map((key, index) => [key, parsedArgs[index]])),
    options: Object.fromEntries(options),
  };
}

function addCommand(parent: Command, definition: CommandDefinition): void {
  const { name, description, alias, hidden, isDefault, args = {}, flags = {}, run } = definition;
  const command = parent.command(name, { hidden, isDefault }).description(description);
  if (alias) command.alias(alias);
  for (const input of Object.values(args)) command.addArgument(toArgument(input));
  for (const input of Object.values(flags)) command.addOption(toOption(input, definition.modes));
  for (const subcommand of definition.subcommands ?? []) addCommand(command, subcommand);
  if (!run) return;
  command.action(async () => {
    const globals = command.optsWithGlobals<GlobalOptions>();
    process.exitCode = await invoke(run, readValues(command, definition), globals);
  });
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
  for (const [heading, definitions] of Object.entries(commands)) {
    program.commandsGroup(`${heading}:`);
    for (const definition of definitions) addCommand(program, definition);
  }
  addCommand(program, defineCompleteCommand(program));
  return program;
}
