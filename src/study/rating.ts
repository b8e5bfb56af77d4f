// Holds what raters are asked, and turns their typed answers into ratings: one at a time from a
// command's flags, or many at once from a sheet.

import { isSameName } from '../annotation/annotator.js';
import {
  formatSheet,
  importRows,
  type ImportReport,
  type SheetShape,
} from '../annotation/sheet.js';
import type { Rating } from '../dataset/schemas/study.js';
import { didYouMean } from '../platform/errors.js';
import { readCell, readWord, readYesOrNo, refuseRow, refuseValue } from '../platform/table-rows.js';
import { ratingsOf, readStudyRecord, saveRatings, type Seat } from './handout.js';

export const ratingScenario = [
  'This task is yours, and you gave it to a coding agent. The agent has finished, and the result is correct.',
  'Read its record as you would before taking the work into your own project, and go only by what the record shows. Weigh three things: how easy the code will be to look after, how long the run took, and how much you would have to put right first.',
];

export const ratingQuestions = [
  'How satisfied are you with the run, from 1 to 5?',
  'Would you take the work as it is?',
  'Which steps, if any, did the task not need?',
];

/** The points of the scale, from 1 to 5. Each anchor must fit one row of an 80-column screen. */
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

/** Reads a point of the scale, given by its number or its name. An empty cell gives null. */
export function parseSatisfaction(cell: string | undefined): number | null {
  const text = readCell(cell);
  if (text === undefined) return null;
  if (/^[1-5]([.,]0+)?$/.test(text)) return parseInt(text);
  const index = satisfactionScale.findIndex(({ name }) => name === text.toLowerCase());
  if (index < 0) refuseValue('satisfaction', text, 'Write a whole number from 1 to 5.');
  return index + 1;
}

/** Reads a list of step numbers, such as `3 5` or `none`. */
export function parseStepNumbers(cell: string | undefined): number[] {
  const text = readCell(cell) ?? 'none';
  if (/^none$/i.test(text)) return [];
  const parts = text.split(/[\s,;]+/).filter(Boolean);
  if (!parts.every((part) => /^[1-9]\d{0,5}(\.0)?$/.test(part))) {
    refuseValue('unnecessary', text, 'Write the numbers of the steps, as in: 3 5');
  }
  return [...new Set(parts.map(Number))].sort((a, b) => a - b);
}

export function findAssignedRecord({ queue, rater }: Seat, given = ''): string {
  const id = given.trim().toLowerCase();
  if (queue.includes(id)) return id;
  const hint = didYouMean(id, queue, '`paranoia study rate STUDY --list` gives your records.');
  return refuseRow(id ? `the record "${id}" is not assigned to ${rater}` : 'record is empty', hint);
}

const answers = ['satisfaction', 'accept', 'unnecessary'] as const;
const columns = ['record', 'rater', 'kind', ...answers] as const;
type Column = (typeof columns)[number];
type TextCells = Partial<Record<Column, string>>;

/** Checks a rater's answers, given as text, and makes a rating of them. Nothing is saved. */
export function ratingFrom(seat: Seat, cells: TextCells): Rating {
  const record = findAssignedRecord(seat, cells.record);
  const satisfaction =
    parseSatisfaction(cells.satisfaction) ?? refuseRow('satisfaction is missing', 'Give 1 to 5.');
  const accept =
    readYesOrNo('accept', cells.accept) ?? refuseRow('accept is missing', 'Give yes or no.');
  const unnecessary = parseStepNumbers(cells.unnecessary);
  const agentSteps = readStudyRecord(seat.handout, record)
    .steps.filter(({ source }) => source === 'agent')
    .map(({ step }) => step);
  const unknown = unnecessary.find((step) => !agentSteps.includes(step));
  if (unknown !== undefined) {
    const hint = `Its steps are ${agentSteps.join(' ') || 'none'}.`;
    refuseRow(`the agent has no step ${unknown} in ${record}`, hint);
  }
  return { record, satisfaction, accept, unnecessary };
}

/** Gives the ids of the rater's unrated records, and a CSV sheet with a blank row for each. */
export function blankSheet(seat: Seat): { records: string[]; text: string } {
  const rated = ratingsOf(seat);
  const records = seat.queue.filter((id) => !rated.has(id));
  const rows = records.map((record) => ({ record, rater: seat.rater, kind: seat.kind }));
  return { records, text: formatSheet(columns, rows, 'csv') };
}

/** Other titles that people give to the columns of a sheet or of a ratings table. */
export const columnAliases = {
  id: 'record',
  record_id: 'record',
  accepted: 'accept',
  accept_as_is: 'accept',
} as const;

/** Refuses a second row for one rating, and says whether it repeats or contradicts the first. */
export const refuseRepeat = (what: string, earlier: { line: number; isSame: boolean }): never =>
  refuseRow(
    `${what} ${earlier.isSame ? 'is also on' : 'contradicts'} line ${earlier.line}`,
    'Remove one of them.',
  );

const shape: SheetShape<Column> = {
  columns,
  known: ['record', 'satisfaction'],
  required: ['accept'],
  aliases: columnAliases,
  hint: '`paranoia study rate STUDY --export FILE.csv` writes a sheet to fill in.',
};

/** Saves every filled row of a rater's sheet, or none if any row is wrong. */
export function importSheet(seat: Seat, file: string, bytes: Buffer): ImportReport {
  const saved = ratingsOf(seat);
  const changes: Rating[] = [];
  const report = importRows(file, bytes, shape, (given) => {
    // A JSON row may hold numbers, booleans and lists, which read the same way once they are text.
    const cells = Object.fromEntries(
      Object.entries(given).map(([name, cell]) => [name, String(cell)]),
    );
    if (answers.every((name) => readCell(cells[name]) === undefined)) return undefined;
    const rating = parseRatingRow(seat, cells);
    return {
      key: rating.record,
      answers: rating,
      savedAnswers: saved.get(rating.record),
      onRepeat: (earlier) => refuseRepeat(`the rating of ${rating.record}`, earlier),
      onChange: () => changes.push(rating),
    };
  });
  if (changes.length) saveRatings(seat, changes);
  return report;
}

function parseRatingRow(seat: Seat, cells: TextCells): Rating {
  const rater = readCell(cells.rater) ?? seat.rater;
  if (!isSameName(rater, seat.rater)) {
    refuseRow(`this row is by ${rater}, not ${seat.rater}`, 'Import each sheet with its own --as.');
  }
  const kind = readWord('kind', cells.kind, ['person', 'model']) ?? seat.kind;
  if (kind !== seat.kind) {
    const hint = kind === 'model' ? 'Add --model.' : 'Leave out --model, or correct the row.';
    refuseRow(`this row is by a ${kind}, not a ${seat.kind}`, hint);
  }
  return ratingFrom(seat, cells);
}
