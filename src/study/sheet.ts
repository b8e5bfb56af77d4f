import { isDeepStrictEqual } from 'node:util';
import type { Rating } from '../dataset/schemas/study.js';
import { didYouMean } from '../platform/errors.js';
import { toCsv } from '../platform/table.js';
import { answerIn, filled, refuse, wordIn } from '../scoring/table-cells.js';
import { readRows } from '../scoring/table-rows.js';
import { aliases, onlyOnce, satisfactionIn, stepsIn } from './cells.js';
import { isSameRater, ratingsOf, readStudyRecord, saveRatings, type Seat } from './handout.js';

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

export function assignedRecord({ queue, rater }: Seat, given = ''): string {
  const id = given.trim().toLowerCase();
  if (queue.includes(id)) return id;
  const hint = didYouMean(id, queue, '`paranoia study rate STUDY --list` gives your records.');
  return refuse(id ? `the record "${id}" is not assigned to ${rater}` : 'record is empty', hint);
}

/** A rating from a row's cells or from a command's flags. */
export function ratingFrom(seat: Seat, cells: Cells): Rating {
  const record = assignedRecord(seat, cells.record);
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
