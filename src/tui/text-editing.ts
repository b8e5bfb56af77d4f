import { graphemes, wrap } from '../views/layout.js';
import { styled, toPlainText, type Span } from '../views/spans.js';
import type { Key } from './terminal/keyboard.js';

/** Text on either side of the cursor. */
export interface Editing {
  before: string;
  after: string;
}

export const startEditing = (text: string): Editing => ({ before: text, after: '' });
export const editedText = ({ before, after }: Editing): string => before + after;

const last = (text: string) => graphemes(text.slice(-32)).at(-1) ?? '';
const first = (text: string) => graphemes(text.slice(0, 32))[0] ?? '';

function moveTo(state: Editing, offset: number): Editing {
  const text = editedText(state);
  return { before: text.slice(0, offset), after: text.slice(offset) };
}

/** The state after a key, with the usual readline keys; undefined if the key is not for the text. */
export function edit(state: Editing, key: Key, multiline = false): Editing | undefined {
  const { before, after } = state;
  const lineStart = before.lastIndexOf('\n') + 1;
  const lineEnd = before.length + after.search(/\n|$/);
  const wordStart = before.trimEnd().search(/\S*$/);
  if (key.text !== undefined) {
    return {
      before: before + (multiline ? key.text : key.text.replace(/\n+$/, '').replaceAll('\n', ' ')),
      after,
    };
  }
  switch (key.name) {
    case 'ctrl-j':
      return multiline ? { before: `${before}\n`, after } : state;
    case 'backspace':
      return { before: before.slice(0, before.length - last(before).length), after };
    case 'delete':
    case 'ctrl-d':
      return { before, after: after.slice(first(after).length) };
    case 'left':
      return moveTo(state, before.length - last(before).length);
    case 'right':
      return moveTo(state, before.length + first(after).length);
    case 'ctrl-left':
      return moveTo(state, wordStart);
    case 'ctrl-right':
      return moveTo(state, before.length + (/^\s*\S*/.exec(after)?.[0].length ?? 0));
    case 'up':
      return lineStart ? moveTo(state, lineStart - 1) : undefined;
    case 'down':
      return after.includes('\n') ? moveTo(state, lineEnd + 1) : undefined;
    case 'home':
    case 'ctrl-a':
      return moveTo(state, lineStart);
    case 'end':
    case 'ctrl-e':
      return moveTo(state, lineEnd);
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

export function withCursor({ before, after }: Editing): Span[] {
  const under = first(after).replace('\n', '');
  return [before, styled('inverse', under || ' '), after.slice(under.length)];
}

/** The text in at most `height` rows, scrolled to its cursor. */
export function editorRows(state: Editing, width: number, height: number): Span[][] {
  const rows = wrap([withCursor(state)], width);
  const at = rows.findIndex((row) =>
    row.some((span) => typeof span !== 'string' && toPlainText(span)),
  );
  return rows.slice(Math.max(0, at + 1 - height)).slice(0, height);
}
