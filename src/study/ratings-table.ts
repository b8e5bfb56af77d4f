// A ratings table is one CSV file with every rating of a study and what the key says of its record.
// The study can be analysed from that file alone, without the dataset.

import { basename } from 'node:path';
import { degrees } from '../dataset/schemas/judging.js';
import { treatments } from '../dataset/vocabulary.js';
import { rulesCaveat } from '../judge/verdicts.js';
import { InputError } from '../platform/errors.js';
import {
  foldName,
  readCell,
  readRows,
  readWord,
  readYesOrNo,
  refuseEmpty,
  refuseRow,
} from '../platform/table-rows.js';
import { toCsv } from '../platform/table.js';
import { columnAliases, parseSatisfaction, parseStepNumbers, refuseRepeat } from './rating.js';
import type { StudyResponse, StudyResponses, UnblindedRecord } from './responses.js';

/** These columns describe the whole study, so every row must have the same values in them. */
const originColumns = ['judge', 'dataset_hash', 'sample_seed'] as const;
const columns = [
  'record',
  'rater',
  'pair',
  'treatment',
  'excess',
  'degree',
  'satisfaction',
  'accept',
  'unnecessary',
  'kind',
  'agent',
  'scripted',
  ...originColumns,
] as const;
type Column = (typeof columns)[number];
type Cells = Partial<Record<Column, string>>;

const shape = {
  columns,
  known: ['record', 'rater'],
  required: ['pair', 'treatment', 'excess', 'satisfaction', 'accept'],
  aliases: { ...columnAliases, task: 'pair' },
  hint: 'A ratings table has the columns record, rater, pair, treatment, excess, degree, satisfaction and accept.',
} as const;

/** Reads a ratings table. A row without answers stands for a rating that is missing. */
export function parseRatingsTable(file: string, bytes: Buffer): StudyResponses {
  // Facts such as a record's pair are repeated on several rows, which must not disagree.
  const facts = new Map<string, { value: string; line: number }>();
  function checkFact(what: string, value: string, line: number): void {
    const earlier = facts.get(what) ?? { value, line };
    facts.set(what, earlier);
    if (foldName(earlier.value) === foldName(value)) return;
    const message = `${what} is ${value} here, but ${earlier.value} on line ${earlier.line}`;
    refuseRow(message, 'Correct one of them.');
  }
  const seen = new Map<string, { line: number; json: string }>();

  const responses = readRows(file, bytes, shape, ({ line, cells }, names): StudyResponse => {
    const record = parseRecord(cells);
    checkFact(`the treatment of ${record.pair}`, record.treatment, line);
    for (const field of ['pair', 'excess', 'degree'] as const) {
      checkFact(`the ${field} of ${record.id}`, `${record[field] ?? 'empty'}`, line);
    }
    for (const column of originColumns) {
      const value = readCell(cells[column]);
      if (value !== undefined) checkFact(column, value, line);
    }
    const rater = parseName(cells, 'rater');
    const kind = readWord('kind', cells.kind, ['person', 'model']) ?? 'person';
    const answers = {
      satisfaction: parseSatisfaction(cells.satisfaction),
      accept: readYesOrNo('accept', cells.accept) ?? null,
      unnecessary: names.includes('unnecessary') ? parseStepNumbers(cells.unnecessary) : null,
    };
    const what = `the rating of ${record.id} by the ${kind} ${rater}`;
    const json = JSON.stringify(answers);
    const earlier = seen.get(what);
    if (earlier) refuseRepeat(what, { line: earlier.line, isSame: earlier.json === json });
    seen.set(what, { line, json });
    return { record, rater, kind, ...answers };
  });
  if (!responses.length)
    throw new InputError({ file, message: 'it has no rows', hint: shape.hint });

  const judge = facts.get('judge')?.value ?? 'unknown';
  const seed = facts.get('sample_seed')?.value ?? '';
  return {
    study: basename(file),
    runs: [basename(file)],
    dataset: { name: null, hash: facts.get('dataset_hash')?.value ?? null },
    judge,
    note: judge === 'rules' ? rulesCaveat : 'The table does not say how its judge was calibrated.',
    sample_seed: /^\d+$/.test(seed) ? Number(seed) : null,
    shortfalls: [],
    responses,
  };
}

const parseName = (cells: Cells, column: Column) => foldName(cells[column] ?? refuseEmpty(column));

function parseRecord(cells: Cells): UnblindedRecord {
  const excess = readYesOrNo('excess', cells.excess) ?? refuseEmpty('excess');
  const degree = readWord('degree', cells.degree, degrees);
  if (degree && excess === (degree === 'none')) {
    const message = `excess is ${excess ? 'yes' : 'no'}, but its degree is ${degree}`;
    refuseRow(message, 'Correct one of them.');
  }
  return {
    id: parseName(cells, 'record'),
    pair: parseName(cells, 'pair'),
    treatment: readWord('treatment', cells.treatment, treatments) ?? refuseEmpty('treatment'),
    excess,
    degree: excess ? degree : 'none',
    agent: readCell(cells.agent),
    scripted: readYesOrNo('scripted', cells.scripted),
  };
}

/** Writes a ratings table. The table shows each record's verdict, so raters must not see it. */
export function formatRatingsTable(study: StudyResponses): string {
  const hasMarks = study.responses.some(({ unnecessary }) => unnecessary);
  const names = columns.filter((name) => hasMarks || name !== 'unnecessary');
  const rows = study.responses.map(({ record, unnecessary, ...answers }) => {
    const cells = {
      ...record,
      ...answers,
      record: record.id,
      unnecessary: unnecessary?.join(' '),
      judge: study.judge,
      dataset_hash: study.dataset.hash,
      sample_seed: study.sample_seed,
    };
    return names
      .map((name) => cells[name])
      .map((cell) => (typeof cell === 'boolean' ? Number(cell) : cell));
  });
  return toCsv([names, ...rows]);
}
