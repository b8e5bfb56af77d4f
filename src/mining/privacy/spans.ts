import { createHmac } from 'node:crypto';

export type SpanKind = 'secret' | 'email' | 'home' | 'account' | 'address' | 'custom';

/** A stretch of text to replace. */
export interface Span {
  start: number;
  end: number;
  kind: SpanKind;
  /** What it stands for, alike in each spelling of it. This decides the placeholder. */
  value: string;
}

export type Finder = (text: string) => Iterable<Span>;

export const createSpan = (
  start: number,
  written: string,
  kind: SpanKind,
  value = written,
): Span => ({
  start,
  end: start + written.length,
  kind,
  value,
});

/** Unlike `matchAll`, this does not copy the pattern, and the caller may move `lastIndex` on. */
export function* findMatches(pattern: RegExp, text: string): Generator<RegExpExecArray> {
  pattern.lastIndex = 0;
  for (let hit; (hit = pattern.exec(text));) yield hit;
}

/** Tries a sticky pattern at one place. One that opens with a lookbehind reads leftwards. */
export function matchAt(pattern: RegExp, text: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(text);
}

/** The letters of scripts that put spaces between their words, and digits. */
export const wordCharacter = String.raw`[A-Za-z0-9\u00c0-\u00d6\u00d8-\u00f6\u00f8-\u052f]`;

/** An escaped line end, a percent escape or a colour: each ends in a letter, yet parts two words. */
export const escapeSequence = String.raw`(?:\\[nrt]|\\u[0-9a-fA-F]{4}|%[0-9a-fA-F]{2}|\[[0-9;]{1,12}m)`;

const wordStart = new RegExp(`(?<!${wordCharacter})|(?<=${escapeSequence})`, 'y');

export const isWordStart = (text: string, at: number): boolean => !!matchAt(wordStart, text, at);

const afterEscape = new RegExp(`(?<=${escapeSequence})`, 'y');

/** The word that ends at `end`, less the tail of an escape that was read as its beginning. */
export function trimEscapeTail(text: string, word: string, end: number): string {
  const start = end - word.length;
  if (!/[\\%[;]/.test(text.charAt(start - 1))) return word;
  for (let skip = 1; skip <= Math.min(5, word.length); skip++)
    if (matchAt(afterEscape, text, start + skip)) return word.slice(skip);
  return word;
}

/** A home folder and its account share one, so that a reader can still tell whose a file is. */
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

export function createPlaceholder({ kind, value }: Span, salt: string): string {
  const digest = createHmac('sha256', salt).update(value).digest('hex');
  return `${placeholderLabels[kind]}_${digest.slice(0, hashLength)}`;
}

export const hasPlaceholder = (text: string): boolean => text.search(placeholderPattern) >= 0;

/**
 * Such a span is left alone, so that a second scrubbing keeps each placeholder. The exception is a secret
 * that holds one among other letters, since earlier rules may have replaced only a part of it.
 */
export function overlapsPlaceholder(text: string, { start, end, kind }: Span): boolean {
  const from = Math.max(0, start - maxPlaceholderLength);
  const around = text.slice(from, end + maxPlaceholderLength);
  if (!around.includes('_')) return false;
  const hasRest =
    kind === 'secret' &&
    /[A-Za-z\d]{3}/.test(text.slice(start, end).replace(placeholderPattern, ' '));
  for (const { index, 0: found } of around.matchAll(placeholderPattern)) {
    const [first, last] = [from + index, from + index + found.length];
    if (first < end && last > start && !(hasRest && first >= start && last <= end)) return true;
  }
  return false;
}
