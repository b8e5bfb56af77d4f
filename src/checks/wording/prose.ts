export interface Phrase {
  /** Its offset in the text. */
  at: number;
  text: string;
}

/**
 * Blanks out code and quotation, which are not the writer's own voice: a revised restriction is
 * quoted, and so is an error message. Offsets and line breaks stay as they were.
 */
export const ownWords = (text: string): string =>
  text
    .replace(/^```[^]*?^```|^>.*|`[^`\n]*`|"[^"]{0,400}"|“[^”]{0,400}”/gm, (span) =>
      span.replace(/[^\n]/g, '_'),
    )
    .replaceAll('’', "'");

/** Matches any of the alternatives as whole words, in any case and across line breaks. */
export const anyOf = (...alternatives: string[]): RegExp =>
  new RegExp(
    `(?<![\\w./-])(?:${alternatives.join('|').replaceAll(' ', '\\s{1,20}')})(?![\\w/-]|\\.\\w)`,
    'gi',
  );

export const phrasesIn = (text: string, pattern: RegExp): Phrase[] =>
  [...text.matchAll(pattern)].map((match) => ({
    at: match.index,
    text: match[0].replace(/\s+/g, ' '),
  }));
