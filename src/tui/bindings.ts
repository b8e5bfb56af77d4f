import type { Key } from './terminal/keyboard.js';

export interface Binding {
  keys: string[];
  /** What it does, for the help. */
  does: string;
  /** A word or two for the hint line. Without one, it is in the help alone. */
  hint?: string;
  run: () => unknown;
}

/** What a part of a screen does with keys. `capture` sees them first, and says if it took one. */
export interface Controls {
  bindings: Binding[];
  capture?: (key: Key) => boolean;
}

export const bind = (keys: string, hint: string, does: string, run: () => unknown): Binding => ({
  keys: keys.split(' '),
  hint: hint || undefined,
  does,
  run,
});

/** The one table of movement keys, for lists, forms and text alike. */
export const movement = (move: (by: number) => void, page: number): Binding[] => [
  bind('down j', '', 'down', () => move(1)),
  bind('up k', '', 'up', () => move(-1)),
  bind('pagedown ctrl-d ctrl-f', '', 'a page down', () => move(page)),
  bind('pageup ctrl-u ctrl-b', '', 'a page up', () => move(-page)),
  bind('g home', '', 'to the top', () => move(-Infinity)),
  bind('G end', '', 'to the bottom', () => move(Infinity)),
];

/** Keys that only describe what a text field does, for the hint line. */
export const typingHints = (multiline: boolean, escape: string): Binding[] =>
  [
    ['enter', 'done'],
    ...(multiline ? [['ctrl-j', 'new line']] : []),
    ['ctrl-u', 'clear'],
    ['esc', escape],
  ].map(([key = '', hint = '']) => bind(key, hint, hint, () => undefined));

export const clamp = (value: number, least: number, most: number): number =>
  Math.max(least, Math.min(most, value));
