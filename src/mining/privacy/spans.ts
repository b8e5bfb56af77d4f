// The basics that every finder of private text shares: the spans that it reports, the placeholders
// that replace them, and ways to run patterns over a log.
import { createHmac } from 'node:crypto';

export type SpanKind = 'secret' | 'email' | 'home' | 'account' | 'address' | 'custom';

/** A range of text that is to be replaced. */
export interface Span {
  start: number;
  end: number;
  kind: SpanKind;
  /** The normalised value, such as an address in lower case. Equal values get equal placeholders. */
  value: string;
}

/** Finds one sort of private text, such as e-mail addresses. */
export type Finder = (text: string) => Iterable<Span>;

export function createSpan(start: number, written: string, kind: SpanKind, value = written): Span {
  return { start, end: start + written.length, kind, value };
}

/** The span of a secret that is the last part of a match. */
export const toTrailingSecret = (match: RegExpExecArray, secret: string): Span =>
  createSpan(match.index + match[0].length - secret.length, secret, 'secret');

/** Yields the matches of a global pattern. The caller may set `lastIndex` to skip text it has read. */
export function* findMatches(pattern: RegExp, text: string): Generator<RegExpExecArray> {
  pattern.lastIndex = 0;
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) yield match;
}

export function* findPositions(part: string, text: string): Generator<number> {
  for (let at = text.indexOf(part); at >= 0; at = text.indexOf(part, at + 1)) yield at;
}

/** Tries a sticky pattern wherever `character` occurs, except inside the previous match. */
export function* findMatchesAt(character: string, pattern: RegExp, text: string) {
  let end = 0;
  for (const at of findPositions(character, text)) {
    const match = at >= end && matchAt(pattern, text, at);
    if (!match) continue;
    end = at + match[0].length;
    yield match;
  }
}

/** Tries a sticky pattern at one position. A pattern that is a lookbehind reads the text before it. */
export function matchAt(pattern: RegExp, text: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(text);
}

/** The letters of scripts that put spaces between their words, and digits. */
export const wordCharacter = String.raw`[A-Za-z0-9\u00c0-\u00d6\u00d8-\u00f6\u00f8-\u052f]`;

/**
 * An escape such as `\n` or `%2F`, or a terminal colour code. These separate two words, although
 * they end in a letter or a digit.
 */
export const escapeSequence = String.raw`(?:\\[nrt]|\\u[0-9a-fA-F]{4}|%[0-9a-fA-F]{2}|\[[0-9;]{1,12}m)`;

const wordStart = new RegExp(`(?<!${wordCharacter})|(?<=${escapeSequence})`, 'y');

export const isWordStart = (text: string, at: number): boolean => !!matchAt(wordStart, text, at);

const afterEscape = new RegExp(`(?<=${escapeSequence})`, 'y');

/**
 * Removes the end of an escape from the front of the word that ends at `end`. For example, the text
 * `\nalice` is first read as the word "nalice", and becomes "alice".
 */
export function trimEscapeTail(text: string, word: string, end: number): string {
  const start = end - word.length;
  if (!/[\\%[;]/.test(text.charAt(start - 1))) return word;
  for (let skip = 1; skip <= Math.min(5, word.length); skip++)
    if (matchAt(afterEscape, text, start + skip)) return word.slice(skip);
  return word;
}

/** Reads the word that ends at `end`. The pattern is a sticky lookbehind that captures the word. */
export const readWordBefore = (pattern: RegExp, text: string, end: number): string =>
  trimEscapeTail(text, matchAt(pattern, text, end)?.[1] ?? '', end);

/** A home folder and its account share a label, so a reader can still tell who owns a file. */
const placeholderLabels: Record<SpanKind, string> = {
  secret: 'SECRET',
  email: 'EMAIL',
  home: 'USER',
  account: 'USER',
  address: 'ADDRESS',
  custom: 'CUSTOM',
};
const hashLength = 8;
const maxPlaceholderLength = 'ADDRESS_'.length + hashLength;
const placeholderPattern = new RegExp(
  `(?:${Object.values(placeholderLabels).join('|')})_[0-9a-f]{${hashLength}}`,
  'g',
);

/** Makes a placeholder such as USER_3f2a9c1d. The salt stops anyone from confirming a guessed value. */
export function createPlaceholder({ kind, value }: Span, salt: string): string {
  const digest = createHmac('sha256', salt).update(value).digest('hex');
  return `${placeholderLabels[kind]}_${digest.slice(0, hashLength)}`;
}

/** Removes the digits of each placeholder, which differ between logs imported on different machines. */
export const blurPlaceholders = (text: string): string =>
  text.replace(placeholderPattern, (placeholder) => placeholder.slice(0, -hashLength));

export const hasPlaceholder = (text: string): boolean => text.search(placeholderPattern) >= 0;

/**
 * A span that overlaps a placeholder is left alone, so scrubbing a text twice changes nothing. The
 * exception is a secret with other characters around the placeholder, because earlier rules may
 * have replaced only a part of that secret.
 */
export function overlapsPlaceholder(text: string, { start, end, kind }: Span): boolean {
  const from = Math.max(0, start - maxPlaceholderLength);
  const around = text.slice(from, end + maxPlaceholderLength);
  if (!around.includes('_')) return false;
  const isPartlyReplaced =
    kind === 'secret' &&
    /[A-Za-z\d]{3}/.test(text.slice(start, end).replace(placeholderPattern, ' '));
  return [...around.matchAll(placeholderPattern)].some((match) => {
    const first = from + match.index;
    const last = first + match[0].length;
    const isInside = first >= start && last <= end;
    return first < end && last > start && !(isPartlyReplaced && isInside);
  });
}
