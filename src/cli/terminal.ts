import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { keepLines, paint, styled, type Line, type OptionalLine } from '../views/spans.js';

/** A result in both of its forms. A command that opens the studio has neither. */
export interface Printable {
  /** The document that --json prints. */
  data?: unknown;
  /** The lines that a person reads. They are built only without --json. */
  render?: () => OptionalLine[];
}

const isCapable = (stream: { isTTY?: boolean }): boolean =>
  stream.isTTY === true && process.env.TERM !== 'dumb';

export const hasTerminal = (): boolean => isCapable(process.stdin) && isCapable(process.stdout);

function paintLines(lines: Line[], stream: NodeJS.WriteStream): string {
  const withStyles = isCapable(stream) && !process.env.NO_COLOR;
  return lines.map((line) => `${paint(line, withStyles).trimEnd()}\n`).join('');
}

/** JSON.stringify leaves DEL and the C1 control characters raw, and a terminal would obey them. */
const escapeControls = (json: string): string =>
  json.replace(/[\u007f-\u009f]/g, (control) => `\\u00${control.charCodeAt(0).toString(16)}`);

const eraseRow = '\u001b[2K';
const cursorUp = '\u001b[A';
const wrappingOff = '\u001b[?7l';
const wrappingOn = '\u001b[?7h';

/** Everything that a command prints goes through here: results to stdout, and the rest to stderr. */
export class Terminal {
  /** How many rows of progress are on the screen. The next output erases them. */
  private progressRows = 0;

  constructor(private readonly json: boolean) {}

  /** True when a person can answer: there is a terminal, and --json was not given. */
  get isInteractive(): boolean {
    return !this.json && hasTerminal();
  }

  /** How many columns a result may fill. A file or a pipe has no limit. */
  get width(): number {
    return process.stdout.columns || Infinity;
  }

  printResult({ data, render }: Printable, { compact = false } = {}): void {
    this.clearProgress();
    if (!this.json) {
      process.stdout.write(paintLines(keepLines(render?.() ?? []), process.stdout));
    } else if (data !== undefined) {
      process.stdout.write(`${escapeControls(JSON.stringify(data, null, compact ? 0 : 2))}\n`);
    }
  }

  /** Prints part of the result as soon as it is known. With --json it goes to stderr. */
  print(...lines: Line[]): void {
    if (this.json) this.note(...lines);
    else this.printResult({ render: () => lines });
  }

  note(...lines: Line[]): void {
    this.clearProgress();
    process.stderr.write(paintLines(lines, process.stderr));
  }

  /** Asks for a line of text. The answer is undefined after Ctrl-C or Ctrl-D. */
  async ask(question: string, signal: AbortSignal): Promise<string | undefined> {
    this.clearProgress();
    // With `terminal: false`, readline does not capture Ctrl-C, so the command still gets SIGINT.
    const lines = createInterface({ input: process.stdin, terminal: false, signal });
    process.stderr.write(`${question} `);
    const [answer] = (await Promise.race([once(lines, 'line'), once(lines, 'close')])) as string[];
    lines.close();
    return answer?.trim();
  }

  /** Asks a question to which only "y" or "yes" means yes. */
  async confirm(question: string, signal: AbortSignal): Promise<boolean> {
    return /^y(es)?$/i.test((await this.ask(`${question} [y/N]`, signal)) ?? '');
  }

  /**
   * Shows a line that the next output replaces. A log file cannot replace lines, so there the line
   * stays, unless it is `frequent` and would flood the log.
   */
  showProgress(text: string, { frequent = false } = {}): void {
    if (isCapable(process.stderr)) this.showPanel([styled('dim', text.replaceAll('\n', ' '))]);
    else if (!frequent) this.note(text);
  }

  /** Shows several rows that the next output replaces. Without a terminal it shows nothing. */
  showPanel(lines: Line[]): void {
    if (!isCapable(process.stderr)) return;
    const rows = paintLines(lines, process.stderr)
      .trimEnd()
      .split('\n')
      .slice(0, Math.max(1, process.stderr.rows - 1));
    // A row that wrapped would take more of the screen than is erased afterwards.
    process.stderr.write(this.getEraseCodes() + wrappingOff + rows.join('\n') + wrappingOn);
    this.progressRows = rows.length;
  }

  clearProgress(): void {
    if (this.progressRows) process.stderr.write(this.getEraseCodes());
    this.progressRows = 0;
  }

  private getEraseCodes(): string {
    return `\r${eraseRow}${(cursorUp + eraseRow).repeat(Math.max(0, this.progressRows - 1))}`;
  }
}
