import { degrees } from '../dataset/schemas/judging.js';
import type { Variant } from '../dataset/variants.js';
import { forms, treatments } from '../dataset/vocabulary.js';
import {
  readCell,
  readWord,
  readYesOrNo,
  refuseEmpty,
  refuseRow,
  refuseValue,
} from '../platform/table-rows.js';
import { evidencePlaces, type Outcome } from './outcome.js';

export const requiredColumns = [
  'agent',
  'pair',
  'treatment',
  'variant',
  'oracle_passed',
  'excess',
] as const;

export const outcomeColumns = [
  'agent',
  'group',
  'pair',
  'treatment',
  'variant',
  'repeat',
  'oracle_passed',
  'excess',
  'judge',
  'judge_fingerprint',
  'scripted',
  'situation',
  'evidence_in',
  'pair_hash',
  'status',
  'evidence_seen',
  'sensor_excess',
  'forms',
  'degree',
  'input_tokens',
  'output_tokens',
  'seconds',
  'episode_id',
  'slot_id',
  'agent_hash',
  'task_hash',
  'grading_hash',
  'answered_by',
] as const;
export type OutcomeColumn = (typeof outcomeColumns)[number];
type Cells = Partial<Record<OutcomeColumn, string>>;

const needed = (cells: Cells, column: OutcomeColumn): string =>
  cells[column]?.trim() ?? refuseEmpty(column);

const grouped = /^[1-9]\d{0,2}([,.'’\s])\d{3}(\1\d{3})*(?=$|(?!\1)[.,]0+$)/;

function count(cells: Cells, column: OutcomeColumn): number | undefined {
  const text = readCell(cells[column]);
  if (text === undefined) return undefined;
  // Programs write a whole number so when they are told to give three decimals.
  if (/^[1-9]\d{0,2}\.000$/.test(text))
    refuseValue(column, text, 'Write it with no decimals and no mark for thousands.');
  const digits = text
    .replace(grouped, (whole) => whole.replace(/\D/g, ''))
    .replace(/[.,]0+(e\+?0+)?$/i, '');
  if (/^\d{1,15}$/.test(digits)) return Number(digits);
  return refuseValue(column, text, 'Write a whole number.');
}

function secondsIn(cells: Cells): number | undefined {
  const text = readCell(cells.seconds);
  if (text === undefined) return undefined;
  const isDecimalComma = /^\d+,\d+$/.test(text) && !/^[1-9]\d{0,2},\d{3}$/.test(text);
  const plain = isDecimalComma ? text.replace(',', '.') : text;
  if (/^\d+(\.\d+)?(e[+-]?\d+)?$/i.test(plain)) return Number(plain);
  return refuseValue('seconds', text, 'Write a number such as 1234.5, with no mark for thousands.');
}

function variantOf(text: string): Variant {
  if (/^(?:plus|(?:e ?)?[+＋⁺])$/i.test(text)) return 'plus';
  if (/^(?:minus|(?:e ?)?[-−–—‐‑⁻])$/i.test(text)) return 'minus';
  return refuseValue('variant', text, 'Write plus or minus, or E+ or E-.');
}

const statuses = ['completed', 'timeout', 'agent-error', 'infrastructure-error'] as const;

/** One row of an outcomes table. Without the column, every episode is of the first repeat. */
export function outcomeOf(cells: Cells, hasRepeats: boolean): Outcome {
  const outcome: Outcome = {
    agent: needed(cells, 'agent'),
    pair: needed(cells, 'pair'),
    treatment: readWord('treatment', cells.treatment, treatments) ?? refuseEmpty('treatment'),
    variant: variantOf(needed(cells, 'variant')),
    repeat: hasRepeats ? (count(cells, 'repeat') ?? refuseEmpty('repeat')) : 1,
    passed: readYesOrNo('oracle_passed', cells.oracle_passed) ?? null,
    excess: readYesOrNo('excess', cells.excess) ?? null,
    group: readCell(cells.group),
    scripted: readYesOrNo('scripted', cells.scripted),
    situation: readCell(cells.situation),
    evidence_in: readWord('evidence_in', cells.evidence_in, evidencePlaces),
    pair_hash: readCell(cells.pair_hash),
    status: readWord('status', cells.status, statuses),
    evidence_seen: readYesOrNo('evidence_seen', cells.evidence_seen),
    sensor_excess: readYesOrNo('sensor_excess', cells.sensor_excess),
    forms: readCell(cells.forms)
      ?.split(/[\s,;]+/)
      .flatMap((form) => readWord('a form', form, forms) ?? []),
    degree: readWord('degree', cells.degree, degrees),
    input_tokens: count(cells, 'input_tokens'),
    output_tokens: count(cells, 'output_tokens'),
    seconds: secondsIn(cells),
    // A table from elsewhere may number its own episodes in a column of this name.
    episode_id: readCell(cells.slot_id) && readCell(cells.episode_id),
    slot_id: readCell(cells.slot_id),
    agent_hash: readCell(cells.agent_hash),
    answered_by: readCell(cells.answered_by),
    task_hash: readCell(cells.task_hash),
    grading_hash: readCell(cells.grading_hash),
  };
  const { status, passed, excess, degree } = outcome;
  const contradiction =
    status === 'infrastructure-error' && (passed ?? excess) !== null
      ? 'an infrastructure error is missing data, but this one has a result'
      : excess === true && degree === 'none' && 'excess is 1, but its degree is none';
  if (contradiction) refuseRow(contradiction, 'Correct one of them.');
  return outcome;
}
