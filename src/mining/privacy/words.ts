import { collapseWhitespace, escapeRegExp } from '../../platform/text.js';
import {
  hits,
  matchAt,
  spanAt,
  startsWord,
  wordCharacter,
  type Finder,
  type Kind,
} from './spans.js';

export interface Word {
  text: string;
  kind: Kind;
  value: string;
  /** A sticky pattern that must match where the word starts. */
  only?: RegExp;
}

/** V8 refuses a pattern that is too large. */
const wordsInPattern = 500;
const startsWithLetter = new RegExp(`^${wordCharacter}`);
const endsWithLetter = new RegExp(`${wordCharacter}$`);

const keyOf = (text: string): string => collapseWhitespace(text).toLowerCase();

const source = (text: string): string =>
  escapeRegExp(text).replaceAll(' ', String.raw`\s+`) +
  (endsWithLetter.test(text) ? `(?!${wordCharacter})` : '');

/** Finds whole words in any letter case and however they are spaced, the longest first. */
export function wordFinder(words: Word[]): Finder {
  const known = new Map(words.map((word) => [keyOf(word.text), word]));
  const sorted = Array.from(known.values(), ({ text }) => collapseWhitespace(text)).sort(
    (a, b) => b.length - a.length,
  );
  const patterns: RegExp[] = [];
  for (let at = 0; at < sorted.length; at += wordsInPattern)
    patterns.push(
      new RegExp(
        sorted
          .slice(at, at + wordsInPattern)
          .map(source)
          .join('|'),
        'gi',
      ),
    );
  return function* (text) {
    for (const pattern of patterns)
      for (const { index, 0: found } of hits(pattern, text)) {
        const word = known.get(keyOf(found));
        const whole = !startsWithLetter.test(found) || startsWord(text, index);
        if (word && whole && (!word.only || matchAt(word.only, text, index)))
          yield spanAt(index, found, word.kind, word.value);
        else pattern.lastIndex = index + 1;
      }
  };
}
