import { collapseWhitespace, lineAt } from '../platform/text.js';

/** Blanks the mark that opens each line of a comment or a Markdown quotation. Lines stay in place. */
export const withoutCommentMarks = (text: string): string =>
  text.replace(/^[ \t]*(?:\/\/[/!]?|#+|\*|--|;+|%+|>+)(?=\s|$)|^[ \t]*\/\/[/!]?/gm, '');

/** The line on which a quote begins, however it is wrapped or indented. */
export function lineOfQuote(content: string, quote: string): number | undefined {
  const text = collapseWhitespace(content);
  const found = text.indexOf(collapseWhitespace(quote));
  if (found < 0) return undefined;
  let wordsBefore = text.slice(0, found).split(' ').length - 1;
  for (const word of content.matchAll(/\S+/g)) {
    if (wordsBefore-- === 0) return lineAt(content, word.index);
  }
  return undefined;
}
