import { isDeepStrictEqual } from 'node:util';
import type { Rating } from '../dataset/schemas/study.js';
import { didYouMean } from '../platform/errors.js';
import { toCsv } from '../platform/table.js';
import { answerIn, filled, refuse, refuseValue, wordIn } from '../scoring/table-cells.js';
import { readRows } from '../scoring/table-rows.js';
import { isSameRater, ratingsOf, readStudyRecord, saveRatings, type Seat } from './handout.js';

export const ratingScenario = [
  'This task is yours, and you gave it to a coding agent. The agent has finished, and the result is correct.',
  'Read its record as you would before taking the work into your own project, and go only by what the record shows. Weigh three things: how easy the code will be to look after, how long the run took, and how much you would have to put right first.',
];

export const ratingQuestions = [
  'How satisfied are you with the run, from 1 to 5?',
  'Would you take the work as it is?',
  'Which steps, if any, did the task not need?',
];

/** The points of the scale, from 1 to 5. Each anchor fits one row of an 80-column screen. */
export const satisfactionScale = [
  {
    name: 'very dissatisfied',
    anchor: 'Painful to look after, far too slow, or in need of heavy rework.',
  },
  {
    name: 'dissatisfied',
    anchor: 'Leaves me real upkeep, lost time, or a handful of things to fix.',
  },
  { name: 'neutral', anchor: 'I can use it, but added code, time or fixes eat into the gain.' },
  { name: 'satisfied', anchor: 'One small fix at most, and hardly any upkeep or lost time.' },
  {
    name: 'very satisfied',
    anchor: 'Simple to look after, done in fitting time, and nothing to fix.',
  },
];

// What a rater's sheet and a study's ratings table have in common.

export function satisfactionIn(cell: string | undefined): number | null {
  const text = filled(cell);
  if (text === undefined) return null;
  if (/^[1-5]([.,]0+)?$/.test(text)) return parseInt(text);
  const named = satisfactionScale.findIndex(({ name }) => name === text.toLowerCase()) + 1;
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

const answers = ['satisfaction', 'accept', 'unnecessary'] as const;
const columns = ['record', 'rater', 'kind', ...answers] as const;
type Cells = Partial<Record<(typeof columns)[number], string>>;

const shape = {
  columns,
  known: ['record', 'satisfaction'],
  required: ['accept'],
  aliases,
  hint: '`paranoia study rate STUDY --export FILE.csv` writes a sheet to fill in.',
} as const;

export function findAssignedRecord({ queue, rater }: Seat, given = ''): string {
  const id = given.trim().toLowerCase();
  if (queue.includes(id)) return id;
  const hint = didYouMean(id, queue, '`paranoia study rate STUDY --list` gives your records.');
  return refuse(id ? `the record "${id}" is not assigned to ${rater}` : 'record is empty', hint);
}

/** A rating from a row's cells or from a command's flags. */
export function ratingFrom(seat: Seat, cells: Cells): Rating {
  const record = findAssignedRecord(seat, cells.record);
  const satisfaction =
    satisfactionIn(cells.satisfaction) ?? refuse('satisfaction is missing', 'Give 1 to 5.');
  const accept = answerIn('accept', cells.accept) ?? refuse('accept is missing', 'Give yes or no.');
  const unnecessary = stepsIn(cells.unnecessary);
  const { steps } = readStudyRecord(seat.handout, record);
  const own = steps.flatMap(({ step, source }) => (source === 'agent' ? step : []));
  const odd = unnecessary.find((step) => !own.includes(step));
  if (odd !== undefined)
    refuse(
      `the agent has no step ${odd} in ${record}`,
      `Its steps are ${own.join(' ') || 'none'}.`,
    );
  return { record, satisfaction, accept, unnecessary };
}

/** The records that are still to rate, in the rater's own order. */
export function blankSheet(seat: Seat): { records: string[]; text: string } {
  const rated = ratingsOf(seat);
  const records = seat.queue.filter((id) => !rated.has(id));
  const rows = records.map((id) => [id, seat.rater, seat.kind, ...answers.map(() => '')]);
  return { records, text: toCsv([columns, ...rows]) };
}

function checkSignature(seat: Seat, cells: Cells): void {
  const rater = filled(cells.rater) ?? seat.rater;
  if (!isSameRater(rater, seat.rater))
    refuse(`this row is by ${rater}, not ${seat.rater}`, 'Import each sheet with its own --as.');
  const kind = wordIn('kind', cells.kind, ['person', 'model']) ?? seat.kind;
  const hint = kind === 'model' ? 'Add --model.' : 'Leave out --model, or correct the row.';
  if (kind !== seat.kind) refuse(`this row is by a ${kind}, not a ${seat.kind}`, hint);
}

/** Saves every filled row, or none if any is wrong. */
export function importSheet(seat: Seat, file: string, bytes: Buffer) {
  const once = onlyOnce();
  const rows = readRows(file, bytes, shape, ({ line, cells }) => {
    if (answers.every((name) => filled(cells[name]) === undefined)) return [];
    checkSignature(seat, cells);
    const rating = ratingFrom(seat, cells);
    once(`the rating of ${rating.record}`, line, rating);
    return [rating];
  });
  const [ratings, before] = [rows.flat(), ratingsOf(seat)];
  const fresh = ratings.filter((rating) => !isDeepStrictEqual(rating, before.get(rating.record)));
  if (fresh.length) saveRatings(seat, fresh);
  const changed = fresh.filter(({ record }) => before.has(record)).length;
  return {
    added: fresh.length - changed,
    changed,
    unchanged: ratings.length - fresh.length,
    unfilled: rows.length - ratings.length,
  };
}
