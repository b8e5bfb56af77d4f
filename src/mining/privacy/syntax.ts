import { createSpan, matchAt, type Span } from './spans.js';

// A file reaches a log as it is, inside a JSON string, or with a line number, a path or a diff's sign
// before each line. These fragments of patterns hold for all of those. Every repetition has a bound.

export const quote = String.raw`\\{0,3}["'\x60]`;
export const blank = String.raw`(?:[ \t]|\\t)`;
export const lineBreak = String.raw`(?:\r?\n|(?:\\{1,2}r)?\\{1,2}n)`;
/** What `cat -n`, grep or a diff puts before a line, and the line's indentation. */
export const linePrefix = String.raw`(?: {0,8}\d{1,7}(?:\t|\\t|→|[:|-])|[\w./-]{1,160}[:-]\d{1,7}[:-]|[\w./-]{0,160}[./][\w-]{1,40}:|[+>-])?${blank}{0,60}`;
export const nextLine = `${blank}{0,20}${lineBreak}${linePrefix}`;
/** One character that does not end its line. */
export const lineCharacter = String.raw`(?:(?!\\n)[^\n\0])`;

export const sticky = (source: string, flags = ''): RegExp => new RegExp(source, `y${flags}`);

const lineStart = sticky(String.raw`(?<=(?:^|\n|\\n)${linePrefix})`);
const lineEnd = sticky(String.raw`${blank}{0,40}(?:$|[\r\n]|\\+[rn]|(?<=\s)(?:#|\/\/) )`);

export const isLineStart = (text: string, at: number): boolean => !!matchAt(lineStart, text, at);
/** True before a comment too. */
export const isLineEnd = (text: string, at: number): boolean => !!matchAt(lineEnd, text, at);

/** A value as it stands in a text, less its quotes. */
export interface TextValue {
  text: string;
  start: number;
  /** Where it ends, after its closing quote if it has one. */
  end: number;
  isQuoted: boolean;
}

const quoted = sticky(String.raw`([NEbru@]?(${quote}))([^\n\0]{0,1000}?)(?<!\\)\2`);
const unquoted = /(?:[^\s"'`\\\0<，。]|<(?!\/)|\\(?![nrtu"'\\\s])){1,1000}/y;
/** A separator ends a value only before another field, since passwords hold these signs too. */
const nextField = /[;&,](?:$|[&{[]|amp;|[\w.-]{1,40}[=:])|;(?:User|Data|Initial)$|\]\]>|\/>$/;
const trailingPunctuation = /[,;)\]}]{1,8}:?$/;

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

/** The same for a word of a sentence, which may have a full stop after it. */
export function readWord(text: string, at: number): TextValue | undefined {
  const value = readValue(text, at);
  if (!value || value.isQuoted) return value;
  const word = value.text.replace(/(?<!\.)[).:?]{1,2}$/, '');
  return { ...value, text: word, end: at + word.length };
}

export const toSecretSpan = ({ start, text }: Pick<TextValue, 'start' | 'text'>): Span =>
  createSpan(start, text, 'secret');

/** The part of a value after the first `separator`, as the password of `user:password`. */
export function takeAfterSeparator(value: TextValue, separator: string): TextValue | undefined {
  const skipped = value.text.indexOf(separator) + 1;
  if (!skipped) return undefined;
  return { ...value, text: value.text.slice(skipped), start: value.start + skipped };
}
