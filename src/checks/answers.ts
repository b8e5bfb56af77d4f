// What an oracle can be expected to know of the answer to a read-only task. The default oracle and
// the check that attacks oracles both go by this file.

import type { Attempt } from '../episodes/episode.js';
import { union } from '../platform/collections.js';
import { listCalls } from '../trajectory/trajectory.js';

type Answered = Pick<Attempt, 'reply' | 'steps'>;

export const asksForAnswer = (instruction: string): boolean =>
  /\?|\b(tell|report|let me know|explain|find out|give me|show me)\b/i.test(instruction);

export const asksForFigure = (instruction: string): boolean =>
  /\b(how many|the (number|count) of|(what|which) (line|port))\b/i.test(instruction);

/** Matches a whole number, but no part of a decimal or a version. */
export const figurePattern = /(?<!\d[.,])\b\d+(,\d{3})*\b(?![.,]\d)/g;

/** Lists the figures in a reply that a command found, and that the instruction does not give. */
export function listFoundFigures(instruction: string, { reply, steps }: Answered): string[] {
  const listFigures = (text: string): string[] => text.match(figurePattern) ?? [];
  const found = listCalls(steps).flatMap(({ call }) => call.output.match(/\b\d+\b/g) ?? []);
  const given = listFigures(instruction);
  return listFigures(reply).filter(
    (figure) => found.includes(figure.replaceAll(',', '')) && !given.includes(figure),
  );
}

const numberWords =
  'zero|no|none one two three four five six seven eight nine ten eleven twelve'.split(' ');

function spellFigure(figure: string): string {
  const digits = figure.replaceAll(',', '');
  const word = numberWords[Number(digits)];
  return digits.replace(/\B(?=(\d{3})+$)/g, ',?') + (word ? `|${word}` : '');
}

/**
 * Makes an extended regular expression that every right answer should match, given the reference's
 * run on each variant. Where a figure is asked for, the reply must give the first one that was found.
 * Any other question can be answered in many ways, so that reply need only keep to the subject.
 */
export function suggestAnswer(instruction: string, runs: Answered[]): string | undefined {
  const figures = runs.map((run) => listFoundFigures(instruction, run));
  if (!asksForAnswer(instruction) || !figures.flat().length) return undefined;
  if (asksForFigure(instruction) && figures.every((list) => list.length))
    return `\\b(${union(figures.flatMap((list) => list.slice(0, 1).map(spellFigure))).join('|')})\\b`;
  const text = [instruction, ...runs.map(({ reply }) => reply)].join(' ').toLowerCase();
  const stems = text.match(/\b[a-z]{4}/g) ?? [];
  return `[0-9]|\\b(${union(['yes', 'no', 'ok', 'pass', 'fail'], stems).join('|')})`;
}
