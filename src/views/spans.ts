import stringWidth from 'string-width';
import { showControlCharacters } from '../platform/text.js';

const codes = { bold: [1, 22], dim: [2, 22], inverse: [7, 27] } as const;
const colours = { red: [31, 39], green: [32, 39], yellow: [33, 39], cyan: [36, 39] } as const;

export type Style = keyof typeof codes | keyof typeof colours;

/** Text stays apart from its style until `paint`, which makes its control characters visible. */
export type Span = string | { text: string; style: Style };
export type Line = Span | Span[];

export const styled = (style: Style, text: string): Span => ({ text, style });

export const toPlainText = (line: Line): string =>
  typeof line === 'string'
    ? line
    : Array.isArray(line)
      ? line.map(toPlainText).join('')
      : line.text;

export const measureWidth = (line: Line): number =>
  stringWidth(showControlCharacters(toPlainText(line)));

/** A line as the terminal gets it. NO_COLOR takes the colours, and leaves bold, dim and inverse. */
export function paint(line: Line, withStyles = true): string {
  const styles: Partial<Record<Style, readonly number[]>> = !withStyles
    ? {}
    : { ...codes, ...(process.env.NO_COLOR ? {} : colours) };
  const painted = (span: Span) => {
    const [on, off] = (typeof span === 'string' ? undefined : styles[span.style]) ?? [];
    const text = showControlCharacters(toPlainText(span));
    return on && off ? `\u001b[${on}m${text}\u001b[${off}m` : text;
  };
  return [line].flat().map(painted).join('');
}
