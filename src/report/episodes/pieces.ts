import { showControlCharacters } from '../../platform/text.js';
import type { Piece } from '../payload.js';
import type { Span } from './quoted.js';

export type Highlight = Span & { quote: number };

/** What is kept on each side of a quotation. A gap shorter than this is not worth its mark. */
const context = 200;

/** Cuts a text into pieces, keeping about `limit` characters of its ends and all that is quoted. */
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
