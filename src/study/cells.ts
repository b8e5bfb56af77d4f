import { filled, refuse, refuseValue } from '../scoring/table-cells.js';
import { scale } from './instrument.js';

// What a rater's sheet and a study's ratings table have in common.

export function satisfactionIn(cell: string | undefined): number | null {
  const text = filled(cell);
  if (text === undefined) return null;
  if (/^[1-5]([.,]0+)?$/.test(text)) return parseInt(text);
  const named = scale.findIndex(({ name }) => name === text.toLowerCase()) + 1;
  return named || refuseValue('satisfaction', text, 'Write a whole number from 1 to 5.');
}

export function stepsIn(cell: string | undefined): number[] {
  const text = filled(cell) ?? 'none';
  if (/^none$/i.test(text)) return [];
  const parts = text.split(/[\s,;]+/).filter(Boolean);
  if (!parts.every((part) => /^[1-9]\d{0,5}(\.0)?$/.test(part)))
    refuseValue('unnecessary', text, 'Write the numbers of the steps, as in: 3 5');
  return [...new Set(parts.map(Number))].sort((a, b) => a - b);
}

export const aliases = {
  id: 'record',
  record_id: 'record',
  accepted: 'accept',
  accept_as_is: 'accept',
} as const;

/** Refuses the second row for a rating, and says whether it repeats or contradicts the first. */
export function onlyOnce() {
  const seen = new Map<string, { line: number; answers: string }>();
  return (what: string, line: number, given: unknown): void => {
    const [earlier, answers] = [seen.get(what), JSON.stringify(given)];
    if (earlier) {
      const how = earlier.answers === answers ? 'is also on' : 'contradicts';
      refuse(`${what} ${how} line ${earlier.line}`, 'Remove one of them.');
    }
    seen.set(what, { line, answers });
  };
}
