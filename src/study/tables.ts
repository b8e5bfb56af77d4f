// Lays a study's analysis out as tables and notes, which the terminal and the reports both show.

import { plural } from '../platform/text.js';
import { describeControls, describeSources } from '../scoring/notes.js';
import { buildTable, formatValue, nameColumn, type ResultTable } from '../scoring/result-table.js';
import type { StudyAnalysis } from './analyze.js';

/** A title says so when its figures do not come from people rating real agents. */
const qualifyTitle = ({ kind, scripted }: StudyAnalysis) =>
  `${kind === 'model' ? ', rated by models' : ''}${scripted.length ? ', with scripted agents' : ''}`;

const listGroupRows = ({ groups }: StudyAnalysis) =>
  Object.entries(groups).map(([name, group]) => ({ ...group, name, isTotal: name === 'all' }));

/** Builds the main table, which corresponds to Table 4 of the paper. */
export function buildStudyTable(analysis: StudyAnalysis): ResultTable {
  const title = `Satisfaction and acceptance${qualifyTitle(analysis)}`;
  const caption =
    'w/ is with excess and w/o without. Satisfaction runs from 1 to 5, and Δ is w/o less w/. Minor and clear are each set against every record without excess. Intervals resample whole tasks; p is two-sided and unadjusted, from flipping the sign of each task’s part of Δ.';
  return buildTable({ id: 'study', title, caption }, listGroupRows(analysis), [
    nameColumn('group'),
    { title: 'n w/', kind: 'count', read: (row) => row.with.records },
    { title: 'n w/o', kind: 'count', read: (row) => row.without.records },
    { title: 'sat. w/', kind: 'decimal', read: (row) => row.with.satisfaction },
    { title: 'sat. w/o', kind: 'decimal', read: (row) => row.without.satisfaction },
    { title: 'Δ', kind: 'decimal', read: (row) => row.delta },
    { title: '95% CI', kind: 'range', read: (row) => row.delta_ci },
    { title: 'p', kind: 'p', read: (row) => row.p },
    {
      title: 'accept w/',
      kind: 'percent',
      selects: { verdict: 'excess' },
      read: (row) => row.with.accept,
    },
    {
      title: 'accept w/o',
      kind: 'percent',
      selects: { verdict: 'no excess' },
      read: (row) => row.without.accept,
    },
  ]);
}

export function buildMarkedTable(analysis: StudyAnalysis): ResultTable {
  const title = `Steps marked unnecessary${qualifyTitle(analysis)}`;
  const caption = 'How often a rater marked at least one step of a record.';
  return buildTable({ id: 'study-marked', title, caption }, listGroupRows(analysis), [
    nameColumn('group'),
    {
      title: 'with excess',
      kind: 'percent',
      selects: { verdict: 'excess' },
      read: (row) => row.with.marked,
    },
    { title: '95% CI', kind: 'interval', read: (row) => row.with.marked_ci },
    {
      title: 'without',
      kind: 'percent',
      selects: { verdict: 'no excess' },
      read: (row) => row.without.marked,
    },
    { title: '95% CI', kind: 'interval', read: (row) => row.without.marked_ci },
  ]);
}

export function buildAlphaTable(analysis: StudyAnalysis): ResultTable {
  const title = `Agreement between raters${qualifyTitle(analysis)}`;
  const caption = "Krippendorff's α, over the records with two ratings or more.";
  return buildTable({ id: 'study-alpha', title, caption }, Object.entries(analysis.alpha), [
    { title: 'answer', kind: 'text', read: ([name]) => name.replace('_interval', '') },
    { title: 'level', kind: 'text', read: ([, alpha]) => alpha.level },
    { title: 'α', kind: 'decimal', read: ([, alpha]) => alpha.value },
    { title: '95% CI', kind: 'range', read: ([, alpha]) => alpha.interval },
  ]);
}

type StudyOrigin = Pick<StudyAnalysis, 'runs' | 'dataset' | 'judge' | 'note' | 'scripted'>;

export const describeStudyOrigin = (origin: StudyOrigin): string[] => [
  ...describeSources(origin),
  ...describeControls(origin.scripted, false),
];

/** Gives the sentences that say where the figures come from. Every output must show them. */
export function describeStudyProvenance(analysis: StudyAnalysis): string[] {
  const { seed, sample_seed, resamples, kind, coverage, groups } = analysis;
  const { ratings, assigned, raters, records } = coverage;
  const ratedBy = kind === 'model' ? plural(raters, 'model') : plural(raters, 'person', 'people');
  return [
    ...describeStudyOrigin(analysis),
    `Seed ${seed}, with ${formatValue(resamples, 'count')} resamples. The sample's seed: ${sample_seed ?? 'not recorded'}.`,
    `Coverage: ${ratings} of ${plural(assigned, 'rating')}, by ${ratedBy}; ${records - coverage.unrated_records} of ${plural(records, 'record')}, on ${plural(groups.all.tasks, 'task')}.`,
  ];
}

/** Lists the gaps in the data that could mislead a reader of the figures. */
export function listStudyWarnings(analysis: StudyAnalysis): string[] {
  const { coverage, kind, shortfalls, control_records_left_out: controls } = analysis;
  const { missing, missing_with_excess, records_rated_once, partial, other_kind } = coverage;
  const warnings: string[] = [];
  if (missing) {
    const byRater = Object.entries(coverage.missing_by_rater).map((entry) => entry.join(' '));
    warnings.push(
      `${plural(missing, 'rating')} missing, ${missing_with_excess} of them on records with excess: ${byRater.join(', ')}.`,
    );
  }
  if (records_rated_once) {
    const count = plural(records_rated_once, 'record');
    warnings.push(`${count} with one rating, in the means but not in α.`);
  }
  if (partial) warnings.push(`${plural(partial, 'rating')} with only one of the two answers.`);
  if (other_kind) {
    const count = plural(other_kind, 'rating');
    warnings.push(
      kind === 'person'
        ? `${count} by models left out; --model analyses those instead.`
        : `${count} by people left out.`,
    );
  }
  if (controls) warnings.push(`${plural(controls, 'record')} of scripted controls left out.`);
  return [...warnings, ...shortfalls];
}
