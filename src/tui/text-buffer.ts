// Text editing for prompts, filters and form fields.
import { homedir } from 'node:os';
import { graphemes, wrap, type Size } from '../views/layout.js';
import { styled, type Span } from '../views/spans.js';
import type { Hint, Key } from './keys.js';

/** Text that is being edited, split at the cursor. */
export interface TextBuffer {
  before: string;
  after: string;
}

export const createBuffer = (text: string): TextBuffer => ({ before: text, after: '' });
export const getBufferText = ({ before, after }: TextBuffer): string => before + after;

// One visible character, such as an emoji, can span many code units, though hardly more than 32.
const lastCharacter = (text: string) => graphemes(text.slice(-32)).at(-1) ?? '';
const firstCharacter = (text: string) => graphemes(text.slice(0, 32))[0] ?? '';

function moveTo(buffer: TextBuffer, offset: number): TextBuffer {
  const text = getBufferText(buffer);
  return { before: text.slice(0, offset), after: text.slice(offset) };
}

/** Applies a key as readline would. Returns undefined for a key that does not edit text. */
export function editBuffer(
  buffer: TextBuffer,
  key: Key,
  multiline = false,
): TextBuffer | undefined {
  const { before, after } = buffer;
  const lineStart = before.lastIndexOf('\n') + 1;
  const lineEnd = before.length + after.search(/\n|$/);
  const wordStart = before.trimEnd().search(/\S*$/);
  if (key.text !== undefined) {
    const typed = multiline ? key.text : key.text.replace(/\n+$/, '').replaceAll('\n', ' ');
    return { before: before + typed, after };
  }
  switch (key.name) {
    case 'ctrl-j':
      return multiline ? { before: `${before}\n`, after } : buffer;
    case 'backspace':
      return { before: before.slice(0, before.length - lastCharacter(before).length), after };
    case 'delete':
    case 'ctrl-d':
      return { before, after: after.slice(firstCharacter(after).length) };
    case 'left':
      return moveTo(buffer, before.length - lastCharacter(before).length);
    case 'right':
      return moveTo(buffer, before.length + firstCharacter(after).length);
    case 'ctrl-left':
      return moveTo(buffer, wordStart);
    case 'ctrl-right':
      return moveTo(buffer, before.length + (/^\s*\S*/.exec(after)?.[0].length ?? 0));
    case 'up':
      return lineStart ? moveTo(buffer, lineStart - 1) : undefined;
    case 'down':
      return after.includes('\n') ? moveTo(buffer, lineEnd + 1) : undefined;
    case 'home':
    case 'ctrl-a':
      return moveTo(buffer, lineStart);
    case 'end':
    case 'ctrl-e':
      return moveTo(buffer, lineEnd);
    case 'ctrl-w':
      return { before: before.slice(0, wordStart), after };
    case 'ctrl-u':
      return { before: before.slice(0, lineStart), after };
    case 'ctrl-k':
      return { before, after: after.slice(lineEnd - before.length) };
    default:
      return undefined;
  }
}

/** The text with the character under the cursor highlighted. */
export function showCursor({ before, after }: TextBuffer): Span[] {
  const under = firstCharacter(after).replace('\n', '');
  return [before, styled('inverse', under || ' '), after.slice(under.length)];
}

/** Wraps the text, and keeps the rows that fit, scrolled so that the cursor is in view. */
export function wrapBuffer(buffer: TextBuffer, { width, height }: Size): Span[][] {
  const rows = wrap([showCursor(buffer)], width);
  const cursorRow = rows.findIndex((row) =>
    row.some((span) => typeof span !== 'string' && span.text),
  );
  return rows.slice(Math.max(0, cursorRow + 1 - height)).slice(0, height);
}

/** The hint line while the user types. `escapeHint` says what Esc does. */
export function listTypingHints(escapeHint: string, multiline = false): Hint[] {
  return [
    { key: 'enter', hint: 'done' },
    ...(multiline ? [{ key: 'ctrl-j', hint: 'new line' }] : []),
    { key: 'ctrl-u', hint: 'clear' },
    { key: 'esc', hint: escapeHint },
  ];
}

/** Reads a path from a prompt as a shell would: "~" is expanded, and a dragged path loses its quotes. */
export function parseTypedPath(text: string): string {
  return text
    .trim()
    .replace(/^(['"])(.*)\1$/, '$2')
    .replace(/^~(?=\/|$)/, homedir);
}
