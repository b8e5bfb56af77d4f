// Finders for values that are known in advance: the names and patterns in the user's privacy
// settings, and the accounts and secrets that other finders have found elsewhere in the same log.
import { countOccurrences, groupBy } from '../../platform/collections.js';
import { InputError } from '../../platform/errors.js';
import { collapseWhitespace, escapeRegExp } from '../../platform/text.js';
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

/** A pattern such as `\b` matches empty text only beside certain characters, so this has several. */
const sampleText = 'a A 0_-.\n';

function compileUserPattern(source: string): RegExp {
  function refuse(fault: string, hint: string): never {
    const message = `the privacy pattern "${source}" ${fault}`;
    throw new InputError({ file: 'mining/settings.yaml', message, hint });
  }
  let pattern;
  try {
    pattern = new RegExp(source, /\\[pP]\{|\\u\{/.test(source) ? 'gmu' : 'gm');
  } catch (error) {
    refuse('is no regular expression', (error as SyntaxError).message);
  }
  if (''.match(pattern) || sampleText.match(pattern)?.includes(''))
    refuse('matches empty text', 'Make it need a character: + in place of *, say.');
  return pattern;
}

export function createPatternFinder(sources: string[]): Finder {
  const patterns = sources.map(compileUserPattern);
  return function* (text) {
    for (const pattern of patterns) {
      for (const { index, 0: found } of text.matchAll(pattern))
        if (found) yield createSpan(index, found, 'custom');
    }
  };
}

export interface Word {
  text: string;
  kind: SpanKind;
  value: string;
  /** A sticky pattern that must match where the word starts. */
  onlyWhere?: RegExp;
}

/** V8 refuses a pattern that is too large. */
const maxWordsInPattern = 500;
const startsWithLetter = new RegExp(`^${wordCharacter}`);
const endsWithLetter = new RegExp(`${wordCharacter}$`);

const normalizeWord = (text: string): string => collapseWhitespace(text).toLowerCase();

const toWordPattern = (text: string): string =>
  escapeRegExp(text).replaceAll(' ', String.raw`\s+`) +
  (endsWithLetter.test(text) ? `(?!${wordCharacter})` : '');

/** Compiles patterns that together find any of the alternatives, in any letter case. */
function compileAlternatives(alternatives: string[]): RegExp[] {
  const patterns: RegExp[] = [];
  for (let at = 0; at < alternatives.length; at += maxWordsInPattern)
    patterns.push(new RegExp(alternatives.slice(at, at + maxWordsInPattern).join('|'), 'gi'));
  return patterns;
}

/** Finds whole words in any letter case and however they are spaced, the longest first. */
export function createWordFinder(words: Word[]): Finder {
  const known = new Map(words.map((word) => [normalizeWord(word.text), word]));
  const sorted = Array.from(known.values(), ({ text }) => collapseWhitespace(text)).sort(
    (a, b) => b.length - a.length,
  );
  const patterns = compileAlternatives(sorted.map(toWordPattern));
  return function* (text) {
    for (const pattern of patterns)
      for (const { index, 0: found } of findMatches(pattern, text)) {
        const word = known.get(normalizeWord(found));
        const whole = !startsWithLetter.test(found) || isWordStart(text, index);
        if (word && whole && (!word.onlyWhere || matchAt(word.onlyWhere, text, index)))
          yield createSpan(index, found, word.kind, word.value);
        else pattern.lastIndex = index + 1;
      }
  };
}

const minSecretLength = 6;
const maxSecretLength = 200;
const wordContinues = new RegExp(wordCharacter, 'y');

/** Whether a secret is unusual enough that every other occurrence of its text is that secret too. */
const isDistinctive = (value: string): boolean =>
  value.length >= minSecretLength &&
  value.length <= maxSecretLength &&
  /^[!-~]+$/.test(value) &&
  !/^\d{1,7}$/.test(value) &&
  !isCommonWord(value);

const prefixLength = 3;

/**
 * Finds any of a large number of values. A pattern looks only for their first characters, and `check`
 * is given each piece of text that has the prefix and the length of one of the values.
 */
function createLookupFinder(
  values: string[],
  check: (found: string, text: string, at: number) => Span | undefined,
): Finder {
  const byPrefix = groupBy(values, (value) => value.slice(0, prefixLength).toLowerCase());
  const lengthsByPrefix = new Map<string, Set<number>>();
  for (const [prefix, group] of byPrefix)
    lengthsByPrefix.set(prefix, new Set(group.map(({ length }) => length)));
  const patterns = compileAlternatives([...byPrefix.keys()].sort().map(escapeRegExp));
  return function* (text) {
    for (const pattern of patterns) {
      for (const { index, 0: prefix } of findMatches(pattern, text)) {
        // Another prefix may overlap this one.
        pattern.lastIndex = index + 1;
        for (const length of lengthsByPrefix.get(prefix.toLowerCase()) ?? []) {
          const span = check(text.slice(index, index + length), text, index);
          if (span) yield span;
        }
      }
    }
  };
}

const isWholeWord = (found: string, text: string, at: number): boolean =>
  isWordStart(text, at) && !matchAt(wordContinues, text, at + found.length);

const createSecretFinder = (secrets: Set<string>): Finder =>
  createLookupFinder([...secrets], (found, text, at) => {
    if (!secrets.has(found)) return undefined;
    // A long secret with a digit cannot be part of another word, so it counts even after `-p`.
    const isUnmistakable = found.length >= 10 && /\d/.test(found);
    if (!isUnmistakable && !isWholeWord(found, text, at)) return undefined;
    return createSpan(at, found, 'secret');
  });

/** A pattern also finds a name that is spaced differently, but each further name slows the search. */
const maxNamesInPattern = 500;

/** Finds every occurrence of the account names that were found in a log. */
export function createAccountFinder(words: Word[]): Finder {
  const needsPattern = ({ text, onlyWhere }: Word, at: number) =>
    at < maxNamesInPattern || text.length < 3 || onlyWhere;
  const others = new Map(
    words.filter((word, at) => !needsPattern(word, at)).map((word) => [word.text, word]),
  );
  const findFirst = createWordFinder(words.filter(needsPattern));
  const findOthers = createLookupFinder([...others.keys()], (found, text, at) => {
    const word = others.get(found.toLowerCase());
    if (!word || !isWholeWord(found, text, at)) return undefined;
    return createSpan(at, found, word.kind, word.value);
  });
  return (text) => [...findFirst(text), ...findOthers(text)];
}

const sentenceBefore = /(?<=((?:(?![.!?] |\\n)[^\n\0]){0,40}))/y;
const sentenceAfter = /(?:(?![.!?] |\\n)[^\n\0]){0,40}/y;
const functionWord = /(?:^| )(?:the|an?|is|are|was|of|in|and|i|we|it|to|for|with|some|my)(?= |$)/i;
const aboutSecret =
  /pass|pw|token|\bkey|secret|auth|cred|log(?:ged)? ?in|sign|\b(?:tr[iy]|us[ei]|enter|typ[ei]|put|set|past|sen[dt]|g[ai]ve|chang|work|fail|wrong|accept|reject|refus|denied|valid|expir|40[13])/i;
const codeBefore = /(?:\b(?:import|from|def|class|function|cd) |\w[_.])$/;

/** Whether a word is used for its meaning here: as a name in code, or in a sentence on another subject. */
function isOrdinaryUse(text: string, { start, end }: Span): boolean {
  const before = matchAt(sentenceBefore, text, start)?.[1] ?? '';
  const after = matchAt(sentenceAfter, text, end)?.[0] ?? '';
  if (codeBefore.test(before) || /^(?:[_.]\w|\()/.test(after)) return true;
  if (/(?:["'`=]|: ?)$/.test(before) || aboutSecret.test(`${before} ${after}`)) return false;
  return functionWord.test(`${before} ${after}`);
}

/** Random letters are no word, and so are the secret wherever they occur. */
const isPlainWord = (value: string): boolean =>
  /^[A-Za-z][a-z_-]+$/.test(value) && !/[^aeiouy_-]{5}/.test(value);

/** A word that a log uses for its meaning or in a path more often than this is just a word. */
const maxOrdinaryUses = 8;

/** Finds the repeats of a log's secrets. A plain word is left where it is used as a word. */
export function createRepeatFinder(found: string[], texts: string[]): Finder {
  const secrets = new Set(found.filter(isDistinctive));
  const plainWords = new Set([...secrets].filter(isPlainWord));
  if (plainWords.size) {
    const all = texts.join('\n');
    const ordinary = [...createSecretFinder(plainWords)(all)].filter(
      (span) => all[span.start - 1] === '/' || all[span.end] === '/' || isOrdinaryUse(all, span),
    );
    for (const [word, uses] of countOccurrences(ordinary.map(({ value }) => value)))
      if (uses > maxOrdinaryUses) secrets.delete(word);
  }
  const findSecrets = createSecretFinder(secrets);
  return (text) =>
    [...findSecrets(text)].filter(
      (span) => !plainWords.has(span.value) || !isOrdinaryUse(text, span),
    );
}
