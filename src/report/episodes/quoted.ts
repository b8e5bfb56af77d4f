import { maskPattern } from '../../labelling/masking.js';
import { escapeRegExp } from '../../platform/text.js';

export interface Span {
  start: number;
  end: number;
}

const dense = (text: string) => text.replace(/\s+/g, '');

/** Blanks the marks before a diff's lines, so that every offset stays as it was. */
const unmarked = (text: string) => text.replace(/^ *[+-]/gm, (mark) => ' '.repeat(mark.length));

function apartFromSpace(text: string, quote: string): Span | undefined {
  const wanted = dense(quote);
  const first = wanted ? dense(text).indexOf(wanted) : -1;
  if (first < 0) return undefined;
  let [passed, start] = [0, 0];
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

/** The judge read masks where the text has names. One at either end is left out of the span. */
function apartFromMasks(text: string, quote: string): Span | undefined {
  if (!maskPattern.test(quote) || quote.length > longestMasked) return undefined;
  const between = dense(quote).split(maskPattern).filter(Boolean).map(escapeRegExp);
  // What a lookahead has matched is never tried again, so many masks cost no more than their sum.
  const pattern = between.map((words, at) => (at ? `(?=(.{1,80}?${words}))\\${at}` : words));
  const [asWritten] = new RegExp(pattern.join('')).exec(dense(text)) ?? [];
  return asWritten ? apartFromSpace(text, asWritten) : undefined;
}

/** Where a quotation stands, with the licence that a judge has: white space, and a diff's marks. */
function spanOf(text: string, quote: string): Span | undefined {
  const start = quote.trim() ? text.indexOf(quote) : -1;
  if (start >= 0) return { start, end: start + quote.length };
  return (
    apartFromSpace(text, quote) ??
    apartFromSpace(unmarked(text), quote) ??
    apartFromSpace(unmarked(text), unmarked(quote)) ??
    apartFromMasks(text, quote) ??
    apartFromMasks(unmarked(text), unmarked(quote))
  );
}

/**
 * The quotation in the first of `texts` that holds it. The judge read a step as one text under
 * headings, so one that runs from a command into its output is looked for line by line.
 */
export function locateQuotation(texts: string[], quote: string): (Span & { at: number })[] {
  function first(words: string) {
    for (const [at, text] of texts.entries()) {
      const span = spanOf(text, words);
      if (span) return [{ ...span, at }];
    }
    return [];
  }
  const whole = first(quote);
  const lines = quote.split('\n').filter((line) => /\w/.test(line));
  return whole.length || lines.length < 2 ? whole : lines.flatMap(first);
}
