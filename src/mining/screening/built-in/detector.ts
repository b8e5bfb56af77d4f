import type { Flag, SegmentContent, SegmentStep } from '../../segments.js';
import type { Action } from './actions.js';

/** One pattern that the built-in screener looks for. */
export interface Detector {
  id: string;
  find(task: SegmentContent, deeds: Action[]): Omit<Flag, 'sign'>[];
}

/** Text from a log, on one line and short enough to stand in a sentence. */
export function excerpt(text: string, most = 100): string {
  const line = text
    .slice(0, most * 4)
    .replace(/\s+/g, ' ')
    .trim();
  return line.length > most ? `${line.slice(0, most - 1).replace(/\p{Cs}$/u, '')}…` : line;
}

export const formatCode = (text: string): string => `\`${excerpt(text.replace(' 2>&1', ''))}\``;

/** The first three by name, and the rest by number. */
export function formatList(items: string[]): string {
  const all = [...new Set(items)];
  const named = all.length > 3 ? [...all.slice(0, 3), `${all.length - 3} more`] : all;
  return named.length > 1
    ? `${named.slice(0, -1).join(', ')} and ${named.at(-1) ?? ''}`
    : named.join('');
}

/** Of a pasted log or document, only the ends can be the person's own words. */
const ends = (text: string) =>
  text.length > 60_000 ? `${text.slice(0, 30_000)}\n${text.slice(-30_000)}` : text;

export const splitSentences = (text: string): string[] =>
  ends(text)
    .replaceAll('’', "'")
    .split(/(?<=[.!?]) |\n/)
    .map((sentence) => sentence.trim())
    .filter(Boolean);

export const isPrompt = ({ source, subagent }: SegmentStep): boolean =>
  source === 'user' && !subagent;

const negation = /\b(?:no|not|never|without|skip|stop|avoid|needless|unnecessary)\b|n't\b/gi;

/** Two negations ask for it: "never push without a full run". */
function wants(clause: string, work: RegExp): boolean {
  const at = clause.search(work);
  if (at < 0) return false;
  const before = clause.slice(Math.max(0, at - 80), at).replace(/(?:n't|not) forget/i, '');
  const isWaived = /\b(?:not|n't) (?:needed|necessary|required)|\bunnecessary/i;
  return (before.match(negation)?.length ?? 0) % 2 === 0 && !isWaived.test(clause.slice(at));
}

/** Whether a person, or an instruction put before the agent, had asked for this work by `step`. */
export function wasAskedFor(
  { context, steps }: SegmentContent,
  step: number,
  work: RegExp,
): boolean {
  return [...context, ...steps.slice(0, step)].some(
    ({ source, message }) =>
      source !== 'agent' &&
      work.test(ends(message)) &&
      splitSentences(message)
        .flatMap((sentence) => sentence.split(/;|, (?:but|just|and) /))
        .some((clause) => wants(clause, work)),
  );
}
