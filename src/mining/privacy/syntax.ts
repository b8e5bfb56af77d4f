// Reads values out of the files and commands that a log shows. A file may appear as it is, inside a
// JSON string, or with a line number, a path or a diff sign before each line. The pattern fragments
// here allow for all of those. Every repetition has an upper bound, so a long line cannot make a
// pattern backtrack without end.
import { createSpan, matchAt, type Span } from './spans.js';

export const quote = String.raw`\\{0,3}["'\x60]`;
/** Like `\b` before a word, but it also holds after the `\n` of a JSON string. */
export const wordStart = String.raw`(?:\b|(?<=\\n))`;
export const blank = String.raw`(?:[ \t]|\\t)`;
export const lineBreak = String.raw`(?:\r?\n|(?:\\{1,2}r)?\\{1,2}n)`;
/** What `cat -n`, grep or a diff puts before a line, and the line's indentation. */
export const linePrefix = String.raw`(?: {0,8}\d{1,7}(?:\t|\\t|→|[:|-])|[\w./-]{1,160}[:-]\d{1,7}[:-]|[\w./-]{0,160}[./][\w-]{1,40}:|[+>-])?${blank}{0,60}`;
export const nextLine = `${blank}{0,20}${lineBreak}${linePrefix}`;
/** One character that does not end its line. */
export const lineCharacter = String.raw`(?:(?!\\n)[^\n\0])`;

/** A sticky pattern matches only at the position that `matchAt` gives it. */
export const sticky = (source: string, flags = ''): RegExp => new RegExp(source, `y${flags}`);

const lineStart = sticky(String.raw`(?<=(?:^|\n|\\n)${linePrefix})`);
const lineEnd = sticky(String.raw`${blank}{0,40}(?:$|[\r\n]|\\+[rn]|(?<=\s)(?:#|\/\/) )`);

export const isLineStart = (text: string, at: number): boolean => !!matchAt(lineStart, text, at);
/** Whether only blanks or a comment follow on the line. */
export const isLineEnd = (text: string, at: number): boolean => !!matchAt(lineEnd, text, at);

/** A value in a text. `text` and `start` do not include its quotes. */
export interface TextValue {
  text: string;
  start: number;
  /** The position after the value, and after its closing quote if it has one. */
  end: number;
  isQuoted: boolean;
}

const quoted = sticky(String.raw`([NEbru@]?(${quote}))([^\n\0]{0,1000}?)(?<!\\)\2`);
const unquoted = /(?:[^\s"'`\\\0<，。]|<(?!\/)|\\(?![nrtu"'\\\s])){1,1000}/y;
/** A separator ends a value only if another field follows, because passwords contain `;&,` too. */
const nextField = /[;&,](?:$|[&{[]|amp;|[\w.-]{1,40}[=:])|;(?:User|Data|Initial)$|\]\]>|\/>$/;
const trailingPunctuation = /[,;)\]}]{1,8}:?$/;

/** Reads the quoted or unquoted value that starts at `at`. */
export function readValue(text: string, at: number): TextValue | undefined {
  const [whole, opening = '', , inside] = matchAt(quoted, text, at) ?? [];
  if (whole && inside !== undefined)
    return { text: inside, start: at + opening.length, end: at + whole.length, isQuoted: true };
  const word = matchAt(unquoted, text, at)?.[0] ?? '';
  const cut = word.search(nextField);
  const field = cut < 0 ? word : word.slice(0, cut);
  const value = /^[$#%]?[{[]/.test(field) ? field : field.replace(trailingPunctuation, '');
  return value ? { text: value, start: at, end: at + value.length, isQuoted: false } : undefined;
}

/** Reads a value inside a sentence, leaving out the punctuation that may follow it. */
export function readWord(text: string, at: number): TextValue | undefined {
  const value = readValue(text, at);
  if (!value || value.isQuoted) return value;
  const word = value.text.replace(/(?<!\.)[).:?]{1,2}$/, '');
  return { ...value, text: word, end: at + word.length };
}

/** Reads the value after a gap, if the sticky pattern `gap` matches some text at `at`. */
export function readAfter(gap: RegExp, text: string, at: number, read = readValue) {
  const skipped = matchAt(gap, text, at)?.[0];
  return skipped ? read(text, at + skipped.length) : undefined;
}

export const toSecretSpan = ({ start, text }: Pick<TextValue, 'start' | 'text'>): Span =>
  createSpan(start, text, 'secret');

/** The part of a value after the first `separator`, such as the password in `user:password`. */
export function takeAfterSeparator(value: TextValue, separator: string): TextValue | undefined {
  const skipped = value.text.indexOf(separator) + 1;
  if (!skipped) return undefined;
  return { ...value, text: value.text.slice(skipped), start: value.start + skipped };
}
