import { basename } from 'node:path';
import { degrees } from '../dataset/schemas/judging.js';
import { treatments } from '../dataset/vocabulary.js';
import { rulesCaveat } from '../judge/by-rules.js';
import { InputError } from '../platform/errors.js';
import { toCsv } from '../platform/table.js';
import { answerIn, filled, folded, refuse, refuseEmpty, wordIn } from '../scoring/table-cells.js';
import { readRows } from '../scoring/table-rows.js';
import { aliases, onlyOnce, satisfactionIn, stepsIn } from './rating.js';
import type { Keyed, Response, Responses } from './responses.js';

const origin = ['judge', 'dataset_hash', 'sample_seed'] as const;
const columns = [
  ...(['record', 'rater', 'pair', 'treatment', 'excess', 'degree', 'satisfaction'] as const),
  ...(['accept', 'unnecessary', 'kind', 'agent', 'scripted'] as const),
  ...origin,
];
type Column = (typeof columns)[number];
type Cells = Partial<Record<Column, string>>;

const shape = {
  columns,
  known: ['record', 'rater'],
  required: ['pair', 'treatment', 'excess', 'satisfaction', 'accept'],
  aliases: { ...aliases, task: 'pair' },
  hint: 'A ratings table has the columns record, rater, pair, treatment, excess, degree, satisfaction and accept.',
} as const;

const nameIn = (cells: Cells, column: Column) => folded(cells[column] ?? refuseEmpty(column));

function keyedOf(cells: Cells): Keyed {
  const excess = answerIn('excess', cells.excess) ?? refuseEmpty('excess');
  const degree = wordIn('degree', cells.degree, degrees);
  if (degree && excess === (degree === 'none'))
    refuse(
      `excess is ${excess ? 'yes' : 'no'}, but its degree is ${degree}`,
      'Correct one of them.',
    );
  return {
    id: nameIn(cells, 'record'),
    pair: nameIn(cells, 'pair'),
    treatment: wordIn('treatment', cells.treatment, treatments) ?? refuseEmpty('treatment'),
    excess,
    degree: excess ? degree : 'none',
    agent: filled(cells.agent),
    scripted: answerIn('scripted', cells.scripted),
  };
}

/** A table that needs no dataset: a row for each rating, with no answers where it is missing. */
export function parseRatingsTable(file: string, bytes: Buffer): Responses {
  const said = new Map<string, { value: string; line: number }>();
  function agree(what: string, value: string, line: number): void {
    const earlier = said.get(what) ?? { value, line };
    said.set(what, earlier);
    if (folded(earlier.value) === folded(value)) return;
    const message = `${what} is ${value} here, but ${earlier.value} on line ${earlier.line}`;
    refuse(message, 'Correct one of them.');
  }
  const once = onlyOnce();
  const responses = readRows(file, bytes, shape, ({ line, cells }, names): Response => {
    const record = keyedOf(cells);
    agree(`the treatment of ${record.pair}`, record.treatment, line);
    for (const field of ['pair', 'excess', 'degree'] as const)
      agree(`the ${field} of ${record.id}`, `${record[field] ?? 'empty'}`, line);
    for (const column of origin) {
      const value = filled(cells[column]);
      if (value !== undefined) agree(column, value, line);
    }
    const rater = nameIn(cells, 'rater');
    const kind = wordIn('kind', cells.kind, ['person', 'model']) ?? 'person';
    const answers = {
      satisfaction: satisfactionIn(cells.satisfaction),
      accept: answerIn('accept', cells.accept) ?? null,
      unnecessary: names.includes('unnecessary') ? stepsIn(cells.unnecessary) : null,
    };
    once(`the rating of ${record.id} by the ${kind} ${rater}`, line, answers);
    return { record, rater, kind, ...answers };
  });
  if (!responses.length)
    throw new InputError({ file, message: 'it has no rows', hint: shape.hint });
  const [judge, hash = null, seed = ''] = origin.map((column) => said.get(column)?.value);
  return {
    study: basename(file),
    runs: [basename(file)],
    dataset: { name: null, hash },
    judge: judge ?? 'unknown',
    note: judge === 'rules' ? rulesCaveat : 'The table does not say how its judge was calibrated.',
    sample_seed: /^\d+$/.test(seed) ? Number(seed) : null,
    shortfalls: [],
    responses,
  };
}

/** A table that gives the same figures. It holds the key, so it is not for raters. */
export function formatRatingsTable({ responses, judge, dataset, sample_seed }: Responses): string {
  const isMarked = responses.some(({ unnecessary }) => unnecessary);
  const names = columns.filter((name) => isMarked || name !== 'unnecessary');
  const rows = responses.map(({ record, unnecessary, ...answers }) => {
    const cells = {
      ...record,
      ...answers,
      record: record.id,
      unnecessary: unnecessary?.join(' '),
      judge,
      dataset_hash: dataset.hash,
      sample_seed,
    };
    return names
      .map((name) => cells[name])
      .map((cell) => (typeof cell === 'boolean' ? Number(cell) : cell));
  });
  return toCsv([names, ...rows]);
}
