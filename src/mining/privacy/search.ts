import { findMatches, matchAt, overlapsPlaceholder, type Finder, type Span } from './spans.js';

/** A stretch of URL-encoded text, decoded. */
export interface Decoded {
  text: string;
  /** For each place in `text`, and for its end, the place in the encoded text. */
  places: number[];
}

const anyEscape = /%[2-7C-Fc-f][0-9A-Fa-f]/g;
const runBefore = /(?<=([^\s"'\0]{0,300}))/y;
const runAfter = /[^\s"'\0]{1,8000}/y;
/** One character of UTF-8. */
const encoded = /%[0-7][0-9a-f]|%[cd][0-9a-f]%[89ab][0-9a-f]|%e[0-9a-f](?:%[89ab][0-9a-f]){2}/iy;

function characterOf(escapes: string): string {
  if (escapes.length === 3) return String.fromCharCode(parseInt(escapes.slice(1), 16));
  return Buffer.from(escapes.replaceAll('%', ''), 'hex').toString().charAt(0);
}

export function* decodedRuns(text: string): Generator<Decoded> {
  for (const { index } of findMatches(anyEscape, text)) {
    const end = index + (matchAt(runAfter, text, index)?.[0].length ?? 0);
    const characters: string[] = [];
    const places: number[] = [];
    for (let at = index - (matchAt(runBefore, text, index)?.[1]?.length ?? 0); at < end;) {
      const escapes = text[at] === '%' ? matchAt(encoded, text, at)?.[0] : undefined;
      characters.push(escapes ? characterOf(escapes) : text.charAt(at));
      places.push(at);
      at += escapes?.length ?? 1;
    }
    places.push(end);
    anyEscape.lastIndex = end;
    yield { text: characters.join(''), places };
  }
}

/** One string of the data, and what has been found in it. */
export interface SearchedText {
  text: string;
  spans: Span[];
}

interface Part {
  entry: SearchedText;
  start: number;
  end: number;
}

/** Strings laid end to end, since most are so short that starting a search costs more than it. */
interface Sheet {
  text: string;
  parts: Part[];
}

const worthCopying = 1 << 12;
const sheetSize = 1 << 16;
/** No built-in rule reads across both. */
const separator = '\n\0\n';

const joined = (parts: Part[]): Sheet => ({
  text: parts.map(({ entry }) => entry.text).join(separator),
  parts,
});

function* sheetsOf(entries: SearchedText[]): Generator<Sheet> {
  let parts: Part[] = [];
  let start = 0;
  for (const entry of entries) {
    if (entry.text.length >= worthCopying) {
      yield { text: entry.text, parts: [{ entry, start: 0, end: entry.text.length }] };
      continue;
    }
    parts.push({ entry, start, end: start + entry.text.length });
    start += entry.text.length + separator.length;
    if (start < sheetSize) continue;
    yield joined(parts);
    [parts, start] = [[], 0];
  }
  if (parts.length) yield joined(parts);
}

/** Looks through many strings at once, both as they are written and with URL encoding undone. */
export class Search {
  private readonly written: Sheet[];
  private readonly decoded: Sheet[];
  private readonly runs: (SearchedText & { within: SearchedText; places: number[] })[] = [];

  constructor(
    private readonly entries: SearchedText[],
    private readonly keep: string[],
  ) {
    for (const within of entries)
      if (within.text.includes('%'))
        for (const run of decodedRuns(within.text)) this.runs.push({ ...run, spans: [], within });
    this.written = [...sheetsOf(entries)];
    this.decoded = [...sheetsOf(this.runs)];
  }

  /** Adds what the finder finds to each entry's spans. */
  find(finder: Finder): void {
    for (const { text, parts } of [...this.decoded, ...this.written])
      for (const span of finder(text)) this.place(span, parts);
    this.carryBack();
  }

  /** For a finder that must see where each string begins and ends. */
  findSingly(finder: Finder): void {
    for (const entry of [...this.runs, ...this.entries])
      for (const span of finder(entry.text)) this.add(entry, span);
    this.carryBack();
  }

  add(entry: SearchedText, span: Span): void {
    const { text } = entry;
    const kept = this.keep.some((phrase) =>
      text
        .slice(Math.max(0, span.end - phrase.length), span.start + phrase.length)
        .includes(phrase),
    );
    if (!kept && !overlapsPlaceholder(text, span)) entry.spans.push(span);
  }

  private place({ start, end, kind, value }: Span, parts: Part[]): void {
    let [low, high] = [0, parts.length - 1];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((parts[middle] as Part).end > start) high = middle;
      else low = middle + 1;
    }
    const part = parts[low] as Part;
    this.add(part.entry, { start: start - part.start, end: end - part.start, kind, value });
  }

  private carryBack(): void {
    for (const { spans, within, places } of this.runs)
      for (const span of spans.splice(0)) {
        const [start, end] = [places[span.start] as number, places[span.end] as number];
        this.add(within, { ...span, start, end });
      }
  }
}
