import { Writable } from 'node:stream';

const enter = '\u001b[?1049h\u001b[?25l\u001b[?7l\u001b[?2004h\u001b[2J';
const leave = '\u001b[?2004l\u001b[?7h\u001b[?25h\u001b[?1049l';

/**
 * The alternate screen. Ink clears the whole terminal for each frame of full height, which
 * flickers, so it writes its frames here and only the rows that changed are drawn.
 */
export class Screen extends Writable {
  private drawn: string[] = [];
  private active = false;

  get columns(): number {
    return process.stdout.columns || 80;
  }

  get rows(): number {
    return process.stdout.rows || 24;
  }

  get isOpen(): boolean {
    return this.active;
  }

  open(): void {
    [this.active, this.drawn] = [true, []];
    process.stdin.setRawMode(true);
    process.stdout.write(enter);
  }

  close(): void {
    if (!this.active) return;
    this.active = false;
    process.stdout.write(leave);
    process.stdin.setRawMode(false);
  }

  /** After a resize, nothing on the terminal can be taken as drawn. */
  forget(): void {
    this.drawn = [];
  }

  override _write(chunk: Buffer, _: string, done: () => void): void {
    const frame = chunk.toString();
    if (this.active && frame.includes('\n')) this.draw(frame.split('\n').slice(0, this.rows));
    done();
  }

  private draw(rows: string[]): void {
    const changes = rows
      .map((row, at) => (row === this.drawn[at] ? '' : `\u001b[${at + 1};1H\u001b[2K${row}`))
      .join('');
    this.drawn = rows;
    // Terminals that know of synchronised output show the frame at once.
    if (changes) process.stdout.write(`\u001b[?2026h${changes}\u001b[?2026l`);
  }
}
