// Works out how often a shell command runs and with which words, from the loops and cases around it.
import picomatch from 'picomatch';
import { escapeRegExp } from '../../platform/text.js';
import type { Operation } from '../../trajectory/shell/operations.js';
import type { Block } from '../../trajectory/shell/parse.js';

const maxSpellings = 50;

/**
 * A loop's variable takes each of its values in turn, and each gives one of the `spellings`. A loop
 * that only counts multiplies the `rounds`, which are NaN if `script` does not say how many they are.
 */
export function expandCommand(
  { parsed, expand }: NonNullable<Operation['command']>,
  script: string,
) {
  const isReached = parsed.blocks.every((block) => isChosen(block, expand));
  let spellings = isReached ? parsed.layers.slice(0, 1) : [];
  let rounds = 1;
  for (const block of parsed.blocks) {
    const [name, words] = block.type === 'for' ? [escapeRegExp(block.name), block.words] : ['', []];
    const variable = new RegExp(`\\$(${name}\\b|\\{${name}\\})`, 'g');
    if (!name || !spellings[0]?.join(' ').match(variable) || /^\{\d|seq /.test(words[0] ?? '')) {
      rounds *= countRounds(block, expand);
      continue;
    }
    const values = words.flatMap((word) => splitExpansion(word, expand));
    const fill = (argv: string[]) =>
      values.map((value) => argv.map((word) => word.replace(variable, () => value)));
    spellings = spellings.flatMap(fill).slice(0, maxSpellings);
  }
  if (parsed.layers.some(([program]) => program === 'xargs')) {
    const sequence = /\bseq ([\d ]+)\| *xargs/.exec(script)?.[1];
    if (sequence) rounds *= countSequence(sequence);
    else spellings = spellings.map((argv) => [...argv, '$(xargs)']);
  }
  return {
    spellings: spellings.map((argv) => argv.flatMap((word) => splitExpansion(word, expand))),
    rounds,
  };
}

/** Reads `1 5`, `5` or `1 2 9` as `seq` does. */
function countSequence(text: string): number {
  const numbers = text.trim().split(/\s+/).map(Number);
  const [first = 1, step = 1] = numbers.slice(0, -1);
  return Math.floor(((numbers.at(-1) ?? NaN) - first) / step) + 1;
}

/** How often a loop repeats its body. It is NaN if the text does not say. */
function countRounds(block: Block, expand: (word: string) => string): number {
  if (block.type === 'loop') {
    const [, start = '0', operator, end] =
      /(?:= *(\d+) *;.*?)?(<=?|-l[te]) *(\d+)/.exec(expand(block.header)) ?? [];
    // A `while` sets its counter elsewhere, and it usually starts so that the bound is the count.
    return (
      Number(end) - Number(start) + Number(operator === '<=' && block.header.startsWith('for'))
    );
  }
  if (block.type !== 'for') return 1;
  return block.words.map(expand).reduce((total, word) => {
    const range = /^\{(\d+\.\.\d+)\}$|^(?:\$\(|`)seq ([\d ]+)/.exec(word);
    if (range) return total + countSequence(range[1]?.replace('..', ' ') ?? range[2] ?? '');
    return total + (/[$`*]/.test(word) ? NaN : 1);
  }, 0);
}

function isChosen(block: Block, expand: (word: string) => string): boolean {
  if (block.type !== 'case' || expand(block.subject).includes('$')) return true;
  const subject = expand(block.subject);
  const matches = (pattern: string) =>
    pattern === subject ||
    pattern === '*' ||
    (pattern !== '' && picomatch.isMatch(subject, pattern));
  return block.choices.findIndex((patterns) => patterns.some(matches)) === block.index;
}

/** A word that is only a variable may hold several words, or none if the variable is not set. */
function splitExpansion(word: string, expand: (word: string) => string): string[] {
  const value = expand(word);
  if (!/^\$(\w+|\{[^}]*\})$/.test(word) || value.includes('$(')) return [value];
  return value === word && /^\$\{?[A-Z]/.test(word) ? [] : (value.match(/\S+/g) ?? []);
}
