import type { Bounds } from '../bounds.js';
import { rateNames } from '../figures.js';
import { toColumns, type ColumnKind, type ResultTable } from '../result-table.js';
import type { Scores } from '../score.js';
import { subjectRows } from './subjects.js';

// The two doubts that an interval over pairs does not show: missing results, and repositories.

export const rangeColumns = (titles: string[]): ResultTable['columns'] =>
  toColumns(['agent', 'text'], ...titles.map((title): [string, ColumnKind] => [title, 'interval']));

const columns = rangeColumns(['TSR', 'VR', 'excess E−', 'Δ', 'ER']);

/** A row for each subject that has a range of that kind. */
const rangeRows = (scores: Scores, key: 'bounds' | 'repository_ci') =>
  subjectRows(scores, (score) => {
    const ranges = rateNames.map((name) => score[`${name}_${key}`]);
    return ranges.some(Boolean) ? ranges : undefined;
  });

export const boundsCaption =
  'The least and the greatest that each rate could be, in percent, if every planned episode had its result. A dash means that no missing result could change it.';

export const boundsTable = (scores: Scores): ResultTable => ({
  id: 'bounds',
  title: 'Bounds, given the results that are missing',
  caption: boundsCaption,
  columns,
  rows: rangeRows(scores, 'bounds'),
});

/** Bounds for the rows of a table that splits the pooled figures, such as by treatment. */
export const sliceBoundsTable = (
  { id, title, columns: [names], rows }: ResultTable,
  slices: Partial<Record<string, Bounds>>,
): ResultTable => ({
  id: `${id}-bounds`,
  title: `${title}: bounds`,
  caption: boundsCaption,
  columns: columns.with(0, names as ResultTable['columns'][number]),
  rows: rows.flatMap(({ cells: [name], scope }) => {
    const ranges = rateNames.map((rate) => slices[name as string]?.[`${rate}_bounds`]);
    return ranges.some(Boolean) ? { cells: [name, ...ranges], scope } : [];
  }),
});

export const repositoryCaption =
  'In percent. Pairs of one repository are alike, so use these intervals for a claim about other repositories.';

export const repositoryIntervalsTable = (scores: Scores): ResultTable => ({
  id: 'repository-intervals',
  title: '95% intervals that resample repositories',
  caption: repositoryCaption,
  columns,
  rows: rangeRows(scores, 'repository_ci'),
});
