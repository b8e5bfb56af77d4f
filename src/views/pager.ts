// Pages through text of any length. An agent's output can have 100,000 lines, so only the sections
// and lines that come into view are built and wrapped.
import { memo } from '../platform/cache.js';
import { clamp, splitAtLineBreaks, splitAtOffset, wrap, type Size } from './layout.js';
import { toPlainText, type Line, type Span } from './spans.js';

/** A part of a text, such as one step of an episode. It must give at least one line. */
export type Section = () => Line[];

/** A row of the wrapped text: its section, its line in that section, and its row in that line. */
export interface RowPosition {
  section: number;
  line: number;
  row: number;
}

export const sectionStart = (section: number): RowPosition => ({ section, line: 0, row: 0 });

const comparePositions = (a: RowPosition, b: RowPosition) =>
  a.section - b.section || a.line - b.line || a.row - b.row;

const maxLineLength = 2000;

/** A line is wrapped as a whole, so a very long one is first split into several. */
function splitLongLine(line: Span[]): Span[][] {
  const text = toPlainText(line);
  const indent = /^ {0,8}/.exec(text)?.[0] ?? '';
  const pieces: Span[][] = [];
  let remaining = line;
  let start = 0;
  while (text.length - start > maxLineLength) {
    const splitsSurrogatePair = /[\udc00-\udfff]/.test(text.charAt(start + maxLineLength));
    const length = splitsSurrogatePair ? maxLineLength - 1 : maxLineLength;
    const [piece, rest] = splitAtOffset(remaining, length);
    pieces.push(piece);
    remaining = rest;
    start += length;
  }
  return [...pieces, remaining].map((piece, index) => (index > 0 ? [indent, ...piece] : piece));
}

export class Pager {
  private readonly linesBySection = new Map<number, Span[][]>();
  private readonly rowsByLine = new Map<Span[], Span[][]>();

  constructor(
    readonly sections: readonly Section[],
    readonly size: Size,
  ) {}

  countLines(section: number): number {
    return this.getLines(section).length;
  }

  /** The nearest position that exists, for a position from before the text or its width changed. */
  limit(position: RowPosition): RowPosition {
    const section = clamp(position.section, 0, this.sections.length - 1);
    const line = clamp(position.line, 0, this.countLines(section) - 1);
    return { section, line, row: Math.min(position.row, this.getRows(section, line).length - 1) };
  }

  /** The page that starts at `top`, and whether anything follows it. */
  getPage(top: RowPosition): { rows: Span[][]; hasMore: boolean } {
    const rows: Span[][] = [];
    let position: RowPosition | undefined = top;
    while (position && rows.length < this.size.height) {
      rows.push(this.getRows(position.section, position.line)[position.row] ?? []);
      position = this.findNext(position);
    }
    return { rows, hasMore: position !== undefined };
  }

  /** Scrolls by a number of rows. Scrolling down stops once the last row is in view. */
  move(top: RowPosition, rows: number): RowPosition {
    if (rows === -Infinity) return sectionStart(0);
    if (rows === Infinity) return this.findLastPage();
    const moved = this.walk(top, rows);
    if (rows < 0 || this.getPage(moved).hasMore) return moved;
    // A jump to a late section can leave the top below the start of the last page.
    const lastPage = this.findLastPage();
    return comparePositions(top, lastPage) > 0 ? top : lastPage;
  }

  private findLastPage(): RowPosition {
    return this.walk(this.findLastRow(this.sections.length - 1), 1 - this.size.height);
  }

  private walk(from: RowPosition, rows: number): RowPosition {
    let position = from;
    for (let step = 0; step < Math.abs(rows); step++) {
      position = (rows > 0 ? this.findNext(position) : this.findPrevious(position)) ?? position;
    }
    return position;
  }

  private findNext({ section, line, row }: RowPosition): RowPosition | undefined {
    if (row + 1 < this.getRows(section, line).length) return { section, line, row: row + 1 };
    if (line + 1 < this.countLines(section)) return { section, line: line + 1, row: 0 };
    return section + 1 < this.sections.length ? sectionStart(section + 1) : undefined;
  }

  private findPrevious({ section, line, row }: RowPosition): RowPosition | undefined {
    if (row > 0) return { section, line, row: row - 1 };
    if (line > 0) return this.findLastRow(section, line - 1);
    return section > 0 ? this.findLastRow(section - 1) : undefined;
  }

  private findLastRow(section: number, line = this.countLines(section) - 1): RowPosition {
    return { section, line, row: this.getRows(section, line).length - 1 };
  }

  private getLines(section: number): Span[][] {
    return memo(this.linesBySection, section, () =>
      (this.sections[section]?.() ?? []).flatMap(splitAtLineBreaks).flatMap(splitLongLine),
    );
  }

  private getRows(section: number, line: number): Span[][] {
    const spans = this.getLines(section)[line] ?? [];
    return memo(this.rowsByLine, spans, () => wrap([spans], this.size.width));
  }
}
