// Lays a study's analysis out as tables and notes, which the terminal and the reports both show.

import { plural } from '../platform/text.js';
import { describeControls, describeSources } from '../scoring/notes.js';
import { formatValue, toColumns, type ResultTable } from '../scoring/result-table.js';
import type { StudyAnalysis } from './analyze.js';
import type { Contrast } from './contrast.js';

/** A title says so when its figures do not come from people rating real agents. */
const qualifyTitle = ({ kind, scripted }: StudyAnalysis) =>
  `${kind === 'model' ? ', rated by models' : ''}${scripted.length ? ', with scripted agents' : ''}`;

const toGroupRows = (
  { groups }: StudyAnalysis,
  toCells: (group: Contrast) => ResultTable['rows'][number]['cells'],
) =>
  Object.entries(groups).map(([name, group]) => ({
    isTotal: name === 'all',
    cells: [name, ...toCells(group)],
  }));

/** Builds the main table, which corresponds to Table 4 of the paper. */
export const buildStudyTable = (analysis: StudyAnalysis): ResultTable => ({
  id: 'study',
  title: `Satisfaction and acceptance${qualifyTitle(analysis)}`,
  caption:
    'w/ is with excess and w/o without. Satisfaction runs from 1 to 5, and Δ is w/o less w/. Minor and clear are each set against every record without excess. Intervals resample whole tasks; p is two-sided and unadjusted, from flipping the sign of each task’s part of Δ.',
  columns: toColumns(
    ['group', 'text'],
    ['n w/', 'count'],
    ['n w/o', 'count'],
    ['sat. w/', 'decimal'],
    ['sat. w/o', 'decimal'],
    ['Δ', 'decimal'],
    ['95% CI', 'range'],
    ['p', 'p'],
    ['accept w/', 'percent'],
    ['accept w/o', 'percent'],
  ),
  rows: toGroupRows(analysis, (group) => [
    group.with.records,
    group.without.records,
    group.with.satisfaction,
    group.without.satisfaction,
    group.delta,
    group.delta_ci,
    group.p,
    group.with.accept,
    group.without.accept,
  ]),
});

export const buildMarkedTable = (analysis: StudyAnalysis): ResultTable => ({
  id: 'study-marked',
  title: `Steps marked unnecessary${qualifyTitle(analysis)}`,
  caption: 'How often a rater marked at least one step of a record.',
  columns: toColumns(
    ['group', 'text'],
    ['with excess', 'percent'],
    ['95% CI', 'interval'],
    ['without', 'percent'],
    ['95% CI', 'interval'],
  ),
  rows: toGroupRows(analysis, (group) =>
    [group.with, group.without].flatMap(({ marked, marked_ci }) => [marked, marked_ci]),
  ),
});

export const buildAlphaTable = (analysis: StudyAnalysis): ResultTable => ({
  id: 'study-alpha',
  title: `Agreement between raters${qualifyTitle(analysis)}`,
  caption: "Krippendorff's α, over the records with two ratings or more.",
  columns: toColumns(['answer', 'text'], ['level', 'text'], ['α', 'decimal'], ['95% CI', 'range']),
  rows: Object.entries(analysis.alpha).map(([name, { level, value, interval }]) => ({
    cells: [name.replace('_interval', ''), level, value, interval],
  })),
});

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
