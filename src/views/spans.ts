// Views return text that is kept apart from its style. Only `paint` writes escape codes, and it
// makes any control character in the text visible, so that no log or agent can steer the terminal.
import stringWidth from 'string-width';
import { showControlCharacters } from '../platform/text.js';

/** The codes that turn each style on and off. */
const emphasisCodes = { bold: [1, 22], dim: [2, 22], inverse: [7, 27] } as const;
const colourCodes = { red: [31, 39], green: [32, 39], yellow: [33, 39], cyan: [36, 39] } as const;
const styleCodes = { ...emphasisCodes, ...colourCodes };

export type Style = keyof typeof styleCodes;

/** A piece of text, plain or in one style. */
export type Span = string | { text: string; style: Style };

/** One line of output. Its text may hold line breaks of its own. */
export type Line = Span | Span[];

/** A line, or the falsy value that `count && line` gives when it does not apply. */
export type OptionalLine = Line | 0 | false | null | undefined;

/** Drops the lines that do not apply. An empty string stays, as a blank line. */
export const keepLines = (lines: OptionalLine[]): Line[] =>
  lines.filter((line): line is Line => line === '' || Boolean(line));

export const styled = (style: Style, text: string): Span => ({ text, style });

export function toPlainText(line: Line): string {
  if (Array.isArray(line)) return line.map(toPlainText).join('');
  return typeof line === 'string' ? line : line.text;
}

/** How many columns of the terminal a line takes. */
export const measureWidth = (line: Line): number =>
  stringWidth(showControlCharacters(toPlainText(line)));

function paintSpan(span: Span, withStyles: boolean): string {
  const text = showControlCharacters(toPlainText(span));
  if (typeof span === 'string' || !withStyles) return text;
  // NO_COLOR removes the colours, but leaves bold, dim and inverse.
  if (process.env.NO_COLOR && span.style in colourCodes) return text;
  const [on, off] = styleCodes[span.style];
  return `\u001b[${on}m${text}\u001b[${off}m`;
}

/** Turns a line into the string that is written to the terminal. */
export function paint(line: Line, withStyles = true): string {
  const spans = Array.isArray(line) ? line : [line];
  return spans.map((span) => paintSpan(span, withStyles)).join('');
}
