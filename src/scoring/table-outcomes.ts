import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { variantLabel } from '../dataset/variants.js';
import { rulesCaveat } from '../judge/by-rules.js';
import { groupBy } from '../platform/collections.js';
import { didYouMean, InputError, type Problem } from '../platform/errors.js';
import {
  foldName,
  readCell,
  readRows,
  throwProblems,
  type RowShape,
} from '../platform/table-rows.js';
import { toCsv } from '../platform/table.js';
import { outcomeColumns, outcomeOf, requiredColumns, type OutcomeColumn } from './outcome-cells.js';
import type { Outcome, Results } from './outcome.js';
import type { Unpooled } from './run-outcomes.js';

const shape: RowShape<OutcomeColumn> = {
  required: requiredColumns,
  columns: outcomeColumns,
  known: ['agent', 'pair'],
  aliases: { passed: 'oracle_passed', pair_id: 'pair', condition: 'variant' },
  hint: `An outcomes table has the columns ${requiredColumns.join(', ')}, and may have group and repeat.`,
};

export interface Row {
  file: string;
  line: number;
  outcome: Outcome;
  judge?: string;
  fingerprint?: string;
}

export function readTableRows(file: string): Row[] {
  const rows = readRows(file, readFileSync(file), shape, ({ line, cells }, names) => ({
    file,
    line,
    outcome: outcomeOf(cells, names.includes('repeat')),
    judge: readCell(cells.judge),
    fingerprint: readCell(cells.judge_fingerprint),
  }));
  if (!rows.length) throw new InputError({ file, message: 'it has no rows' });
  return rows;
}

const placeOf = (row: Row, from: Row) =>
  row.file === from.file ? `line ${row.line}` : `${row.file}:${row.line}`;

type TraitField =
  'pair' | 'treatment' | 'situation' | 'evidence_in' | 'pair_hash' | 'agent' | 'group' | 'scripted';
type Traits = [subject: 'pair' | 'agent', fields: readonly TraitField[]][];

const sharedTraits: Traits = [
  ['pair', ['pair', 'treatment', 'situation', 'evidence_in']],
  ['agent', ['agent', 'group', 'scripted']],
];

/** Two tables may have different versions of a pair that can be pooled, but one table has one. */
const pairHash: Traits = [['pair', ['pair_hash']]];

/** What holds for a pair or an agent must be said alike in each row that says it, in any case. */
function reconcile(rows: Row[], problems: Problem[], traits: Traits): void {
  for (const [subject, fields] of traits) {
    for (const own of groupBy(rows, ({ outcome }) => foldName(outcome[subject])).values()) {
      for (const field of fields) {
        const first = own.find(({ outcome }) => outcome[field] !== undefined);
        const was = first?.outcome[field];
        if (!first || was === undefined) continue;
        for (const row of own) {
          const { file, line, outcome } = row;
          const now = outcome[field];
          if (now === was) continue;
          (outcome[field] as unknown) = was;
          if (now === undefined || foldName(`${now}`) === foldName(`${was}`)) continue;
          const message = `the ${field} of ${outcome[subject]} is ${now} here, but ${was} on ${placeOf(first, row)}`;
          problems.push({ file, line, message, hint: 'Correct one of them.' });
        }
      }
    }
  }
}

const episodeOf = ({
  outcome: { agent, pair, variant, repeat, episode_id, slot_id },
}: Row): string => episode_id ?? slot_id ?? `${agent}\n${pair}\n${variant}${repeat}`;

function findDoubles(rows: Row[], problems: Problem[]): void {
  const seen = new Map<string, Row>();
  for (const row of rows) {
    const { agent, pair, variant, repeat, passed, excess, slot_id, grading_hash } = row.outcome;
    const key = `${episodeOf(row)} ${slot_id ? grading_hash : ''}`;
    const earlier = seen.get(key);
    if (!earlier) {
      seen.set(key, row);
      continue;
    }
    const isSame = earlier.outcome.passed === passed && earlier.outcome.excess === excess;
    const agrees = (a: boolean | null, b: boolean | null) => (a ?? b) === (b ?? a);
    // Rows with ids are known to be copies of one episode, which is counted once.
    if (slot_id && agrees(earlier.outcome.passed, passed) && agrees(earlier.outcome.excess, excess))
      continue;
    problems.push({
      file: row.file,
      line: row.line,
      message: `${agent} on ${variantLabel(variant)} of ${pair}, repeat ${repeat}, ${isSame ? 'is also on' : 'contradicts'} ${placeOf(earlier, row)}`,
      hint: 'Remove one of them, or give it a repeat of its own.',
    });
  }
}

/** The judges that have given a verdict in these rows. */
export const judgesInRows = (rows: Row[]): string[] =>
  rows.flatMap(({ judge, outcome }) => (outcome.excess === null ? [] : (judge ?? [])));

/** The rows of one judge. An episode that only other judges have judged stays, without a verdict. */
function keepVerdictsOf(all: Row[], judge: string): Row[] {
  const covered = new Set(all.filter((row) => row.judge === judge).map(episodeOf));
  return all.flatMap((row) => {
    if (row.judge === judge) return row;
    if (covered.has(episodeOf(row))) return [];
    covered.add(episodeOf(row));
    const outcome = { ...row.outcome, excess: null, forms: undefined, degree: undefined };
    return { ...row, judge, outcome };
  });
}

/** Verdicts of different judges never mix. */
function underOneJudge(all: Row[], wanted: string | undefined): Row[] {
  const judges = [...new Set(all.flatMap(({ judge }) => judge ?? []))];
  if (wanted !== undefined && !judges.includes(wanted)) {
    const wayOut = judges.length ? `It has ${judges.join(', ')}.` : 'Leave out --judge.';
    const message = `no row has a verdict by "${wanted}"`;
    throw new InputError({ message, hint: didYouMean(wanted, judges, wayOut) });
  }
  const rows = wanted === undefined ? all : keepVerdictsOf(all, wanted);
  const [first, ...others] = rows.filter(({ outcome }) => outcome.excess !== null);
  const odd = others.find(
    ({ judge, fingerprint }) => judge !== first?.judge || fingerprint !== first?.fingerprint,
  );
  if (!first || !odd) return rows;
  const isOther = odd.judge !== first.judge;
  throw new InputError({
    file: odd.file,
    line: odd.line,
    message: `this verdict is by ${isOther ? (odd.judge ?? 'no named judge') : 'another version of the judge'}, unlike that on ${placeOf(first, odd)}`,
    hint: isOther ? 'Choose one judge with --judge.' : 'Score the two versions one at a time.',
  });
}

/** Reads outcomes tables, which need no dataset. */
export function readTables(all: Row[], wanted?: string): Unpooled {
  const rows = underOneJudge(all, wanted);
  const problems: Problem[] = [];
  reconcile(rows, problems, sharedTraits);
  for (const table of groupBy(rows, ({ file }) => file).values())
    reconcile(table, problems, pairHash);
  findDoubles(rows, problems);
  throwProblems(problems.sort((a, b) => (a.file === b.file ? (a.line ?? 0) - (b.line ?? 0) : 0)));
  // A row with no verdict may name a judge that never ran.
  const judged = rows.find(({ outcome }) => outcome.excess !== null) ?? rows[0];
  const judge = judged?.judge ?? 'unknown';
  const notes: Record<string, string> = {
    rules: rulesCaveat,
    unknown: 'The table does not say which judge gave its verdicts.',
  };
  return {
    runs: [...new Set(all.map(({ file }) => file))].map((file) => basename(file)),
    datasets: [],
    judge,
    judge_fingerprint: judged?.fingerprint ?? null,
    baseline: judge === 'rules',
    note: Object.hasOwn(notes, judge)
      ? (notes[judge] as string)
      : `The table does not say how ${judge} was calibrated.`,
    setup: null,
    problems: [],
    items: rows.map(({ file, outcome }) => ({ source: file, outcome })),
  };
}

/** The header, and then a row for each episode. */
export function toOutcomeRows({ outcomes, judge, judge_fingerprint }: Results) {
  const rows = outcomes.map((outcome) => {
    const cells = {
      ...outcome,
      oracle_passed: outcome.passed,
      judge: judge === 'unknown' ? undefined : judge,
      judge_fingerprint,
      forms: outcome.forms?.join(' '),
      // Three decimals after a decimal comma could be thousands.
      seconds: outcome.seconds && Math.round(outcome.seconds * 100) / 100,
    };
    return outcomeColumns.map((name) => {
      const cell = cells[name];
      return typeof cell === 'boolean' ? Number(cell) : cell;
    });
  });
  return [outcomeColumns, ...rows];
}

/** A table that gives the same scores. An empty cell is missing data. */
export const outcomesCsv = (results: Results): string => toCsv(toOutcomeRows(results));
