import type { StudyKey, StudyPlan } from '../../dataset/schemas/study.js';
import { treatments } from '../../dataset/vocabulary.js';
import { plural } from '../../platform/text.js';
import type { ResultTable } from '../../scoring/tables/table.js';
import type { StudyAnalysis } from '../../study/analyze.js';
import { listScriptedAgents } from '../../study/responses.js';
import {
  buildAlphaTable,
  buildMarkedTable,
  buildStudyTable,
  describeStudyOrigin,
  describeStudyProvenance,
  listStudyWarnings,
} from '../../study/tables.js';
import { resultTableLines } from '../result-table.js';
import { styled, type Line } from '../spans.js';
import { table } from '../table.js';

export function sampleLines(key: StudyKey, { raters }: StudyPlan): Line[] {
  const { records, seed, shortfalls } = key;
  const flagged = new Set(records.flatMap(({ pair, excess }) => (excess ? pair : [])));
  const rows = treatments.map((name) => {
    const own = records.filter(({ treatment }) => treatment === name);
    const without = own.filter(({ excess }) => !excess);
    const matched = without.filter(({ pair }) => flagged.has(pair));
    return [name, ...[own.length - without.length, without.length, matched.length].map(String)];
  });
  const loads = [...new Set(raters.map((rater) => rater.records.length))].sort((a, b) => a - b);
  const tasks = new Set(records.map(({ pair }) => pair)).size;
  return [
    ...table(['treatment', 'with excess', 'without', 'of those, on the same tasks'], rows, 1),
    '',
    `${plural(records.length, 'record')} on ${plural(tasks, 'task')}, each rated twice: ${loads.join(' or ')} for each of ${raters.map(({ name }) => name).join(', ')}.`,
    ...[
      ...describeStudyOrigin({ ...key, scripted: listScriptedAgents(records) }),
      `Seed ${seed}.`,
    ].map((note) => styled('dim', note)),
    ...shortfalls.map((note) => styled('yellow', note)),
  ];
}

/** Shorter titles, so that the table fits 80 columns. */
function narrowTable(analysis: StudyAnalysis): ResultTable {
  const whole = buildStudyTable(analysis);
  const short = (title: string) => title.replace(/.* w\/o/, 'w/o').replace('accept', 'acc.');
  return {
    ...whole,
    columns: whole.columns.map(({ title, kind }) => ({ title: short(title), kind })),
  };
}

export function analysisLines(analysis: StudyAnalysis): Line[] {
  const { all } = analysis.groups;
  const isMarked = (all.with.marked ?? all.without.marked) !== null;
  const tables = [narrowTable, ...(isMarked ? [buildMarkedTable] : []), buildAlphaTable];
  return [
    ...(analysis.coverage.ratings
      ? tables.flatMap((make) => [...resultTableLines(make(analysis)), ''])
      : [`No ${analysis.kind} has rated a record yet.`]),
    ...describeStudyProvenance(analysis).map((note) => styled('dim', note)),
    ...listStudyWarnings(analysis).map((note) => styled('yellow', note)),
  ];
}
