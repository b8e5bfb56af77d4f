// What the detectors share: their interface, the wording of their flags, and the test for whether
// the user had asked for the work.
import { clip, collapseWhitespace } from '../../../platform/text.js';
import type { Flag, SegmentContent, SegmentStep } from '../../segments.js';
import type { Action } from './actions.js';

/** Looks for one pattern of defensive work in a segment, and raises at most one flag. */
export interface Detector {
  id: string;
  find(segment: SegmentContent, actions: Action[]): Omit<Flag, 'sign'> | undefined;
}

/** Shortens text from a log to one line that fits in a sentence. */
export const excerpt = (text: string, maxLength = 100): string =>
  clip(collapseWhitespace(text.slice(0, maxLength * 4)), maxLength);

export const formatCode = (text: string): string => `\`${excerpt(text.replace(' 2>&1', ''))}\``;

/** Joins items as "a, b and c", or as "a, b, c and 2 more". */
export function formatList(items: string[]): string {
  const all = [...new Set(items)];
  const named = all.length > 3 ? [...all.slice(0, 3), `${all.length - 3} more`] : all;
  return new Intl.ListFormat('en-GB').format(named);
}

/** In a very long prompt, the middle is a pasted log or document rather than the user's own words. */
const keepEnds = (text: string) =>
  text.length > 60_000 ? `${text.slice(0, 30_000)}\n${text.slice(-30_000)}` : text;

export const splitSentences = (text: string): string[] =>
  keepEnds(text)
    .replaceAll('’', "'")
    .split(/(?<=[.!?]) |\n/)
    .map((sentence) => sentence.trim())
    .filter(Boolean);

export const isPrompt = ({ source, subagent }: SegmentStep): boolean =>
  source === 'user' && !subagent;

const negation = /\b(?:no|not|never|without|skip|stop|avoid|needless|unnecessary)\b|n't\b/gi;

/** Whether a clause asks for the work. Two negations cancel out, as in "never push without a full run". */
function isRequestedIn(clause: string, work: RegExp): boolean {
  const at = clause.search(work);
  if (at < 0) return false;
  const before = clause.slice(Math.max(0, at - 80), at).replace(/(?:n't|not) forget/i, '');
  const isWaived = /\b(?:not|n't) (?:needed|necessary|required)|\bunnecessary/i;
  return (before.match(negation)?.length ?? 0) % 2 === 0 && !isWaived.test(clause.slice(at));
}

/** Whether the user or the harness's instructions had asked for this work before `step`. */
export function wasAskedFor({ context, steps }: SegmentContent, step: number, work: RegExp) {
  return [...context, ...steps.slice(0, step)].some(
    ({ source, message }) =>
      source !== 'agent' &&
      work.test(keepEnds(message)) &&
      splitSentences(message)
        .flatMap((sentence) => sentence.split(/;|, (?:but|just|and) /))
        .some((clause) => isRequestedIn(clause, work)),
  );
}
