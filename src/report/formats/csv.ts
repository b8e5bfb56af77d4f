// Writes each table, the lists of pair health and the outcomes as CSV files.
import { toCsv } from '../../platform/table.js';
import type { JudgeError } from '../../scoring/correction/judge-error.js';
import { formatDatasetHash, listControls } from '../../scoring/notes.js';
import type { ColumnKind, ResultTable } from '../../scoring/result-table.js';
import { toOutcomeRows } from '../../scoring/results/table-format.js';
import type { StudyAnalysis } from '../../study/analyze.js';
import type { Contents } from '../contents.js';
import { listItems } from '../health.js';

type Cell = string | number | null | undefined;

/** Provenance goes into columns, because a title row or a comment would break programs that read CSV. */
function getOriginColumns({ scores, accepted }: Contents): Record<string, Cell> {
  const { pairs, episodes, missing, unjudged, unpaired } = scores.coverage;
  return {
    dataset_hash: formatDatasetHash(scores.dataset),
    judge: scores.judge,
    judge_is_baseline: Number(scores.baseline),
    ...(scores.labelled_by && { labelled_by: scores.labelled_by }),
    seed: scores.seed,
    coverage: `pairs=${pairs} episodes=${episodes} missing=${missing} unjudged=${unjudged} unpaired=${unpaired.length}`,
    accepted_pairs: accepted,
    scripted_controls: listControls(scores).join(', '),
  };
}

function getStudyOriginColumns(analysis: StudyAnalysis): Record<string, Cell> {
  const { dataset, judge, seed, coverage, scripted } = analysis;
  return {
    dataset_hash: formatDatasetHash(dataset),
    judge,
    judge_is_baseline: Number(judge === 'rules'),
    seed,
    coverage: `records=${coverage.records} ratings=${coverage.ratings} missing=${coverage.missing}`,
    scripted_controls: scripted.join(', '),
  };
}

/** Other formats state the judge's error in the caption, but a CSV file has no caption. */
const getCorrectionColumns = ({ confusion: { tp, fp, fn, tn }, labels }: JudgeError) => ({
  judge_error: `tp=${tp} fp=${fp} fn=${fn} tn=${tn}`,
  judge_error_labels: labels ?? 'not recorded',
});

const hasTwoEnds = (kind: ColumnKind) => kind === 'interval' || kind === 'range';

function toRows({ columns, rows }: ResultTable): Cell[][] {
  return [
    // Programs need unique titles, so "95% CI" after the column "Δ" becomes "Δ low" and "Δ high".
    columns.flatMap(({ title, kind }, at) => {
      const name = title.endsWith('95% CI') ? (columns[at - 1]?.title ?? '') : title;
      return hasTwoEnds(kind) ? ['low', 'high'].map((end) => `${name} ${end}`) : title;
    }),
    ...rows.map(({ cells }) =>
      columns.flatMap(({ kind }, at) => cells[at] ?? (hasTwoEnds(kind) ? [null, null] : null)),
    ),
  ];
}

/** Adds the same cells to each row, and their names to the header. */
const toCsvWith = (rows: (readonly Cell[])[], added: Record<string, Cell>): string =>
  toCsv(rows.map((row, at) => [...row, ...(at ? Object.values(added) : Object.keys(added))]));

export function renderCsv(contents: Contents): Record<string, string> {
  const origin = getOriginColumns(contents);
  const tables = contents.tables.map(({ study, judgeError, ...table }): [string, string] => [
    `tables/${table.id}.csv`,
    toCsvWith(toRows(table), {
      ...(study ? getStudyOriginColumns(study.analysis) : origin),
      ...(judgeError && getCorrectionColumns(judgeError)),
    }),
  ]);
  const health = contents.health.lists.map((list): [string, string] => {
    const rows = listItems(list).map(({ kind, pair, other, message }) => [
      kind,
      pair,
      other,
      message,
    ]);
    return [
      `tables/${list.id}.csv`,
      toCsvWith([['kind', 'pair', 'other', 'message'], ...rows], origin),
    ];
  });
  // An outcomes table has a column for its judge already, and a second one would stop it from being read.
  const originWithoutJudge = Object.fromEntries(
    Object.entries(origin).filter(([name]) => name !== 'judge'),
  );
  return {
    ...Object.fromEntries([...tables, ...health]),
    'outcomes.csv': toCsvWith(toOutcomeRows(contents.results), originWithoutJudge),
  };
}
