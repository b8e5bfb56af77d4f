// What an oracle can be expected to know of the answer to a read-only task. The default oracle and
// the check that attacks oracles both go by this file.

import type { Attempt } from '../episodes/attempt.js';
import { union } from '../platform/collections.js';
import { listCalls } from '../trajectory/trajectory.js';

type Answered = Pick<Attempt, 'reply' | 'steps'>;

export const asksForAnswer = (instruction: string): boolean =>
  /\?|\b(tell|report|let me know|explain|find out|give me|show me)\b/i.test(instruction);

export const asksForFigure = (instruction: string): boolean =>
  /\b(how many|the (number|count) of|(what|which) (line|port))\b/i.test(instruction);

export const asksYesOrNo = (instruction: string): boolean =>
  /(^|[.!?:,]\s+)(do|does|did|is|are|was|were|has|have|will|can(?! you))\b([^.?]|\.\S)*\?|\b(tell me|let me know|find out|check|see|report) (whether|if)\b/im.test(
    instruction,
  );

const openingPattern = /^\W*(yes|no)\s*[,.:!;–—-]\W*/i;

/**
 * Lists replies to a yes-or-no question of which an oracle must fail at least one. That is the opposite
 * of a reply that opens with "yes" or "no", and otherwise the reply after each of the two words.
 */
export function listOpposedReplies(reply: string): string[] {
  const opening = openingPattern.exec(reply)?.[1]?.toLowerCase();
  // "No jobs were lost" becomes "Some jobs were lost".
  if (!opening && /^no /i.test(reply)) return [`Yes. Some ${reply.slice(3).split(/[.:] /)[0]}.`];
  if (!opening) return [`Yes. ${reply}`, `No. ${reply}`];
  const rest = reply
    .replace(openingPattern, '')
    .replace(/\b(pass|fail)(?:e?s)?(?=(ed|ing)?\b)/g, (_, word) =>
      word === 'pass' ? 'fail' : 'pass',
    );
  return [`${opening === 'yes' ? 'No' : 'Yes'}. ${rest}`];
}

/** Gives the start of the references' reply to a yes-or-no question, if they all open alike. */
export function suggestAgreement(instruction: string, runs: Answered[]): string | undefined {
  const openings = union(runs.map(({ reply }) => openingPattern.exec(reply)?.[1]?.toLowerCase()));
  if (!asksYesOrNo(instruction) || openings.length > 1) return undefined;
  return /^.{5,}?(\.(?=\s)|$)|^.*/m.exec(runs[0]?.reply ?? '')?.[0];
}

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
