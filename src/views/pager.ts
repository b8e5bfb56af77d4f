import { paragraphs, splitAt, wrap, type Size } from './layout.js';
import { toPlainText, type Line, type Span } from './spans.js';

/** Lines that are built only when they come into view. There must be at least one. */
export type Section = () => Line[];

/** A row on the screen: of which section, of which of its lines, and where in that line's wrapping. */
export interface Place {
  section: number;
  line: number;
  row: number;
}

export const startOf = (section: number): Place => ({ section, line: 0, row: 0 });

const order = (a: Place, b: Place) => a.section - b.section || a.line - b.line || a.row - b.row;

const longestLine = 2000;

/** Breaks up a very long line, since a line is wrapped as a whole. */
function pieces(paragraph: Span[]): Span[][] {
  const text = toPlainText(paragraph);
  if (text.length <= longestLine) return [paragraph];
  const margin = /^ {0,8}/.exec(text)?.[0] ?? '';
  const found: Span[][] = [];
  let left = paragraph;
  for (let start = 0; text.length - start > longestLine;) {
    const splitsPair = /[\udc00-\udfff]/.test(text.charAt(start + longestLine));
    const length = longestLine - Number(splitsPair);
    const [head, rest] = splitAt(left, length);
    found.push(head);
    [left, start] = [rest, start + length];
  }
  return [...found, left].map((piece, at) => (at ? [margin, ...piece] : piece));
}

/** Pages through text of any length, at a cost that depends on the size of the page. */
export class Pager {
  private readonly lines = new Map<number, Span[][]>();
  private readonly rows = new WeakMap<Span[], Span[][]>();

  constructor(
    private readonly sections: readonly Section[],
    private readonly size: Size,
  ) {}

  lineCount(section: number): number {
    return this.linesOf(section).length;
  }

  /** The page that starts at `top`, and whether anything follows it. */
  page(top: Place): { rows: Span[][]; hasMore: boolean } {
    const rows: Span[][] = [];
    let place: Place | undefined = top;
    for (; place && rows.length < this.size.height; place = this.after(place)) {
      rows.push(this.rowsOf(place)[place.row] ?? []);
    }
    return { rows, hasMore: place !== undefined };
  }

  /** Scrolls by rows. Going down stops once the last row is in view. */
  move(top: Place, by: number): Place {
    if (by === -Infinity) return startOf(0);
    if (by === Infinity) return this.lastPage();
    const moved = this.walk(top, by);
    if (by < 0 || this.page(moved).hasMore) return moved;
    const last = this.lastPage();
    return order(top, last) > 0 ? top : last;
  }

  private lastPage(): Place {
    return this.walk(this.endOf(this.sections.length - 1), 1 - this.size.height);
  }

  private walk(from: Place, by: number): Place {
    let place = from;
    for (let left = Math.abs(by); left > 0; left--) {
      place = (by > 0 ? this.after(place) : this.before(place)) ?? place;
    }
    return place;
  }

  private after(place: Place): Place | undefined {
    const { section, line, row } = place;
    if (row + 1 < this.rowsOf(place).length) return { section, line, row: row + 1 };
    if (line + 1 < this.lineCount(section)) return { section, line: line + 1, row: 0 };
    return section + 1 < this.sections.length ? startOf(section + 1) : undefined;
  }

  private before({ section, line, row }: Place): Place | undefined {
    if (row) return { section, line, row: row - 1 };
    if (line) return this.endOf(section, line - 1);
    return section ? this.endOf(section - 1) : undefined;
  }

  private endOf(section: number, line = this.lineCount(section) - 1): Place {
    return { section, line, row: this.rowsOf({ section, line }).length - 1 };
  }

  private linesOf(section: number): Span[][] {
    const lines =
      this.lines.get(section) ??
      (this.sections[section]?.() ?? []).flatMap(paragraphs).flatMap(pieces);
    this.lines.set(section, lines);
    return lines;
  }

  private rowsOf({ section, line }: Omit<Place, 'row'>): Span[][] {
    const spans = this.linesOf(section)[line] ?? [];
    const rows = this.rows.get(spans) ?? wrap([spans], this.size.width);
    this.rows.set(spans, rows);
    return rows;
  }
}
