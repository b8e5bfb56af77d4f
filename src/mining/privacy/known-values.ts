import { groupBy } from '../../platform/collections.js';
import { InputError } from '../../platform/errors.js';
import { collapseWhitespace, escapeRegExp } from '../../platform/text.js';
import { finderOf } from './cues.js';
import { isCommonWord } from './secret-names.js';
import {
  createSpan,
  findMatches,
  isWordStart,
  matchAt,
  wordCharacter,
  type Finder,
  type Span,
  type SpanKind,
} from './spans.js';

const refuse = (pattern: string, fault: string, hint: string) =>
  new InputError({
    file: 'mining/settings.yaml',
    message: `the privacy pattern "${pattern}" ${fault}`,
    hint,
  });

/** On this, one that can match nothing only beside something, such as `\b`, shows it too. */
const probe = 'a A 0_-.\n';

function compileUserPattern(source: string): RegExp {
  let pattern;
  try {
    pattern = new RegExp(source, /\\[pP]\{|\\u\{/.test(source) ? 'gmu' : 'gm');
  } catch (error) {
    throw refuse(source, 'is no regular expression', (error as SyntaxError).message);
  }
  if (''.match(pattern) || probe.match(pattern)?.includes(''))
    throw refuse(source, 'matches empty text', 'Make it need a character: + in place of *, say.');
  return pattern;
}

export function createPatternFinder(sources: string[]): Finder {
  const patterns = sources.map(compileUserPattern);
  return function* (text) {
    for (const pattern of patterns)
      if (text.search(pattern) >= 0)
        for (const { index, 0: found } of text.matchAll(pattern))
          if (found) yield createSpan(index, found, 'custom');
  };
}

export interface Word {
  text: string;
  kind: SpanKind;
  value: string;
  /** A sticky pattern that must match where the word starts. */
  only?: RegExp;
}

/** V8 refuses a pattern that is too large. */
const maxWordsInPattern = 500;
const startsWithLetter = new RegExp(`^${wordCharacter}`);
const endsWithLetter = new RegExp(`${wordCharacter}$`);

const normalizeWord = (text: string): string => collapseWhitespace(text).toLowerCase();

const toWordPattern = (text: string): string =>
  escapeRegExp(text).replaceAll(' ', String.raw`\s+`) +
  (endsWithLetter.test(text) ? `(?!${wordCharacter})` : '');

/** Finds whole words in any letter case and however they are spaced, the longest first. */
export function createWordFinder(words: Word[]): Finder {
  const known = new Map(words.map((word) => [normalizeWord(word.text), word]));
  const sorted = Array.from(known.values(), ({ text }) => collapseWhitespace(text)).sort(
    (a, b) => b.length - a.length,
  );
  const patterns: RegExp[] = [];
  for (let at = 0; at < sorted.length; at += maxWordsInPattern)
    patterns.push(
      new RegExp(
        sorted
          .slice(at, at + maxWordsInPattern)
          .map(toWordPattern)
          .join('|'),
        'gi',
      ),
    );
  return function* (text) {
    for (const pattern of patterns)
      for (const { index, 0: found } of findMatches(pattern, text)) {
        const word = known.get(normalizeWord(found));
        const whole = !startsWithLetter.test(found) || isWordStart(text, index);
        if (word && whole && (!word.only || matchAt(word.only, text, index)))
          yield createSpan(index, found, word.kind, word.value);
        else pattern.lastIndex = index + 1;
      }
  };
}

const [minSecretLength, maxSecretLength] = [6, 200];
const wordContinues = new RegExp(wordCharacter, 'y');

/** Whether a value that was found as a secret in one place can be taken for that secret anywhere. */
const isDistinctive = (value: string): boolean =>
  value.length >= minSecretLength &&
  value.length <= maxSecretLength &&
  /^[!-~]+$/.test(value) &&
  !/^\d{1,7}$/.test(value) &&
  !isCommonWord(value);

/**
 * Finds where any of these texts stands, in a time that does not grow with their number. `judge` gets each
 * stretch that has the first three characters and the length of one of them.
 */
function createLookupFinder(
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
  isWordStart(text, at) && !matchAt(wordContinues, text, at + found.length);

/** A long secret with a digit is no part of another word, so it also counts after a flag's letter. */
const createSecretFinder = (known: Set<string>): Finder =>
  createLookupFinder(
    [...known],
    (found, text, at) =>
      known.has(found) &&
      (isWholeWord(found, text, at) || (found.length >= 10 && /\d/.test(found))) &&
      createSpan(at, found, 'secret'),
  );

/** A pattern also finds a name that is spaced otherwise, but each name in it slows the search. */
const mostNamesInPattern = 500;

/** Finds the accounts of a log wherever else they stand in it. */
export function createAccountFinder(words: Word[]): Finder {
  const needsPattern = ({ text, only }: Word, at: number) =>
    at < mostNamesInPattern || text.length < 3 || only;
  const others = new Map(
    words.filter((word, at) => !needsPattern(word, at)).map((word) => [word.text, word]),
  );
  const findFirst = createWordFinder(words.filter(needsPattern));
  const findOthers = createLookupFinder([...others.keys()], (found, text, at) => {
    const word = others.get(found.toLowerCase());
    return word && isWholeWord(found, text, at) && createSpan(at, found, word.kind, word.value);
  });
  return (text) => [...findFirst(text), ...findOthers(text)];
}

/** A word that a log uses more often than this, with nothing to mark it as a password, is in common use there. */
const maxUnmarkedUses = 8;

/** Finds the secrets of a log wherever else they stand in it. `found` has an item for each finding. */
export function createRepeatFinder(found: string[], texts: string[]): Finder {
  const known = new Set(found.filter(isDistinctive));
  const words = new Set([...known].filter((secret) => /^[A-Za-z_-]+$/.test(secret)));
  const plainUses = new Map<string, number>();
  const count = (word: string, by: number) => plainUses.set(word, (plainUses.get(word) ?? 0) + by);
  if (words.size) {
    for (const word of found) count(word, -1);
    for (const { value } of createSecretFinder(words)(texts.join('\n'))) count(value, 1);
  }
  for (const [word, uses] of plainUses) if (uses > maxUnmarkedUses) known.delete(word);
  return createSecretFinder(known);
}
