import { plural } from '../../platform/text.js';
import { styled, type Line } from '../spans.js';

/** Unlike `indent`, it takes no carriage return for the start of a line. */
export const inset = (text: string, by = '  '): string =>
  by + text.trimEnd().replaceAll('\n', `\n${by}`);

export const field = (name: string, value: Line): Line =>
  [styled('bold', name.padEnd(9)), ' ', value].flat();

export const passage = (title: string, text: string): Line[] => [
  '',
  styled('bold', title),
  text.trim() ? inset(text) : styled('dim', '  (none)'),
];

export const bullets = (items: readonly string[]): Line[] =>
  items.map((item) => `  - ${inset(item, '    ').trimStart()}`);

/** Nothing at all when there are no items. */
export const listed = (title: string, items: readonly string[] = []): Line[] =>
  items.length ? ['', styled('bold', title), ...bullets(items)] : [];

const keptAtEachEnd = 160;

/** How to see what is folded, such as "o unfolds". Without it, nothing is folded. */
export type Folding = string | undefined;

/** The start and the end of a long text, around a count of what lies between. */
export function folded(whole: string, folding: Folding, show: (text: string) => Line): Line[] {
  const text = whole.trimEnd();
  if (!text) return [];
  if (folding === undefined) return [show(text)];
  const head = text.slice(0, keptAtEachEnd).split('\n', 3).join('\n');
  const tail = text.slice(-keptAtEachEnd).split('\n').slice(-2).join('\n');
  const hidden = text.slice(head.length, -tail.length);
  const lines = hidden.split('\n').length - 2;
  if (lines < 2 && hidden.length < keptAtEachEnd) return [show(text)];
  const amount = lines < 2 ? plural(hidden.length, 'character') : plural(lines, 'line');
  return [show(head), styled('cyan', `    … ${amount} more: ${folding}`), show(tail)];
}
