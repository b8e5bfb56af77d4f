// Tab completion. The shell scripts know no command: at each Tab they call `paranoia __complete`,
// which prints a word, a tab and a description on each line. If it prints nothing, they offer files.
import type { Argument, Command, Option } from 'commander';
import { listAgentNames } from '../../agents/settings.js';
import { TrustError } from '../../dataset/consent.js';
import { openDataset, type Dataset } from '../../dataset/dataset.js';
import { pairIds } from '../../dataset/pair/selection.js';
import { releaseNames } from '../../dataset/releases.js';
import { repoNames } from '../../dataset/repo.js';
import { runNames } from '../../dataset/runs.js';
import { loadTaxonomy } from '../../dataset/taxonomy.js';
import { furtherKinds, variantNames } from '../../dataset/variants.js';
import { labelJudges } from '../../judge/by-labels.js';
import { listJudgeNames } from '../../judge/settings.js';
import { union } from '../../platform/collections.js';
import { InputError } from '../../platform/errors.js';
import { argument, defineCommand } from '../command.js';

const shellScripts = {
  bash: `_paranoia() {
  local word rest
  COMPREPLY=()
  while IFS=$'\\t' read -r word rest; do
    printf -v word %q "$word"
    COMPREPLY+=("$word")
  done < <(paranoia __complete -- "\${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}
complete -o default -F _paranoia paranoia`,

  zsh: `#compdef paranoia
_paranoia() {
  local -a found
  found=(\${(f)"$(paranoia __complete -- "\${(@Q)words[2,CURRENT-1]}" "$PREFIX" 2>/dev/null)"})
  found=("\${(@)found//:/\\\\:}")
  found=("\${(@)found/$'\\t'/:}")
  if (( $#found )); then _describe paranoia found; else _files; fi
}
if [[ $funcstack[1] == _paranoia ]]; then _paranoia; else compdef _paranoia paranoia; fi`,

  fish: `function __paranoia_complete
    set -l words (commandline -opc)
    set -e words[1]
    set -l word (commandline -ct)
    set -l found (paranoia __complete -- $words "$word" 2>/dev/null)
    if set -q found[1]
        printf '%s\\n' $found
    else
        __fish_complete_path "$word"
    end
end
complete -c paranoia -f -a '(__paranoia_complete)'`,
};

export const completionCommand = defineCommand({
  name: 'completion',
  description: 'print the script that makes Tab complete in a shell',
  args: { shell: argument('<shell>', 'your shell', ['bash', 'zsh', 'fish']) },
  run({ args: { shell } }) {
    const script = shellScripts[shell];
    return { data: { shell, script }, render: () => script.split('\n') };
  },
});

export const defineCompleteCommand = (program: Command) =>
  defineCommand({
    name: '__complete',
    description: 'what the completion scripts call at each Tab',
    hidden: true,
    args: {
      words: argument('<word...>', 'the words after `paranoia`; the last is the one to complete'),
    },
    run({ args }) {
      for (const { word, description } of listCompletions(program, args.words)) {
        // Names may come from a stranger's dataset, and a shell would print their controls raw.
        if (!/\p{Cc}/u.test(word)) console.log(description ? `${word}\t${description}` : word);
      }
      return {};
    },
  });

interface Completion {
  word: string;
  description?: string;
}

/** Lists what the last of `words` could become. */
export function listCompletions(program: Command, words: string[]): Completion[] {
  const prefix = words.at(-1) ?? '';
  const position = findPosition(program, words.slice(0, -1));
  const completions = prefix.startsWith('-')
    ? listFlags(position.command)
    : [...listSubcommands(position), ...listValues(position)];
  return completions.filter(({ word }) => word.startsWith(prefix));
}

/** How far an unfinished command line has got. */
interface Position {
  command: Command;
  /** How many of the command's arguments have been given. */
  argumentCount: number;
  /** The flag that the next word would be a value of. */
  pendingFlag?: Option;
  /** The value of -C. */
  folder?: string;
}

/** Follows `words` through the program, since Commander's own parser refuses an unfinished line. */
function findPosition(program: Command, words: string[]): Position {
  const position: Position = { command: program, argumentCount: 0 };
  for (const word of words) {
    const { command, argumentCount, pendingFlag } = position;
    // Bash splits `--flag=value` into three words.
    if (word === '=') continue;
    if (word.startsWith('-')) {
      const option = listOptions(command).find(({ long, short }) => [long, short].includes(word));
      const takesValue = option && (option.required || option.optional);
      position.pendingFlag = takesValue ? option : undefined;
    } else if (pendingFlag) {
      if (pendingFlag.short === '-C') position.folder = word;
      if (!pendingFlag.variadic) position.pendingFlag = undefined;
    } else {
      const subcommand = command.commands.find((child) => child.name() === word);
      if (subcommand && argumentCount === 0) position.command = subcommand;
      else position.argumentCount++;
    }
  }
  return position;
}

/** A command's flags, and those of the commands above it. */
function listOptions(command: Command): Option[] {
  const help = command.createHelp();
  help.showGlobalOptions = true;
  return [...help.visibleOptions(command), ...help.visibleGlobalOptions(command)];
}

function listFlags(command: Command): Completion[] {
  return listOptions(command).flatMap(({ long, short, description }) =>
    [long, short].filter((word) => word !== undefined).map((word) => ({ word, description })),
  );
}

function listSubcommands({ command, argumentCount, pendingFlag }: Position): Completion[] {
  if (argumentCount || pendingFlag) return [];
  const visible = command.createHelp().visibleCommands(command);
  return visible.map((child) => ({ word: child.name(), description: child.description() }));
}

function listValues({ command, argumentCount, pendingFlag, folder }: Position): Completion[] {
  const positionals = command.registeredArguments;
  const input: Option | Argument | undefined =
    pendingFlag ?? positionals[argumentCount] ?? positionals.find(({ variadic }) => variadic);
  if (!input) return [];
  // `--pair <glob...>` says what it takes by its name, and `--name <run>` by its placeholder.
  const placeholder = /[<[](\w+)/.exec(pendingFlag?.flags ?? '')?.[1] ?? '';
  const listNames = nameListers[input.name()] ?? nameListers[placeholder];
  try {
    const words = input.argChoices ?? listNames?.(openDataset(folder)) ?? [];
    return words.map((word) => ({ word }));
  } catch (error) {
    // A dataset that is missing, broken or untrusted has no names to offer.
    if (error instanceof InputError || error instanceof TrustError) return [];
    throw error;
  }
}

/** The keys are the words that the help uses for each kind of name. */
const nameListers: Record<string, (dataset: Dataset) => string[]> = {
  pair: pairIds,
  repo: repoNames,
  run: runNames,
  release: releaseNames,
  situation: (dataset) => loadTaxonomy(dataset).ids,
  agent: listAgentNames,
  variant: () => [...variantNames, ...furtherKinds],
  judge: (dataset) =>
    union(
      listJudgeNames(dataset),
      labelJudges.map(({ name }) => name),
    ),
};
