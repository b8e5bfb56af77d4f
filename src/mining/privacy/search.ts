// Runs finders over all the strings of a log, both as they are written and with URL encoding undone.
import { findMatches, matchAt, overlapsPlaceholder, type Finder, type Span } from './spans.js';

/** One string of the data, and what has been found in it. */
export interface SearchedText {
  text: string;
  spans: Span[];
}

/** A decoded copy of a URL-encoded part of another string. */
interface DecodedText extends SearchedText {
  original: SearchedText;
  /** For each position in `text`, and for its end, the position in the original. */
  positions: number[];
}

const anyEscape = /%[2-7C-Fc-f][0-9A-Fa-f]/g;
const wordBefore = /(?<=([^\s"'\0]{0,300}))/y;
const wordAfter = /[^\s"'\0]{1,8000}/y;
/** The one to three escapes that encode one character in UTF-8. `%253D` is `=` encoded twice. */
const encodedCharacter =
  /%(?:25){0,3}[0-7][0-9a-f]|%[cd][0-9a-f]%[89ab][0-9a-f]|%e[0-9a-f](?:%[89ab][0-9a-f]){2}/iy;

/** Unlike `decodeURIComponent`, this accepts invalid UTF-8. */
const decodeCharacter = (escapes: string): string =>
  Buffer.from(escapes.replace(/^%(?:25)+(?=..)|%/g, ''), 'hex')
    .toString()
    .charAt(0);

/** Decodes each word of the text that contains a percent escape. */
function* decodeWords(original: SearchedText): Generator<DecodedText> {
  const { text } = original;
  if (!text.includes('%')) return;
  for (const { index } of findMatches(anyEscape, text)) {
    const end = index + (matchAt(wordAfter, text, index)?.[0].length ?? 0);
    const characters: string[] = [];
    const positions: number[] = [];
    let at = index - (matchAt(wordBefore, text, index)?.[1]?.length ?? 0);
    while (at < end) {
      const escapes = matchAt(encodedCharacter, text, at)?.[0];
      characters.push(escapes ? decodeCharacter(escapes) : text.charAt(at));
      positions.push(at);
      at += escapes?.length ?? 1;
    }
    positions.push(end);
    anyEscape.lastIndex = end;
    yield { text: characters.join(''), spans: [], original, positions };
  }
}

interface BatchPart {
  searched: SearchedText;
  /** Where the string starts in the batch's text. */
  offset: number;
}

/** Strings that are searched as one text. Most are so short that starting each finder would dominate. */
interface Batch {
  text: string;
  parts: BatchPart[];
}

const maxBatchedLength = 4096;
const batchLength = 65_536;
/** No built-in pattern matches across both a line break and a NUL. */
const separator = '\n\0\n';

const toBatch = (parts: BatchPart[]): Batch => ({
  text: parts.map(({ searched }) => searched.text).join(separator),
  parts,
});

function* joinIntoBatches(texts: SearchedText[]): Generator<Batch> {
  let parts: BatchPart[] = [];
  let offset = 0;
  for (const searched of texts) {
    if (searched.text.length >= maxBatchedLength) {
      yield toBatch([{ searched, offset: 0 }]);
      continue;
    }
    parts.push({ searched, offset });
    offset += searched.text.length + separator.length;
    if (offset < batchLength) continue;
    yield toBatch(parts);
    parts = [];
    offset = 0;
  }
  if (parts.length) yield toBatch(parts);
}

/** Finds the part that contains a position of the batch's text, by binary search. */
function findPart({ parts }: Batch, position: number): BatchPart {
  let low = 0;
  let high = parts.length - 1;
  while (low < high) {
    const middle = Math.floor((low + high) / 2);
    const { searched, offset } = parts[middle] as BatchPart;
    if (offset + searched.text.length > position) high = middle;
    else low = middle + 1;
  }
  return parts[low] as BatchPart;
}

/** Adds what finders find to the `spans` of the given texts. */
export class Search {
  private readonly decoded: DecodedText[];
  private readonly batches: Batch[];

  constructor(
    private readonly texts: SearchedText[],
    /** The phrases that the user wants never to be replaced. */
    private readonly keep: string[],
  ) {
    this.decoded = texts.flatMap((searched) => [...decodeWords(searched)]);
    this.batches = [...joinIntoBatches(this.decoded), ...joinIntoBatches(texts)];
  }

  find(...finders: Finder[]): void {
    for (const batch of this.batches) {
      for (const finder of finders) {
        for (const span of finder(batch.text)) {
          const { searched, offset } = findPart(batch, span.start);
          this.add(searched, { ...span, start: span.start - offset, end: span.end - offset });
        }
      }
    }
    this.moveSpansToOriginals();
  }

  /** Runs a finder on each string by itself, as a user's pattern needs if it has `^` or `$`. */
  findUnbatched(finder: Finder): void {
    for (const searched of [...this.decoded, ...this.texts]) {
      for (const span of finder(searched.text)) this.add(searched, span);
    }
    this.moveSpansToOriginals();
  }

  /** Records a span, unless it lies inside a kept phrase or overlaps a placeholder. */
  add({ text, spans }: SearchedText, span: Span): void {
    const isKept = this.keep.some((phrase) =>
      text
        .slice(Math.max(0, span.end - phrase.length), span.start + phrase.length)
        .includes(phrase),
    );
    if (!isKept && !overlapsPlaceholder(text, span)) spans.push(span);
  }

  private moveSpansToOriginals(): void {
    for (const { spans, original, positions } of this.decoded) {
      for (const span of spans.splice(0)) {
        const start = positions[span.start] as number;
        const end = positions[span.end] as number;
        this.add(original, { ...span, start, end });
      }
    }
  }
}
