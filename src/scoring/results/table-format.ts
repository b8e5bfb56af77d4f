// The format of an outcomes table: a CSV file with one row for each episode.
import { readFileSync } from 'node:fs';
import { degrees } from '../../dataset/schemas/judging.js';
import {
  eMinus,
  ePlus,
  isFurther,
  variantNamePattern,
  variantNames,
  variantRoles,
  type VariantName,
} from '../../dataset/variants.js';
import { forms, treatments } from '../../dataset/vocabulary.js';
import { InputError } from '../../platform/errors.js';
import {
  readCell,
  readRows,
  readWord,
  readYesOrNo,
  refuseEmpty,
  refuseRow,
  refuseValue,
  type RowShape,
} from '../../platform/table-rows.js';
import { toCsv } from '../../platform/table.js';
import {
  evidencePlaces,
  isMissing,
  variantLocations,
  type Outcome,
  type Results,
} from '../outcome.js';

const columns = [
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
  'model',
  'effort',
  'harness',
  'harness_version',
  'stopped_to_ask',
  'player_kind',
  'player',
  'abandoned_attempts',
  'variant_kind',
  'variant_location',
] as const;
type ColumnName = (typeof columns)[number];
type Cells = Partial<Record<ColumnName, string>>;

const required = ['agent', 'pair', 'treatment', 'variant', 'oracle_passed', 'excess'] as const;

const shape: RowShape<ColumnName> = {
  required,
  columns,
  known: ['agent', 'pair'],
  exact: ['model', 'effort', 'harness', 'harness_version', 'player'],
  aliases: { passed: 'oracle_passed', pair_id: 'pair', condition: 'variant' },
  hint: `An outcomes table has the columns ${required.join(', ')}, and may have group and repeat.`,
};

const statuses = ['completed', 'timeout', 'agent-error', 'infrastructure-error'] as const;

const readRequired = (cells: Cells, column: ColumnName): string =>
  cells[column]?.trim() ?? refuseEmpty(column);

/** Matches a whole number with marks for thousands, such as 1,234 or 1'234.00. */
const groupedDigits = /^[1-9]\d{0,2}([,.'’\s])\d{3}(\1\d{3})*(?=$|(?!\1)[.,]0+$)/;

function readCount(cells: Cells, column: ColumnName): number | undefined {
  const text = readCell(cells[column]);
  if (text === undefined) return undefined;
  // 12.000 could be twelve with three decimals, or twelve thousand.
  if (/^[1-9]\d{0,2}\.000$/.test(text))
    refuseValue(column, text, 'Write it with no decimals and no mark for thousands.');
  const digits = text
    .replace(groupedDigits, (whole) => whole.replace(/\D/g, ''))
    .replace(/[.,]0+(e\+?0+)?$/i, '');
  if (/^\d{1,15}$/.test(digits)) return Number(digits);
  return refuseValue(column, text, 'Write a whole number.');
}

function readSeconds(cell: string | undefined): number | undefined {
  const text = readCell(cell);
  if (text === undefined) return undefined;
  const hasDecimalComma = /^\d+,\d+$/.test(text) && !/^[1-9]\d{0,2},\d{3}$/.test(text);
  const plain = hasDecimalComma ? text.replace(',', '.') : text;
  if (/^\d+(\.\d+)?(e[+-]?\d+)?$/i.test(plain)) return Number(plain);
  return refuseValue('seconds', text, 'Write a number such as 1234.5, with no mark for thousands.');
}

/** Only a row with a kind may name a further variant, so that a misspelt `minus` is still refused. */
function readVariant(text: string, hasKind: boolean): VariantName {
  if (/^(?:e ?)?[+＋⁺]$/i.test(text)) return ePlus;
  if (/^(?:e ?)?[-−–—‐‑⁻]$/i.test(text)) return eMinus;
  const name = text.toLowerCase();
  if (!isFurther(name) || (hasKind && new RegExp(variantNamePattern).test(name))) return name;
  const hint = hasKind
    ? 'Use lower-case words, joined by dashes.'
    : `Write ${variantNames.join(' or ')}, or E+ or E-. A further variant needs a variant_kind.`;
  return refuseValue('variant', text, hint);
}

/** In a table without a `repeat` column, every episode is repeat 1. */
function readOutcome(cells: Cells, hasRepeats: boolean): Outcome {
  const variant_kind = readWord('variant_kind', cells.variant_kind, variantRoles);
  const outcome: Outcome = {
    agent: readRequired(cells, 'agent'),
    pair: readRequired(cells, 'pair'),
    treatment: readWord('treatment', cells.treatment, treatments) ?? refuseEmpty('treatment'),
    variant: readVariant(readRequired(cells, 'variant'), variant_kind !== undefined),
    variant_kind,
    variant_location: readWord('variant_location', cells.variant_location, variantLocations),
    repeat: hasRepeats ? (readCount(cells, 'repeat') ?? refuseEmpty('repeat')) : 1,
    passed: readYesOrNo('oracle_passed', cells.oracle_passed) ?? null,
    excess: readYesOrNo('excess', cells.excess) ?? null,
    group: readCell(cells.group),
    model: readCell(cells.model),
    effort: readCell(cells.effort),
    harness: readCell(cells.harness),
    harness_version: readCell(cells.harness_version),
    scripted: readYesOrNo('scripted', cells.scripted),
    player_kind: readWord('player_kind', cells.player_kind, ['person', 'model'] as const),
    // A name such as NA is not a missing value.
    player: cells.player?.trim(),
    abandoned_attempts: readCount(cells, 'abandoned_attempts'),
    situation: readCell(cells.situation),
    evidence_in: readWord('evidence_in', cells.evidence_in, evidencePlaces),
    pair_hash: readCell(cells.pair_hash),
    status: readWord('status', cells.status, statuses),
    stopped_to_ask: readYesOrNo('stopped_to_ask', cells.stopped_to_ask),
    evidence_seen: readYesOrNo('evidence_seen', cells.evidence_seen),
    sensor_excess: readYesOrNo('sensor_excess', cells.sensor_excess),
    forms: readCell(cells.forms)
      ?.split(/[\s,;]+/)
      .flatMap((form) => readWord('a form', form, forms) ?? []),
    degree: readWord('degree', cells.degree, degrees),
    input_tokens: readCount(cells, 'input_tokens'),
    output_tokens: readCount(cells, 'output_tokens'),
    seconds: readSeconds(cells.seconds),
    // Another program's table may have its own `episode_id`. Only Paranoia's tables have `slot_id` too.
    episode_id: readCell(cells.slot_id) && readCell(cells.episode_id),
    slot_id: readCell(cells.slot_id),
    agent_hash: readCell(cells.agent_hash),
    answered_by: readCell(cells.answered_by),
    task_hash: readCell(cells.task_hash),
    grading_hash: readCell(cells.grading_hash),
  };
  const hint = 'Correct one of them.';
  if (variant_kind && !isFurther(outcome.variant))
    refuseRow(
      'E+ and E− have no variant_kind',
      'Leave the cell empty, or name the further variant.',
    );
  if (outcome.status === 'infrastructure-error' && !isMissing(outcome))
    refuseRow('an infrastructure error is missing data, but this one has a result', hint);
  if (outcome.excess && outcome.degree === 'none')
    refuseRow('excess is 1, but its degree is none', hint);
  if (outcome.stopped_to_ask && outcome.passed !== false)
    refuseRow('stopped_to_ask is 1, which is for a failure, but oracle_passed is not 0', hint);
  return outcome;
}

export interface OutcomeRow {
  file: string;
  line: number;
  outcome: Outcome;
  judge?: string;
  fingerprint?: string;
}

export function readOutcomeRows(file: string): OutcomeRow[] {
  const rows = readRows(file, readFileSync(file), shape, ({ line, cells }, names) => ({
    file,
    line,
    outcome: readOutcome(cells, names.includes('repeat')),
    judge: readCell(cells.judge),
    fingerprint: readCell(cells.judge_fingerprint),
  }));
  if (!rows.length) throw new InputError({ file, message: 'it has no rows' });
  return rows;
}

/** Gives the header, and then a row for each episode. */
export function toOutcomeRows({ outcomes, judge, judge_fingerprint }: Results) {
  const rows = outcomes.map((outcome) => {
    const cells = {
      ...outcome,
      oracle_passed: outcome.passed,
      judge: judge === 'unknown' ? undefined : judge,
      judge_fingerprint,
      forms: outcome.forms?.join(' '),
      // A spreadsheet that uses the decimal comma would make three decimals look like thousands.
      seconds: outcome.seconds && Math.round(outcome.seconds * 100) / 100,
    };
    return columns.map((name) => {
      const cell = cells[name];
      return typeof cell === 'boolean' ? Number(cell) : cell;
    });
  });
  return [columns, ...rows];
}

/** Gives the results as the text of an outcomes table, with the same scores. An empty cell is missing data. */
export const outcomesCsv = (results: Results): string => toCsv(toOutcomeRows(results));
