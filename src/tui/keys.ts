// Screens describe their keys as data, which also gives them their hint line and their help page.
import { styled, type Line } from '../views/spans.js';

export interface Key {
  /** The character itself, or a name such as up, enter, esc, space, ctrl-u or paste. */
  name: string;
  /** The text that the key types, if it types any. */
  text?: string;
}

export interface Binding {
  keys: string[];
  /** A word or two for the hint line. A binding with no hint is listed only on the help page. */
  hint: string;
  help: string;
  run: () => unknown;
}

export interface Hint {
  key: string;
  hint: string;
}

/** Takes every key for itself, as a text field does while the user types in it. */
export interface Capture {
  /** What the hint line shows meanwhile. */
  hints: Hint[];
  onKey: (key: Key) => unknown;
}

/** A screen's keys. Lists may nest and have gaps, and the first binding for a key wins. */
export type Keys = Binding | Capture | false | undefined | readonly Keys[];

/** Binds one or more keys, whose names are separated by spaces: `bind('esc q', …)`. */
export function bind(keys: string, hint: string, help: string, run: () => unknown): Binding {
  return { keys: keys.split(' '), hint, help, run };
}

/** The keys that move through lists, forms and text. `move` gets ±Infinity for the two ends. */
export function bindMovement(move: (rows: number) => void, getPageSize: () => number): Binding[] {
  return [
    bind('down j', '', 'down', () => move(1)),
    bind('up k', '', 'up', () => move(-1)),
    bind('pagedown ctrl-d ctrl-f', '', 'a page down', () => move(getPageSize())),
    bind('pageup ctrl-u ctrl-b', '', 'a page up', () => move(-getPageSize())),
    bind('g home', '', 'to the top', () => move(-Infinity)),
    bind('G end', '', 'to the bottom', () => move(Infinity)),
  ];
}

/** Disables every key but these, for a question that must be answered first. */
export function captureKeys(bindings: Binding[]): Capture {
  return { hints: listHints(bindings), onKey: (key) => runBinding(bindings, key) };
}

export function runBinding(bindings: Binding[], key: Key): unknown {
  return bindings.find(({ keys }) => keys.includes(key.name))?.run();
}

export function listHints(bindings: Binding[]): Hint[] {
  const seen = new Set<string>();
  const hints: Hint[] = [];
  for (const { keys, hint } of bindings) {
    const [key = ''] = keys;
    if (hint && !seen.has(key)) hints.push({ key, hint });
    seen.add(key);
  }
  return hints;
}

export function flattenKeys(keys: Keys): (Binding | Capture)[] {
  if (!keys) return [];
  return 'length' in keys ? keys.flatMap(flattenKeys) : [keys];
}

/** Advice on what to do next, with the key that does it. */
export function describeNextStep({ text, key }: { text: string; key: string }): Line {
  return [styled('green', `Next: ${text}.`), ' Press ', styled('cyan', key), '.'];
}
