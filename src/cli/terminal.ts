import { createInterface } from 'node:readline';
import { paint, styled, type Line } from '../views/spans.js';
import { hasTerminal } from './invocation.js';

function render(lines: Line[], { isTTY }: NodeJS.WriteStream): string {
  const withStyles =
    Boolean(isTTY as boolean | undefined) && !process.env.NO_COLOR && process.env.TERM !== 'dumb';
  return lines.map((line) => `${paint(line, withStyles).trimEnd()}\n`).join('');
}

const canRedraw = (): boolean => process.stderr.isTTY && process.env.TERM !== 'dumb';

/** Results go to stdout, and progress to stderr. */
export class Terminal {
  /** The rows that the next output replaces. */
  private transient = 0;

  constructor(private readonly json: boolean) {}

  /** Whether a person is there, who has not asked for JSON. */
  get isInteractive(): boolean {
    return !this.json && hasTerminal();
  }

  /** How many columns a result may fill. A file or a pipe has no limit. */
  get width(): number {
    return process.stdout.columns || Infinity;
  }

  /** The command's result: one JSON document, or lines for a person. */
  result(data: unknown, lines: () => Line[], { compact = false } = {}): void {
    if (!this.json) {
      this.print(...lines());
      return;
    }
    this.clearProgress();
    const text = JSON.stringify(data, null, compact ? 0 : 2).replace(
      /[\u007f-\u009f]/g,
      (character) => `\\u00${character.charCodeAt(0).toString(16)}`,
    );
    process.stdout.write(`${text}\n`);
  }

  /** Part of the result, as soon as it is known. With --json it is progress. */
  print(...lines: Line[]): void {
    this.clearProgress();
    if (this.json) this.note(...lines);
    else process.stdout.write(render(lines, process.stdout));
  }

  note(...lines: Line[]): void {
    this.clearProgress();
    process.stderr.write(render(lines, process.stderr));
  }

  /** Asks a person for a line of text. Ctrl-C and Ctrl-D give none. */
  ask(question: string, signal: AbortSignal): Promise<string | undefined> {
    this.clearProgress();
    // The terminal's own line editing serves, and leaves Ctrl-C to the command.
    const lines = createInterface({ input: process.stdin, terminal: false, signal });
    process.stderr.write(`${question} `);
    return new Promise((resolve) => {
      lines.on('close', () => resolve(undefined));
      lines.on('line', (answer) => {
        resolve(answer.trim());
        lines.close();
      });
    });
  }

  /** Every answer but yes is no. */
  async confirm(question: string, signal: AbortSignal): Promise<boolean> {
    return /^y(es)?$/i.test((await this.ask(`${question} [y/N]`, signal)) ?? '');
  }

  /** A line that the next one replaces. Without a terminal it is kept, or dropped if `frequent`. */
  progress(text: string, { frequent = false } = {}): void {
    if (!canRedraw()) {
      if (!frequent) this.note(text);
      return;
    }
    this.panel([styled('dim', text.replace(/\n/g, ' '))]);
  }

  /** Rows that the next output replaces. Without a terminal they are dropped. */
  panel(lines: Line[]): void {
    if (!canRedraw()) return;
    const rows = render(lines, process.stderr)
      .trimEnd()
      .split('\n')
      .slice(0, Math.max(1, process.stderr.rows - 1));
    // Wrapping is off while they are written, so that long ones can still be erased.
    process.stderr.write(`${this.eraser()}\u001b[?7l${rows.join('\n')}\u001b[?7h`);
    this.transient = rows.length;
  }

  clearProgress(): void {
    if (this.transient) process.stderr.write(this.eraser());
    this.transient = 0;
  }

  private eraser(): string {
    return `\r\u001b[2K${'\u001b[A\u001b[2K'.repeat(Math.max(0, this.transient - 1))}`;
  }
}
