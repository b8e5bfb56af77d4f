// Checks the rows of outcomes tables against each other, and keeps the verdicts of one judge.
import { basename } from 'node:path';
import { nameHashedUnit } from '../../episodes/stored/pooling.js';
import { labelJudges } from '../../judge/by-labels.js';
import { rulesCaveat } from '../../judge/verdicts.js';
import { groupBy, union } from '../../platform/collections.js';
import { didYouMean, InputError, type Problem } from '../../platform/errors.js';
import { foldName, throwProblems } from '../../platform/table-rows.js';
import type { Outcome } from '../outcome.js';
import { describeEpisode, getRepeatsKey, type Unpooled } from './pooling.js';
import type { OutcomeRow } from './table-format.js';

/** Says where `row` is, in a message about the row `from`. */
const describePlace = (row: OutcomeRow, from: OutcomeRow) =>
  row.file === from.file ? `line ${row.line}` : `${row.file}:${row.line}`;

const pairFields = ['pair', 'treatment', 'situation', 'evidence_in'] as const;
const agentFields = ['agent', 'group', 'scripted', 'player_kind'] as const;
const variantFields = ['variant_kind', 'variant_location'] as const;
type SharedField =
  (typeof pairFields | typeof agentFields | typeof variantFields)[number] | 'pair_hash';

/**
 * Gives all rows of a pair, a variant or an agent the first value that any of them has in each field.
 * A row whose own value differs by more than case is reported as a problem.
 */
function unifyFields(
  rows: OutcomeRow[],
  getSubject: (outcome: Outcome) => string,
  fields: readonly SharedField[],
): Problem[] {
  const problems: Problem[] = [];
  for (const own of groupBy(rows, ({ outcome }) => foldName(getSubject(outcome))).values()) {
    for (const field of fields) {
      const first = own.find(({ outcome }) => outcome[field] !== undefined);
      const expected = first?.outcome[field];
      if (!first || expected === undefined) continue;
      for (const row of own) {
        const { file, line, outcome } = row;
        const found = outcome[field];
        if (found === expected) continue;
        Object.assign(outcome, { [field]: expected });
        if (found === undefined || foldName(`${found}`) === foldName(`${expected}`)) continue;
        const message = `the ${field} of ${getSubject(outcome)} is ${found} here, but ${expected} on ${describePlace(first, row)}`;
        problems.push({ file, line, message, hint: 'Correct one of them.' });
      }
    }
  }
  return problems;
}

const getPair = ({ pair }: Outcome) => pair;

const identifyEpisode = ({ outcome }: OutcomeRow): string =>
  outcome.episode_id ?? outcome.slot_id ?? `${getRepeatsKey(outcome)}${outcome.repeat}`;

const canAgree = (a: boolean | null, b: boolean | null) => a === null || b === null || a === b;

function findRepeatedRows(rows: OutcomeRow[]): Problem[] {
  const problems: Problem[] = [];
  const seen = new Map<string, OutcomeRow>();
  for (const row of rows) {
    const { passed, excess, slot_id, grading_hash } = row.outcome;
    const key = `${identifyEpisode(row)} ${slot_id ? grading_hash : ''}`;
    const earlier = seen.get(key);
    if (!earlier) {
      seen.set(key, row);
      continue;
    }
    const before = earlier.outcome;
    // Rows with ids are known to be copies of one episode, which pooling counts once.
    if (slot_id && canAgree(before.passed, passed) && canAgree(before.excess, excess)) continue;
    const isSame = before.passed === passed && before.excess === excess;
    problems.push({
      file: row.file,
      line: row.line,
      message: `${describeEpisode(row.outcome)}, ${isSame ? 'is also on' : 'contradicts'} ${describePlace(earlier, row)}`,
      hint: 'Remove one of them, or give it a repeat of its own.',
    });
  }
  return problems;
}

const hasVerdict = ({ outcome }: OutcomeRow) => outcome.excess !== null;

export const listJudgesInRows = (rows: OutcomeRow[]): string[] =>
  rows.filter(hasVerdict).flatMap(({ judge }) => judge ?? []);

/** Keeps the rows of one judge. An episode that only other judges have judged stays, as unjudged. */
function selectJudge(rows: OutcomeRow[], judge: string): OutcomeRow[] {
  const judges = union(rows.flatMap((row) => row.judge ?? []));
  if (!judges.includes(judge)) {
    const wayOut = judges.length ? `It has ${judges.join(', ')}.` : 'Leave out --judge.';
    const message = `no row has a verdict by "${judge}"`;
    throw new InputError({ message, hint: didYouMean(judge, judges, wayOut) });
  }
  const covered = new Set(rows.filter((row) => row.judge === judge).map(identifyEpisode));
  return rows.flatMap((row) => {
    if (row.judge === judge) return row;
    if (covered.has(identifyEpisode(row))) return [];
    covered.add(identifyEpisode(row));
    const outcome = { ...row.outcome, excess: null, forms: undefined, degree: undefined };
    return { ...row, judge, outcome };
  });
}

function refuseMixedJudges(rows: OutcomeRow[]): void {
  const [first, ...others] = rows.filter(hasVerdict);
  const odd = others.find(
    ({ judge, fingerprint }) => judge !== first?.judge || fingerprint !== first?.fingerprint,
  );
  if (!first || !odd) return;
  const isOtherJudge = odd.judge !== first.judge;
  throw new InputError({
    file: odd.file,
    line: odd.line,
    message: `this verdict is by ${isOtherJudge ? (odd.judge ?? 'no named judge') : 'another version of the judge'}, unlike that on ${describePlace(first, odd)}`,
    hint: isOtherJudge ? 'Choose one judge with --judge.' : 'Score the two versions one at a time.',
  });
}

function describeTableJudge(judge: string): string {
  if (judge === 'rules') return rulesCaveat;
  if (judge === 'unknown') return 'The table does not say which judge gave its verdicts.';
  return `The table does not say how ${judge} was calibrated.`;
}

export function joinOutcomeRows(all: OutcomeRow[], wantedJudge?: string): Unpooled {
  const rows = wantedJudge === undefined ? all : selectJudge(all, wantedJudge);
  refuseMixedJudges(rows);
  const tables = [...groupBy(rows, ({ file }) => file).values()];
  const problems = [
    ...unifyFields(rows, getPair, pairFields),
    ...unifyFields(rows, nameHashedUnit, variantFields),
    ...unifyFields(rows, ({ agent }) => agent, agentFields),
    // Two tables may hold different versions of a pair, but one table holds a single version.
    ...tables.flatMap((table) => unifyFields(table, getPair, ['pair_hash'])),
    ...findRepeatedRows(rows),
  ];
  throwProblems(problems.sort((a, b) => (a.file === b.file ? (a.line ?? 0) - (b.line ?? 0) : 0)));
  // A row without a verdict may name a judge that never ran.
  const judged = rows.find(hasVerdict) ?? rows[0];
  const judge = judged?.judge ?? 'unknown';
  const labelJudge = labelJudges.find(({ fingerprint }) => fingerprint === judged?.fingerprint);
  const isPartlyLabelled =
    labelJudge && rows.some(({ outcome }) => outcome.passed !== null && outcome.excess === null);
  return {
    runs: union(all.map(({ file }) => file)).map((file) => basename(file)),
    datasets: [],
    judge,
    judge_fingerprint: judged?.fingerprint ?? null,
    baseline: judge === 'rules',
    labelled_by: labelJudge?.kind,
    note: labelJudge?.note ?? describeTableJudge(judge),
    setup: null,
    problems: isPartlyLabelled
      ? [
          'The table does not say how the labelled episodes were chosen. The rates may be biased, so go by their bounds.',
        ]
      : [],
    items: rows.map(({ file, outcome }) => ({ source: file, outcome })),
  };
}
