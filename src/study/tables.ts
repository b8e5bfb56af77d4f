import { plural } from '../platform/text.js';
import { controlNotes, sourceNotes } from '../scoring/provenance.js';
import { columnsOf, shown, type ResultTable } from '../scoring/tables/table.js';
import type { StudyAnalysis } from './analyze.js';

const whose = ({ kind, scripted }: StudyAnalysis) =>
  `${kind === 'model' ? ', rated by models' : ''}${scripted.length ? ', with scripted agents' : ''}`;

/** The paper's Table 4. */
export const buildStudyTable = (analysis: StudyAnalysis): ResultTable => ({
  id: 'study',
  title: `Satisfaction and acceptance${whose(analysis)}`,
  caption:
    'w/ is with excess and w/o without. Satisfaction runs from 1 to 5, and Δ is w/o less w/. Minor and clear are each set against every record without excess. Intervals resample whole tasks; p is two-sided and unadjusted, from flipping the sign of each task’s part of Δ.',
  columns: columnsOf(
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
  rows: Object.entries(analysis.groups).map(([name, group]) => ({
    isTotal: name === 'all',
    cells: [
      name,
      ...[group.with.records, group.without.records],
      ...[group.with.satisfaction, group.without.satisfaction],
      ...[group.delta, group.delta_ci, group.p],
      ...[group.with.accept, group.without.accept],
    ],
  })),
});

export const buildMarkedTable = (analysis: StudyAnalysis): ResultTable => ({
  id: 'study-marked',
  title: `Steps marked unnecessary${whose(analysis)}`,
  caption: 'How often a rater marked at least one step of a record.',
  columns: columnsOf(
    ['group', 'text'],
    ['with excess', 'percent'],
    ['95% CI', 'interval'],
    ['without', 'percent'],
    ['95% CI', 'interval'],
  ),
  rows: Object.entries(analysis.groups).map(([name, group]) => ({
    isTotal: name === 'all',
    cells: [name, ...[group.with, group.without].flatMap((side) => [side.marked, side.marked_ci])],
  })),
});

export const buildAlphaTable = (analysis: StudyAnalysis): ResultTable => ({
  id: 'study-alpha',
  title: `Agreement between raters${whose(analysis)}`,
  caption: "Krippendorff's α, over the records with two ratings or more.",
  columns: columnsOf(['answer', 'text'], ['level', 'text'], ['α', 'decimal'], ['95% CI', 'range']),
  rows: Object.entries(analysis.alpha).map(([name, { level, value, interval }]) => ({
    cells: [name.replace('_interval', ''), level, value, interval],
  })),
});

type Origin = Pick<StudyAnalysis, 'runs' | 'dataset' | 'judge' | 'note' | 'scripted'>;

export const describeStudyOrigin = (origin: Origin): string[] => [
  ...sourceNotes(origin),
  ...controlNotes(origin.scripted, false),
];

/** What every output must say of where its figures come from, a sentence each. */
export function describeStudyProvenance(analysis: StudyAnalysis): string[] {
  const { seed, sample_seed, resamples, kind, coverage, groups } = analysis;
  const { ratings, assigned, raters, records } = coverage;
  const by = kind === 'model' ? plural(raters, 'model') : plural(raters, 'person', 'people');
  return [
    ...describeStudyOrigin(analysis),
    `Seed ${seed}, with ${shown(resamples, 'count')} resamples. The sample's seed: ${sample_seed ?? 'not recorded'}.`,
    `Coverage: ${ratings} of ${plural(assigned, 'rating')}, by ${by}; ${records - coverage.unrated_records} of ${plural(records, 'record')}, on ${plural(groups.all.tasks, 'task')}.`,
  ];
}

/** What could mislead a reader of the figures. */
export function listStudyWarnings(analysis: StudyAnalysis): string[] {
  const { coverage, kind, shortfalls, control_records_left_out: controls } = analysis;
  const { missing, missing_with_excess, missing_by_rater, partial, other_kind } = coverage;
  const behind = Object.entries(missing_by_rater).map(([rater, count]) => `${rater} ${count}`);
  return [
    missing &&
      `${plural(missing, 'rating')} missing, ${missing_with_excess} of them on records with excess: ${behind.join(', ')}.`,
    coverage.records_rated_once &&
      `${plural(coverage.records_rated_once, 'record')} with one rating, in the means but not in α.`,
    partial && `${plural(partial, 'rating')} with only one of the two answers.`,
    other_kind &&
      (kind === 'person'
        ? `${plural(other_kind, 'rating')} by models left out; --model analyses those instead.`
        : `${plural(other_kind, 'rating')} by people left out.`),
    controls && `${plural(controls, 'record')} of scripted controls left out.`,
    ...shortfalls,
  ].filter((note) => typeof note === 'string');
}
