// Finds a judge's quotations in an episode's texts, and shortens long texts around them.
import { maskPattern } from '../../labelling/masking.js';
import { escapeRegExp, showControlCharacters } from '../../platform/text.js';
import type { Piece } from './page-data.js';

interface Span {
  start: number;
  end: number;
}

const removeWhitespace = (text: string) => text.replace(/\s+/g, '');

/** Replaces the + and - before a diff's lines with spaces, which keeps every offset as it was. */
const blankDiffMarks = (text: string) =>
  text.replace(/^ *[+-]/gm, (mark) => ' '.repeat(mark.length));

function findIgnoringSpace(text: string, quote: string): Span | undefined {
  const wanted = removeWhitespace(quote);
  const first = wanted ? removeWhitespace(text).indexOf(wanted) : -1;
  if (first < 0) return undefined;
  // `passed` counts the characters, other than white space, before the current word.
  let passed = 0;
  let start = 0;
  for (const { 0: word, index } of text.matchAll(/\S+/g)) {
    if (passed <= first) start = index + first - passed;
    const left = first + wanted.length - passed;
    if (left <= word.length) return { start, end: index + left };
    passed += word.length;
  }
  return undefined;
}

/** A pattern made of a much longer quotation would not compile. */
const longestMasked = 5_000;

/** The judge saw masks in place of names such as the model's. A mask at either end is not in the span. */
function findIgnoringMasks(text: string, quote: string): Span | undefined {
  if (!maskPattern.test(quote) || quote.length > longestMasked) return undefined;
  const between = removeWhitespace(quote).split(maskPattern).filter(Boolean).map(escapeRegExp);
  // A lookahead never backtracks, so the time grows only linearly with the number of masks.
  const pattern = between.map((words, at) => (at ? `(?=(.{1,80}?${words}))\\${at}` : words));
  const [asWritten] = new RegExp(pattern.join('')).exec(removeWhitespace(text)) ?? [];
  return asWritten ? findIgnoringSpace(text, asWritten) : undefined;
}

/** A judge may quote with different white space, and without a diff's marks. */
function findSpan(text: string, quote: string): Span | undefined {
  const start = quote.trim() ? text.indexOf(quote) : -1;
  if (start >= 0) return { start, end: start + quote.length };
  return (
    findIgnoringSpace(text, quote) ??
    findIgnoringSpace(blankDiffMarks(text), quote) ??
    findIgnoringSpace(blankDiffMarks(text), blankDiffMarks(quote)) ??
    findIgnoringMasks(text, quote) ??
    findIgnoringMasks(blankDiffMarks(text), blankDiffMarks(quote))
  );
}

/**
 * Finds the quotation in the first of `texts` that holds it. The judge read each step as one text, so
 * a quotation may run from a command into its output. Such a quotation is found line by line.
 */
export function locateQuotation(texts: string[], quote: string): (Span & { at: number })[] {
  function findFirst(words: string) {
    for (const [at, text] of texts.entries()) {
      const span = findSpan(text, words);
      if (span) return [{ ...span, at }];
    }
    return [];
  }
  const whole = findFirst(quote);
  const lines = quote.split('\n').filter((line) => /\w/.test(line));
  return whole.length || lines.length < 2 ? whole : lines.flatMap(findFirst);
}

export type Highlight = Span & { quote: number };

/** This many characters are kept on each side of a quotation. No shorter stretch is ever omitted. */
const context = 200;

/** Cuts a text into pieces, keeping about `limit` characters from its ends, and every quotation. */
export function cutIntoPieces(text: string, highlights: Highlight[], limit: number): Piece[] {
  const kept: Span[] = [
    { start: 0, end: Math.round(limit * 0.7) },
    { start: text.length - Math.round(limit * 0.3), end: text.length },
    ...highlights.map(({ start, end }) => ({ start: start - context, end: end + context })),
  ];
  const edges = [...kept, ...highlights].flatMap(({ start, end }) => [start, end]);
  const cuts = [...new Set(edges)]
    .filter((at) => at >= 0 && at <= text.length)
    .sort((a, b) => a - b);
  const pieces: Piece[] = [];
  for (const [at, end] of cuts.slice(1).entries()) {
    const start = cuts[at] as number;
    const covers = (span: Span) => span.start <= start && end <= span.end;
    const quotes = [...new Set(highlights.filter(covers).map(({ quote }) => quote))];
    if (end - start > context && !kept.some(covers)) {
      pieces.push({ omitted: end - start });
      continue;
    }
    const own = showControlCharacters(text.slice(start, end));
    const last = pieces.at(-1);
    if (quotes.length) pieces.push({ text: own, quotes });
    else if (typeof last === 'string') pieces[pieces.length - 1] = last + own;
    else pieces.push(own);
  }
  return pieces;
}
