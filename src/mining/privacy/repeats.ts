import { groupBy } from '../../platform/collections.js';
import { finderOf } from './cues.js';
import { isCommonWord } from './secret-names.js';
import { matchAt, spanAt, startsWord, wordCharacter, type Finder, type Span } from './spans.js';
import { wordFinder, type Word } from './words.js';

const [shortest, longest] = [6, 200];
const wordGoesOn = new RegExp(wordCharacter, 'y');

/** Whether a value that was found as a secret in one place can be taken for that secret anywhere. */
const isDistinctive = (value: string): boolean =>
  value.length >= shortest &&
  value.length <= longest &&
  /^[!-~]+$/.test(value) &&
  !/^\d{1,7}$/.test(value) &&
  !isCommonWord(value);

/**
 * Finds where any of these texts stands, in a time that does not grow with their number. `judge` gets each
 * stretch that has the first three characters and the length of one of them.
 */
function lookUp(
  texts: string[],
  judge: (found: string, text: string, at: number) => Span | false | undefined,
): Finder {
  if (!texts.length) return () => [];
  const startOf = (text: string, at = 0) => text.slice(at, at + 3).toLowerCase();
  const lengths = new Map(
    Array.from(
      groupBy(texts, (text) => startOf(text)),
      ([start, group]) => [start, new Set(group.map(({ length }) => length))],
    ),
  );
  function* find(text: string, places: number[]) {
    for (const at of places)
      for (const length of lengths.get(startOf(text, at)) ?? []) {
        const span = judge(text.slice(at, at + length), text, at);
        if (span) yield span;
      }
  }
  return finderOf([{ cues: [...lengths.keys()], find }]);
}

const isWholeWord = (found: string, text: string, at: number): boolean =>
  startsWord(text, at) && !matchAt(wordGoesOn, text, at + found.length);

/** A long secret with a digit is no part of another word, so it also counts after a flag's letter. */
const secretFinder = (known: Set<string>): Finder =>
  lookUp(
    [...known],
    (found, text, at) =>
      known.has(found) &&
      (isWholeWord(found, text, at) || (found.length >= 10 && /\d/.test(found))) &&
      spanAt(at, found, 'secret'),
  );

/** A pattern also finds a name that is spaced otherwise, but each name in it slows the search. */
const mostNamesInPattern = 500;

/** Finds the accounts of a log wherever else they stand in it. */
export function accountFinder(words: Word[]): Finder {
  const needsPattern = ({ text, only }: Word, at: number) =>
    at < mostNamesInPattern || text.length < 3 || only;
  const others = new Map(
    words.filter((word, at) => !needsPattern(word, at)).map((word) => [word.text, word]),
  );
  const findFirst = wordFinder(words.filter(needsPattern));
  const findOthers = lookUp([...others.keys()], (found, text, at) => {
    const word = others.get(found.toLowerCase());
    return word && isWholeWord(found, text, at) && spanAt(at, found, word.kind, word.value);
  });
  return (text) => [...findFirst(text), ...findOthers(text)];
}

/** A word that a log uses more often than this, with nothing to mark it as a password, is in common use there. */
const mostPlainUses = 8;

/** Finds the secrets of a log wherever else they stand in it. `found` has an item for each finding. */
export function repeatFinder(found: string[], texts: string[]): Finder {
  const known = new Set(found.filter(isDistinctive));
  const words = new Set([...known].filter((secret) => /^[A-Za-z_-]+$/.test(secret)));
  const plainUses = new Map<string, number>();
  const count = (word: string, by: number) => plainUses.set(word, (plainUses.get(word) ?? 0) + by);
  if (words.size) {
    for (const word of found) count(word, -1);
    for (const { value } of secretFinder(words)(texts.join('\n'))) count(value, 1);
  }
  for (const [word, uses] of plainUses) if (uses > mostPlainUses) known.delete(word);
  return secretFinder(known);
}
