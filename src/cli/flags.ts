// The flags and arguments that several commands share, and the parsers of their values.
import { readFileSync, statSync } from 'node:fs';
import { InvalidArgumentError } from 'commander';
import { sandboxKinds } from '../dataset/vocabulary.js';
import { errorMessage, InputError } from '../platform/errors.js';
import { parseCount } from '../platform/text.js';
import { argument, flag } from './command.js';

/** Returns a parser of the numbers that are written as `pattern`, which errors call `noun`. */
export function numberParser(pattern: RegExp, noun: string, least: number, most: number) {
  return (word: string): number => {
    const value = Number(word);
    if (pattern.test(word) && value >= least && value <= most) return value;
    throw new InvalidArgumentError(`It takes ${noun} from ${least} to ${most}.`);
  };
}

export const wholeNumber = (least: number, most: number) =>
  numberParser(/^(0|[1-9]\d*)$/, 'a whole number', least, most);

/** Defines a flag that takes a whole number from 1 to `most`. */
export const countFlag = (syntax: `${string}>`, description: string, most = 1e6) =>
  flag(syntax, description, { parse: wholeNumber(1, most) });

export function parseTokens(word: string): number {
  const count = parseCount(word);
  if (count) return count;
  throw new InvalidArgumentError('It takes a number of tokens, such as 800000, 500k or 2.5M.');
}

/** Reads a file that a flag names. `hint` says which kind of file the flag takes. */
export function readNamedFile(file: string, hint?: string): Buffer {
  const stat = statSync(file, { throwIfNoEntry: false });
  if (!stat || stat.isDirectory()) {
    throw new InputError({ file, message: stat ? 'this is a folder' : 'no such file', hint });
  }
  try {
    return readFileSync(file);
  } catch (error) {
    throw new InputError({ file, message: `cannot be read: ${errorMessage(error)}`, hint });
  }
}

const sandboxHelp = 'where pairs run (default: docker, else bwrap)';
export const sandboxFlag = flag('--sandbox <kind>', sandboxHelp, { choices: sandboxKinds });

/** For commands that run nothing themselves, but open the studio, which can. */
export const hiddenSandboxFlag = { ...sandboxFlag, hidden: true };

export const jobsFlag = countFlag(
  '-j, --jobs <n>',
  'sandboxes at work at once (default: the cores)',
  1024,
);

/** These limit a model that works with tools, as the options of `draftPair` and `repairRepo`. */
export const agentLoopFlags = {
  model: flag('--model <name>', 'one of the models in paranoia.yaml (default: the first)'),
  repairs: flag('--repairs <n>', 'how often the model may try again, 0 to 20 (default: 3)', {
    parse: wholeNumber(0, 20),
  }),
  budget: flag('--budget <tokens>', 'stop before the model passes this many (default: 2M)', {
    parse: parseTokens,
  }),
  sandbox: sandboxFlag,
};

export const asFlag = flag('--as <name>', "who you are (default: git's user.name)");

export const forceFlag = flag('--force', 'replace files that someone made or edited');

export const pairsFlag = (description = 'only these pairs') =>
  flag('--pair <glob...>', description);

export const agentsFlag = (description = 'only these agents') =>
  flag('--agent <name...>', description, { separator: ',' });

export const seedFlag = (description: string) =>
  flag('--seed <n>', description, { parse: wholeNumber(0, 2 ** 32 - 1) });

export const variantsFlag = (byDefault: string) =>
  flag(
    '--variant <name...>',
    `plus, minus, the name or kind of a further variant, or all (default: ${byDefault})`,
    { separator: ',' },
  );

export const pairArgument = argument('<pair>', 'its id, name or path');

/** These choose which results of a run are read, as the options of `readResults`. */
export const resultFlags = {
  judge: flag('--judge <name>', 'a judge, or labels (default: the one model judge, or rules)'),
  agents: agentsFlag(),
  pairs: pairsFlag(),
};

export const resamplingFlags = {
  seed: seedFlag('for intervals and tests (default: 1)'),
  resamples: countFlag('--resamples <n>', 'for each interval and test (default: 10000)', 200_000),
};
